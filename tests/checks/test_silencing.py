"""The comments that silence rules."""

import json
from pathlib import Path

import pytest

from tests.checks.support import check, found, write
from tests.support import ARCHIVES, call, write_jsonl

BOTH = "Rain never falls somehow."
NEXT = "<!-- cgli-disable-next-line -->"


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ([NEXT, BOTH, BOTH], ["3 never", "3 somehow"]),
        (["<!--cgli-disable-next-line no-never-->", BOTH], ["2 somehow"]),
        (["<!-- cgli-disable-next-line no-never, no-somehow -- it is a quotation -->", BOTH], []),
        (["<!-- cgli-disable-next-line", "no-never no-somehow -->", "", BOTH], []),
        (
            ["<!-- cgli-disable-next-line no-never -->", "<!-- cgli-disable-next-line no-somehow -->", BOTH],
            [],
        ),
        ([f"1. {BOTH} {NEXT}", f"2. {BOTH}"], ["1 never", "1 somehow"]),
        (
            [NEXT, "1. The rain that comes in from the sea", "   never falls.", "2. It never dries."],
            ["4 never"],
        ),
        (["<!-- cgli-disable -->", BOTH, BOTH, "<!-- cgli-enable -->", BOTH], ["5 never", "5 somehow"]),
        (["<!-- cgli-disable -->", BOTH, "<!-- cgli-enable no-never -->", BOTH], ["4 never"]),
        ([BOTH, "<!-- cgli-disable no-never -->", BOTH], ["1 never", "1 somehow", "3 somehow"]),
        (["```", "<!-- cgli-disable -->", "```", BOTH], ["4 never", "4 somehow"]),
    ],
)
def test_a_comment_silences_its_rules_on_its_lines(name, lines, left):
    write({name: "\n".join(lines) + "\n"})
    findings = found(name, keys=("line", "rule"), status=int(bool(left)))
    assert [f"{line} {rule.removeprefix('no-')}" for line, rule in findings] == left


def test_comments_work_in_html_and_in_records():
    write({"a.html": f"<ol>\n{NEXT}\n<li>Rain never falls.</li>\n<li>It somehow dries.</li></ol>"})
    write_jsonl(Path("b.jsonl"), [{"text": f"{NEXT}\nRain never falls.\nIt somehow dries."}])
    assert found("a.html", "b.jsonl") == ["no-somehow", "no-somehow"]


@pytest.mark.parametrize(
    ("comment", "warning"),
    [
        ("cgli-disable no-nevre", 'no rule "no-nevre"'),
        ("cgli-disable-line", 'no comment "cgli-disable-line"'),
    ],
)
def test_a_mistaken_comment_silences_nothing_and_gets_one_warning(comment, warning):
    write({"a.md": f"Rain falls.\n\n<!-- {comment} -->\nIt never dries.\n"})
    assert check("a.md").stderr.count(f"warning: a.md, line 3: there is {warning}. Choose from: ") == 1


def test_an_analysis_leaves_out_silenced_findings_and_conflicts(monkeypatch):
    from cgli_allennlp.analysis.clashes.suspicion import Suspicion
    from cgli_allennlp.analysis.stages.story_conflicts import JudgeStory
    from cgli_allennlp.trip.types import Contradiction, Reason

    conflict = Contradiction((0, 1), Reason(0, "power", "unpowered", "powered"), 0.9)
    monkeypatch.setattr(JudgeStory, "_suspicions", lambda *_: [Suspicion("oven", conflict)])
    options = ["a.md", "--kind=story", "--no-references", f"--propara-model={ARCHIVES / 'propara.tar.gz'}"]
    text = "Tom unplugged the oven.\n<!-- cgli-disable-next-line {} -->\nTom somehow lit the oven.\n"
    for silenced, left, conflicts in [("no-somehow", "wrong-state", 1), ("wrong-state", "no-somehow", 0)]:
        write({"a.md": text.format(silenced)})
        record = json.loads(call("cgli", "analyze", *options, "--format=json").stdout)
        assert [one["rule"] for one in record["findings"]] == [left] and len(record["conflicts"]) == conflicts
