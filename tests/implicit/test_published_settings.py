"""The settings that make the methods the paper's, and the paper's own data files."""

import bz2
import json
from unittest import mock

import pytest
from allennlp.common import Params

from cgli_allennlp.experiments import method_table
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators.baselines import ClosestReference, MostFrequent
from cgli_allennlp.implicit.types import Cloze, Gap
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.io.errors import InputError
from tests.support import CONFIGS, FIXTURES, build_model, call, write_jsonl

PAPER = CONFIGS / "implicit_references/paper.jsonnet"
TINY = str(FIXTURES / "tiny_language_model")
GAP = {"sentence": "Cover ______.", "reference": "it", "context": "Knead the dough. Oil a tray."}


def methods(data, *options):
    output = call("cgli", "methods", data, "--json", *options).stdout
    return {row["method"]: row for row in map(json.loads, output.splitlines())}


def test_the_papers_model_never_sees_the_title():
    def scores(title, overrides):
        tiny = {"model.transformer": {"name": TINY, "load_weights": False}, "model.generator.count": 3}
        (gap,) = build_model(PAPER, tiny | overrides)([Gap("1", Cloze("Cover ", ".", title=title))])[
            "prediction"
        ]
        assert gap.cloze.title == title
        return gap.candidates

    assert scores("Bread", {}) == scores("", {}) != scores("Bread", {"model.use_title": True})
    assert Params.from_file(PAPER)["model"]["generator"]["joined_words"]


def test_the_baselines_may_keep_to_l_words():
    context = "Put the dough in a glass bowl. Knead the dough. Oil a tray."
    view = GapView(Cloze("Then cover ", ".", context, length=3))
    assert list(MostFrequent()(view)) == ["the dough"]
    assert list(MostFrequent(use_length=True)(view)) == ["a glass bowl"]
    assert list(ClosestReference(use_length=True)(view)) == ["a glass bowl"]


def test_the_tables_options_reach_the_baselines(tmp_path):
    def closest(gap, *options):
        row = methods(write_jsonl(tmp_path / "gaps.jsonl", [GAP | gap]), "--model", "", *options)[
            "ClosestRef"
        ]
        return row["recall_at_1"], row["recall_at_10"]

    titled = {"title": "Bake a cake", "reference": "a cake"}
    assert (closest(titled), closest(titled, "--no-title")) == ((0, 1), (0, 0))
    farther = {"context": "Fill a glass bowl. Oil a tray.", "reference": "a glass bowl"}
    assert (closest(farther), closest(farther, "--baselines-use-length")) == ((0, 1), (1, 1))


@pytest.mark.parametrize(
    ("options", "name", "corpus", "title", "joined_words"),
    [
        ((), "gpt2", ["#test"], "Bread", False),
        (("--no-title", "--joined-words"), "gpt2", ["#test"], "", True),
        (("--as-published",), "openai-gpt", ["#dev", "#train"], "", True),
    ],
)
def test_the_table_as_published(options, name, corpus, title, joined_words, tmp_path):
    gaps = [GAP | {"title": "Bread", "split": split} for split in ("train", "dev", "test")]
    path = write_jsonl(tmp_path / "gaps.jsonl", gaps)
    tiny = {"model.transformer": {"name": TINY, "load_weights": False}, "model.use_title": True}
    with (
        mock.patch.object(method_table, "pretrained_model", return_value=build_model(PAPER, tiny)) as load,
        mock.patch.object(method_table, "TfIdf", wraps=method_table.TfIdf) as tf_idf,
        mock.patch.object(method_table, "LanguageModelGenerator") as generator,
    ):
        generator.return_value.propose.return_value = [{"it": 0.0}]
        assert methods(f"{path}#test", *options)["LM"]["recall_at_1"] == 1
    assert load.call_args.args[0]["name"] == f"openai-community/{name}"
    tf_idf.assert_called_once_with([f"{path}{part}" for part in corpus])
    generator.assert_called_once_with(joined_words=joined_words)
    assert generator.return_value.propose.call_args.args[0][0].cloze.title == title


def test_the_papers_corpus_needs_splits(tmp_path):
    path = write_jsonl(tmp_path / "gaps.jsonl", [GAP])
    assert "as --documents" in call("cgli", "methods", path, "--as-published", status=2).stderr


def test_a_row_without_its_reference_costs_only_itself(tmp_path, caplog):
    rows = ["RevisedSentence\tReference", "Shake well.\tthe jar", "Shake it.\tit"]
    (tmp_path / "data.tsv").write_text("\n".join(rows))
    assert [(gap.id, gap.reference) for gap in read_gaps(tmp_path / "data.tsv")] == [("1", "it")]
    assert 'data.tsv, line 2: the reference "the jar" is not in' in caplog.text
    (tmp_path / "data.tsv").write_text("\n".join(rows[:2]))
    with pytest.raises(InputError, match="line 2: the reference"):
        read_gaps(tmp_path / "data.tsv")


def test_the_revision_corpus_gives_each_sentences_first_and_last_versions(tmp_path):
    first, middle, last = (f"Fill a jar and shake {words}well." for words in ("", "very ", "the jar "))
    rows = [
        ("Store_Jam.txt", "Begin_Revisions", first, middle),
        ("Store_Jam.txt", "Inside_Revisions", middle, last),
        ("Store_Jam.txt", "Begin_Revisions", '"Stir, he said.', '"Stir, she said.'),
        ("Store_Jam.txt", "a short row"),
        ("Store_Jam.txt", "Inside_Revisions", first, last),
        ("Mix_Paint.txt", "Inside_Revisions", first, last),
    ]
    path = tmp_path / "wikiHow_revisions_corpus.txt.bz2"
    path.write_bytes(bz2.compress("".join("\t".join(row) + "\n" for row in rows).encode()))
    result = call("cgli", "mine", path, "--workers", 1, status=2)
    mined = [
        (one["id"], one["original"], one["reference"]) for one in map(json.loads, result.stdout.splitlines())
    ]
    assert mined == [(name, first, "the jar") for name in ("Store_Jam-1", "Store_Jam-2", "Mix_Paint-1")]
    assert "corpus.txt.bz2, line 4: this row has 2 cells, and needs 4" in result.stderr
