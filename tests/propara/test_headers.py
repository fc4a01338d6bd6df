import json

import pytest

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.propara.formats import read_paragraphs
from tests.support import FIXTURES, call

TABLES = FIXTURES / "tables"


@pytest.mark.parametrize("name", ["process", "recipe", "title", ""])
def test_the_leaderboards_first_column_may_have_any_name(name, tmp_path):
    path = tmp_path / "predictions.tsv"
    path.write_text((TABLES / "process-header.tsv").read_text().replace("process", name))
    assert [one.id for one in read_paragraphs(path)] == ["7", "8"]
    result = call("cgli", "score", "propara", path, TABLES / "candle-gold.jsonl", "--json")
    assert json.loads(result.stdout)["f1"] == 1


def test_procedures_under_an_unknown_column_are_not_merged(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("recipe,step,entity,before,after\ntea,1,leaves,?,pot\nsoup,1,peas,?,pan\n")
    with pytest.raises(InputError, match=r'line 1: .* "recipe" changes'):
        read_paragraphs(path)


def test_a_column_named_twice_is_refused():
    result = call("cgli", "export", "propara", TABLES / "repeated-after.csv", status=2)
    assert 'line 1: this header has "after" twice' in result.stderr and not result.stdout
