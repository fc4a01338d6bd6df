"""No word is lost, and each leads back to its place in the user's file."""

import json
import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgli_allennlp.documents.document import Failure, Kind
from cgli_allennlp.documents.reading import from_text
from cgli_allennlp.documents.rewriting import Rewritten
from cgli_allennlp.io.text_files import LINE_END
from tests.documents.support import read

TEXT = [
    *(
        "# Title",
        "## Ingredients",
        "Method",
        "For the top:",
        "- salt",
        "* two **eggs**",
        "  - pepper",
        "\t1. Stir",
    ),
    *(
        "Tools: pan, lid. Go on.",
        "Mix `well`",
        "and [rest](1).",
        "```",
        "---",
        "",
        "",
        "> Note this!",
        "2. Add these:",
    ),
    *(
        "Heat ~~oil~~ milk <!-- quiet --> now.",
        "| Part | Size |",
        "|---|---|",
        "| fan | big |",
        "    Pour it",
        "3.",
    ),
]
HTML = [
    *(
        "<h1>Title</h1>",
        "<h2>Ingredients</h2>",
        "<ul>",
        "<ol>",
        "</ol>",
        "<li>salt ",
        "<p>Mix <b>well</b>. ",
        "<br>",
    ),
    *(
        "<table>",
        "<tr>",
        "<td>Part ",
        "<th>fan ",
        "</table>",
        "<nav>Home ",
        "</nav>",
        "<!-- quiet -->",
        "<pre>",
    ),
    *("Heat &#176; milk ", "<del>oil </del>", "<div>", "</div>", "<main>", "<h3>Step one</h3>"),
]
ENDS = st.sampled_from(["\n", "\r\n", "\r"])


def check_places(document, text):
    """Checks that every word is in one part, at the line and column that the part gives."""
    lines, found = LINE_END.split(text), []
    for part in document.parts:
        for word in re.finditer("[A-Za-z]{3,}", part.plain.text):
            line, column = part.position(part.plain.original_offset(word.start()))
            assert lines[line - 1][column - 1 :].startswith(word.group())
            found.append(word.group())
    return sorted(found)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(TEXT), max_size=10), ENDS)
def test_every_word_of_a_text_is_in_one_part(lines, end):
    text = end.join(lines)
    document = from_text(text)
    assert all(text[part.source.start : part.source.end] == part.text for part in document.parts)
    assert check_places(document, text) == sorted(re.findall("[A-Za-z]{3,}", text))


@settings(max_examples=200)
@given(st.lists(st.sampled_from(HTML), max_size=12), ENDS)
def test_every_word_of_a_page_is_in_one_part(tmp_path_factory, lines, end):
    text = end.join(lines)
    document = read(tmp_path_factory.getbasetemp(), "page.html", text)
    assert check_places(document, text) == sorted(re.findall("[A-Za-z]{3,}", re.sub(r"</?\w+>", "", text)))


@settings(max_examples=200)
@given(
    st.text('aM1 .:-#*_`~[]()<>!&;|\\"$^\t\n\r\u00a0\u0301\u2028', max_size=40),
    st.sampled_from(["a.md", "a.txt", "a.html", "a.rst"]),
)
def test_any_text_is_read_or_refused(tmp_path_factory, text, name):
    document = read(tmp_path_factory.getbasetemp(), name, text)
    assert isinstance(document, Failure) or all(part.source.end <= len(text) for part in document.parts)


@given(st.text('ab\u00e9\U0001f35e"\\/', min_size=1), st.booleans())
def test_json_ld_leads_back_past_its_escapes(tmp_path_factory, word, is_ascii):
    record = {"@context": "https://schema.org", "@type": "HowTo", "step": f"Add {word} &amp; salt."}
    text = json.dumps(record, indent=1, ensure_ascii=is_ascii)
    (step,) = read(tmp_path_factory.getbasetemp(), "a.json", text).steps
    assert step.text == f"Add {word} & salt."
    assert step.position(step.text.index("salt")) == (4, text.split("\n")[3].index("salt") + 1)


@pytest.mark.parametrize("title", ["# Tea", "Tea"], ids=["markdown", "plain"])
def test_comments_are_kept_and_no_model_reads_them(title):
    document = from_text(f"{title}\n\n1. Boil it.\n<!-- one -->\n2. Add <!-- two --> tea.")
    comments = [(part.text, part.source.line) for part in document.parts if part.kind == Kind.COMMENT]
    assert comments == [("<!-- one -->", 4), ("<!-- two -->", 5)]
    assert [(step.plain.text, step.source.line) for step in document.steps] == [
        ("Boil it.", 3),
        ("Add tea.", 5),
    ]


def test_a_step_is_shown_with_its_own_markup_and_survives_pickling():
    document = pickle.loads(pickle.dumps(from_text("1. **Chop** the [onion](a.html)\n2. Fry it")))
    assert document.texts(Kind.STEP) == ["**Chop** the [onion](a.html)", "Fry it"]


@given(st.text("ab *_`[]()\n\U0001f35e", min_size=1), st.integers(0, 30))
def test_rewritten_characters_lead_back_to_the_original(original, offset):
    rewritten = Rewritten.plain(original).with_insertion(offset, "the jar")
    for index, character in enumerate(rewritten.text):
        if found := rewritten.original_range(index, index + 1):
            assert original[slice(*found)].replace("\n", " ") == character


def test_markup_in_a_given_sentence_is_hidden_from_the_models():
    plain = Rewritten.plain("Put **the dough** in a [tin](http://x), 2*3 cm_wide.")
    assert plain.text == "Put the dough in a tin, 2*3 cm_wide."
