"""The paste page in Chromium, against a server on a free port of this machine."""

import json
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from cgli_allennlp import Analyzer
from tests.serving.support import begin, send, serving
from tests.support import FIXTURES, TINY_MODELS, read_jsonl

LIMIT = 1000
TEXT = "\n1. Boil the leek & “café” rice.\n2. Fry the leek.</textarea>"
PATIENCE = 120_000

expect.set_options(timeout=PATIENCE)


class GatedAnalyzer(Analyzer):
    """Records each text, and analyses it only while the gate is open."""

    def __init__(self, folder):
        super().__init__(**TINY_MODELS, find_references=False, find_conflicts=False)
        # Files, since the analysis runs in another process.
        self.gate, self.log = folder / "open", folder / "texts.jsonl"

    @property
    def texts(self):
        return read_jsonl(self.log)

    def analyze(self, text, **options):
        with self.log.open("a") as log:
            print(json.dumps(text), file=log)
        while not self.gate.exists():
            time.sleep(0.01)
        if text == "Crash.":
            raise RuntimeError("a fault of the server's own")
        return super().analyze(text, **options)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    analyzer = GatedAnalyzer(tmp_path_factory.mktemp("gate"))
    with serving(analyzer, max_bytes=LIMIT) as address:
        yield SimpleNamespace(analyzer=analyzer, address=f"{address}/")
        analyzer.gate.touch()


@pytest.fixture
def analyzer(running):
    running.analyzer.gate.touch()
    running.analyzer.log.write_text("")
    return running.analyzer


@pytest.fixture
def visit(browser, running, analyzer):
    def opened(has_script=True):
        page = browser.new_page(java_script_enabled=has_script)
        page.set_default_timeout(PATIENCE)
        page.goto(running.address)
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def submit(page, text):
    """Returns the status of the answer."""
    # Chromium takes seconds to type a thousand line ends.
    page.locator("textarea").evaluate("(box, text) => { box.value = text; }", text)
    with page.expect_response(lambda response: response.request.method == "POST") as answer:
        page.get_by_role("button", name="Analyse").click()
    return answer.value.status


def start(page, text):
    page.locator("textarea").fill(text)
    page.get_by_role("button", name="Analyse").click()


def wait_for_queue(address, length):
    for _ in range(PATIENCE // 10):
        if send("GET", f"{address}health").json()["waiting"] == length:
            return
        time.sleep(0.01)
    pytest.fail(f"the queue never had {length} requests")


either_way = pytest.mark.parametrize("has_script", [True, False], ids=["script", "no script"])


@either_way
def test_the_example_gives_a_report_to_download(has_script, visit):
    page = visit(has_script)
    expect(page.locator("form")).to_contain_text("The limit is 1,000 bytes")
    page.get_by_role("link", name="Try an example").click()
    expect(page.locator("textarea")).not_to_be_empty()
    # It would now replace what is in the box.
    expect(page.get_by_text("Try an example")).to_be_hidden()
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("#result h1")).to_have_text("Pear and ginger muffins")
    files = {}
    for link in page.locator("a[download]").all():
        with page.expect_download() as download:
            link.click()
        files[download.value.suggested_filename] = download.value.path().read_text()
    report, record = (files[f"pear-and-ginger-muffins.{suffix}"] for suffix in ("html", "json"))
    assert "190°C" in report and "<script" not in report and "<form" not in report
    assert json.loads(record)["sentences"][0] == "Preheat the oven to 190°C."


def test_it_shows_that_it_is_working_and_ignores_a_second_press(visit, analyzer):
    page, posts = visit(), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    analyzer.gate.unlink()
    start(page, TEXT)
    expect(page.get_by_role("status")).to_contain_text("Analysing")
    page.get_by_role("button", name="Analyse").click(force=True)
    page.get_by_role("button", name="Analyse").press("Enter")
    analyzer.gate.touch()
    expect(page.locator("#result")).to_be_focused()
    expect(page.get_by_role("status", include_hidden=True)).to_be_empty()
    assert (len(posts), analyzer.texts) == (1, [TEXT])


@either_way
def test_refusals_keep_the_text(has_script, visit):
    page = visit(has_script)
    for text, status, message in [
        (TEXT + "é" * LIMIT, 413, f"{len(TEXT.encode()) + 2 * LIMIT:,} bytes, and the limit is 1,000"),
        ("# A title alone", 422, "steps"),
        ("Crash.", 500, "The analysis failed"),
    ]:
        assert submit(page, text) == status
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect(page.locator("textarea")).to_have_value(text)


def test_the_limit_counts_the_texts_own_bytes(visit):
    page, text = visit(has_script=False), "Boil the café leek.".ljust(LIMIT - 1, "\n")
    assert [submit(page, one) for one in (text, text + "\n")] == [200, 413]


@either_way
def test_a_busy_server_keeps_the_text_and_drops_a_client_that_has_left(has_script, visit, analyzer, running):
    page, others = visit(has_script), []
    analyzer.gate.unlink()
    for length in (1, 2):
        others.append(begin(running.address, {"text": f"Boil {length} leeks."}))
        wait_for_queue(running.address, length)
    assert submit(page, TEXT) == 503
    expect(page.get_by_role("alert")).to_contain_text("Try again shortly")
    expect(page.locator("textarea")).to_have_value(TEXT)
    others[1].close()
    wait_for_queue(running.address, 1)
    analyzer.gate.touch()
    assert submit(page, TEXT) == 200
    assert analyzer.texts == [{"text": "Boil 1 leeks."}, TEXT]


def test_the_text_outlasts_a_dropped_connection_and_a_reload(visit):
    page = visit()
    page.route("**/*", lambda route: route.abort("connectionreset"), times=1)
    start(page, TEXT)
    expect(page.get_by_role("alert")).to_contain_text("connection to the server was lost")
    page.reload()
    expect(page.locator("textarea")).to_have_value(TEXT)


@either_way
def test_an_old_fragment_marks_nothing_in_the_next_report(has_script, visit, running):
    page = visit(has_script)
    page.goto(f"{running.address}#s1-1-2")
    submit(page, TEXT)
    expect(page.locator("#s1-1-2")).to_contain_text("Fry the leek")
    assert page.locator("tr:target").count() == 0 and not page.url.endswith("#s1-1-2")


def test_a_warning_about_the_text_reaches_the_page(visit):
    page = visit()
    submit(page, "Coupez les oignons et faites-les revenir dans une casserole. Ajoutez ensuite le bouillon.")
    expect(page.locator("#result")).to_contain_text("does not look like English")


@either_way
@pytest.mark.parametrize(
    ("name", "words"), [("equations.docx", "1/2"), ("line-end-hyphens.pdf", "self-raising")]
)
def test_a_file_can_be_uploaded_on_a_phone(name, words, has_script, visit):
    page = visit(has_script)
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("#file").set_input_files(FIXTURES / "documents" / name)
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("#result section")).to_contain_text(words)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_pasted_html_is_read_as_a_page_and_its_other_text_is_shown(visit):
    page = visit()
    submit(
        page,
        "<h1>Leeks</h1><p>My aunt made these.</p><ol><li>Wash the leeks.</li><li>Boil the leeks.</li></ol>",
    )
    expect(page.locator("#result h1")).to_have_text("Leeks")
    expect(page.locator("#result .other")).to_contain_text("My aunt made these.")


def test_an_answer_leaves_the_focus_with_whoever_types_and_is_marked_as_old(visit, analyzer):
    page = visit()
    analyzer.gate.unlink()
    start(page, TEXT)
    page.locator("textarea").press("x")
    analyzer.gate.touch()
    expect(page.locator("#old")).to_be_visible()
    expect(page.locator("textarea")).to_be_focused()
    page.locator("textarea").press("Backspace")
    expect(page.locator("#old")).to_be_hidden()


def test_a_finding_says_how_to_silence_it(visit):
    page = visit()
    submit(page, "1. Heat the oven to 180 °C (450 °F).")
    expect(page.locator("#result")).to_contain_text("<!-- cgli-disable-next-line wrong-conversion -->")
