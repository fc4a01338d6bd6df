"""The API does what /openapi.json says, and /docs shows it with no network."""

import os

import pytest
from jsonschema import Draft202012Validator

from cgli_allennlp import Analyzer
from tests.serving.support import PATIENCE, send, serving
from tests.support import FIXTURES, ROOT, TINY_MODELS, read_jsonl, run

# A longer run: CGLI_API_EXAMPLES=200 pytest tests/serving/test_openapi.py
EXAMPLES = os.environ.get("CGLI_API_EXAMPLES", "5")
MORE_INPUTS = {
    "analyze": [
        {"text": (ROOT / "samples/bread.md").read_text()},
        {"text": (ROOT / "samples/rain.txt").read_text()},
        {"sentences": ["Ann unplugged the oven.", "Ann baked a pie in the oven."], "title": "Pie"},
    ],
    "implicit_references": [{"text": "Put the dough in a bowl. Cover well."}],
}


@pytest.fixture(scope="module")
def address():
    with serving(Analyzer(**TINY_MODELS)) as address:
        yield address


def closed(value):
    """The same schemas, but refusing any key that they do not describe."""
    if not isinstance(value, dict):
        return value
    extra = {"additionalProperties": False} if "properties" in value else {}
    return {key: closed(inner) for key, inner in value.items()} | extra


@pytest.mark.parametrize("name", ["analyze", "propara", "trip", "implicit_references", "flow"])
def test_the_schemas_describe_every_key_of_an_answer(name, address):
    document = send("GET", f"{address}/openapi.json").json()
    path = "/analyze" if name == "analyze" else f"/predict/{name}"
    route = document["paths"][path]["post"]
    request, response = (
        part["content"]["application/json"] for part in (route["requestBody"], route["responses"]["200"])
    )
    takes = Draft202012Validator(request["schema"] | {"components": document["components"]})
    gives = Draft202012Validator(response["schema"] | {"components": closed(document["components"])})
    unseen = [] if name == "analyze" else read_jsonl(FIXTURES / name / "unseen.jsonl")
    for record in (request["example"], *unseen, *MORE_INPUTS.get(name, ())):
        takes.validate(record)
        gives.validate(send("POST", address + path, json=record).json())
    assert not takes.is_valid({"id": 1}) and not gives.is_valid({"format_version": 1, "id": 1})


def test_generated_requests_get_documented_answers(address, tmp_path):
    # The readers take more than the schemas advise, and refuse some texts, so neither of those is checked.
    skipped = "--exclude-checks=negative_data_rejection,positive_data_acceptance"
    options = ["--seed=1", f"--max-examples={EXAMPLES}", "--phases=examples,fuzzing", "--checks=all", skipped]
    result = run("st", "run", f"{address}/openapi.json", *options, cwd=tmp_path, env={"NO_PROXY": "*"})
    assert "Tested: 6" in result.stdout


def test_the_viewer_needs_nothing_but_this_server(address, browser):
    page, requested = browser.new_page(), []
    page.set_default_timeout(1000 * PATIENCE)
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{address}/docs")
    page.get_by_text("Analyse a document").click()
    page.get_by_text("Knead the dough").wait_for()
    page.close()
    assert all(url.startswith(f"{address}/") for url in requested), requested
