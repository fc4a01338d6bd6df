"""A large grid is written as its changes."""

from tests.support import call, write_jsonl


def page(folder, steps, things):
    states = [["pan"] * (steps + 1) for _ in range(things)]
    states[1][-1] = "jar"
    grid = {
        "para_id": "1",
        "sentence_texts": ["Wait."] * steps,
        "participants": [f"thing{number}" for number in range(things)],
        "states": states,
    }
    call("cgli", "report", write_jsonl(folder / "grid.jsonl", [grid]), "-o", folder / "grid.html")
    return (folder / "grid.html").read_text()


def test_a_large_grid_has_its_start_and_its_changes(tmp_path):
    html = page(tmp_path, 200, 100)
    assert html.count('<td class="same"') == 100 and html.count('<td class="move" data-name="thing1"') == 1
    assert "each step lists only what it changes" in html.partition("</style>")[2] and len(html) < 150_000


def test_a_small_grid_has_every_cell(tmp_path):
    assert page(tmp_path, 20, 10).count('<td class="same"') == 21 * 10 - 1
