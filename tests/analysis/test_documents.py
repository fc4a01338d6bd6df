"""Splitting: no word is lost, and no list marker is part of a step."""

import json
import re
from collections import Counter

import docx
import pytest
from cgli_allennlp.analysis.entities import merged, supply_names
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.documents.document import Failure, Kind
from cgli_allennlp.documents.reading import from_text, read_documents
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.text.syntax import parse
from cgli_allennlp.text.things import names_of, things_in

STEPS = ["Mix the flour.", "Bake it."]
LINES = [
    "# Title",
    "## Ingredients",
    "- salt",
    "* two eggs",
    "Tools: pan, lid. Go on.",
    "Mix well",
    "and rest.",
    "```",
    "---",
    "",
    "> Note this!",
    "For the top:",
]


@pytest.mark.parametrize(
    "text",
    [
        "Mix the flour. Bake it.",
        "1. Mix the flour.\r\n2) Bake it.\r\n",
        "1. Mix the flour. 2. Bake it.",
        "- [ ] Mix the flour.\n  * Bake it.",
        "\u2022 Mix the flour.\n\n\u2022\tBake it.",
        "Step 1: Mix the flour.\nStep 2: Bake it.",
        "Bread\n=====\n\nMix the flour.\n\n---\n\nBake it.",
        "---\ntitle: Bread\n---\n# Bread\n\nIngredients:\n2 cups flour\nsalt\n\n"
        "Method\na. Mix the flour.\nb. Bake it.",
        "Bread\n\nIngredients: flour, salt\n\nMix the flour.\n```\nls -l\n```\nBake it.",
    ],
)
def test_layouts_give_the_same_steps(text):
    assert from_text(text).texts(Kind.STEP) == STEPS


@pytest.mark.parametrize(
    "steps",
    [
        ["Add 2 tbsp. of oil (approx. 30 ml).", "Heat to 350 F.", "Wait 1.5 hours."],
        ['Say "stop."', '"Go" is next.'],
        ["E. coli grows overnight.", "-5 degrees is too cold."],
        ["Pour the batter into the\ntin.", "Bake."],
    ],
)
def test_sentences_end_where_people_end_them(steps):
    assert from_text("\n".join(steps)).texts(Kind.STEP) == steps


def test_lines_without_full_stops_are_steps():
    assert from_text("Mix the flour\nBake it").texts(Kind.STEP) == ["Mix the flour", "Bake it"]


@given(st.lists(st.sampled_from(LINES), max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_every_word_is_in_exactly_one_block(lines, end):
    text = end.join(lines)
    kept = " ".join(part.written for part in from_text(text).parts)
    assert Counter(re.findall(r"\w+", kept)) == Counter(re.findall(r"\w+", text))


@given(st.text("ab *_`[]()\n\U0001f35e", min_size=1), st.integers(0, 30))
def test_rewritten_characters_lead_back_to_the_original(original, offset):
    rewritten = Rewritten.plain(original).with_insertion(offset, "the jar")
    for index, character in enumerate(rewritten.text):
        if found := rewritten.original_range(index, index + 1):
            assert original[slice(*found)].replace("\n", " ") == character


def test_markup_is_hidden_from_the_models():
    assert (
        Rewritten.plain("Put **the dough** in a [tin](http://x), 2*3 cm_wide.").text
        == "Put the dough in a tin, 2*3 cm_wide."
    )


def test_a_word_document(tmp_path):
    file = docx.Document()
    file.add_heading("Bread", 0)
    file.add_heading("Ingredients", 1)
    file.add_table(1, 2).rows[0].cells[1].text = "flour"
    file.add_paragraph("Mix the flour.", "List Number")
    file.add_paragraph("2. Bake it.")
    file.save(tmp_path / "bread.docx")
    (document,) = read_documents(tmp_path / "bread.docx")
    assert (document.title, document.texts(Kind.SUPPLY), document.texts(Kind.STEP)) == (
        "Bread",
        ["flour"],
        STEPS,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"PK\x03\x04 cut short", "not a whole .docx"),
        ("a.pdf", b"%PDF-1.7", "PDF files are not read"),
        ("a.txt", b"\0\1\2", "not a text file"),
        ("a.txt", b"Mix. " * 200_000, "the limit is 500,000"),
        ("a.jsonl", json.dumps({"sentences": ["Mix."] * 2001}).encode(), "line 1: this has 2,001 sentences"),
        ("a.jsonl", b'{"text": ' + b"[" * 60 + b"]" * 60 + b"}", "line 1: this JSON is too deeply nested"),
        ("a.jsonl", b"\n", "the file is empty"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_says_why(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    (failure,) = read_documents(tmp_path / name)
    assert isinstance(failure, Failure)
    assert failure.error.startswith(str(tmp_path / name))
    assert message in failure.error


def test_aliases_merge_and_different_things_do_not():
    sentences = ["Heat the olive oil and the sesame oil in a soup pan.", "Cover the pan for two minutes."]
    assert names_of(things_in(list(map(parse, sentences)))) == ["olive oil", "sesame oil", "soup pan; pan"]
    supplies = supply_names(["2 tbsp olive oil, warmed", "1 cup of sugar"], sentences)
    assert supplies == ["olive oil"]
    more = ["olive oil; oil", "Pans", "sesame oil; oil", "pan"]
    assert merged(supplies, more) == ["olive oil", "Pans", "sesame oil; oil"]
