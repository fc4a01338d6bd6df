"""HTML, JSON-LD, Word and PDF, and what is refused or warned of."""

import gzip
import io
import json
import lzma
import runpy
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from cgli_allennlp.documents.document import Failure, Kind
from tests.documents.support import read, steps, words
from tests.support import ROOT

RECIPE = {
    "@type": ["Recipe"],
    "name": "Mum&#8217;s pie",
    "recipeIngredient": ["200 g flour"],
    "recipeInstructions": [
        {"@type": "HowToSection", "name": "Crust", "itemListElement": [{"@id": "#rub"}]},
        {
            "@type": "HowToSection",
            "itemListElement": ["Bake it.", {"@type": "HowToTip", "text": "Watch it."}],
        },
    ],
}
GRAPH = {
    "@context": "https://schema.org",
    "@graph": [
        RECIPE,
        {"@id": "#rub", "@type": "HowToStep", "name": "Rub", "text": "<p>Rub it. Chill it.</p>"},
    ],
}


def pdf(*pages):
    """Returns a PDF with these lines on its pages. An empty line leaves a space."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for lines in pages:
        stream = "BT /F 11 Tf 14 TL 50 760 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def zipped(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", f'<script type="application/ld+json">{json.dumps(GRAPH)}</script><p>Make this today.'),
        ("a.json", json.dumps(GRAPH, indent=2)),
        ("a.jsonld", json.dumps([GRAPH])),
        ("a.jsonl", json.dumps(GRAPH)),
    ],
    ids=["page", "json", "array", "lines"],
)
def test_schema_org_alone_or_in_a_page(name, content, tmp_path):
    document = read(tmp_path, name, content)
    assert (document.title, words(document.supplies)) == ("Mum\u2019s pie", ["200 g flour"])
    assert steps(document) == ["1 Rub it.", "1 Chill it.", "2 Bake it."]


def test_a_page_whose_data_is_broken_is_read_by_its_text(tmp_path):
    page = """<!DOCTYPE html><script type="application/ld+json">{"@type": }</script><div>Home</div>
    <h1>Flat tyre</h1><p>Don't walk home.<h2>Tools</h2><table><tr><th>Qty<th>Item<tr><td>2<td>levers</table>
    <h2>Step 1 &ndash; Remove the wheel</h2><p>Open the quick
    release.<figure><figcaption>Pull it out.</figcaption></figure><p hidden>Eat it.</p>
    <h2>Patching</h2><ol start=2>
    <li><p>Add 10<sup>3</sup> drops of <del>oil</del> glue.<ol type=a><li>Wait.</ol></ol>
    <h2>Comments</h2><ol><li>Use tape.</ol><footer>Copy this.</footer>"""
    document = read(tmp_path, "saved", page)
    assert (document.title, words(document.supplies)) == ("Flat tyre", ["levers"])
    assert steps(document) == [
        "1 Remove the wheel",
        "1 Open the quick release.",
        "2 Add 10³ drops of glue.",
        "2a Wait.",
    ]
    assert "line 1 is not JSON" in document.unread[0].message


def test_a_page_with_microdata(tmp_path):
    page = """<h1>Dal</h1><p>Try it.<span itemprop="recipeIngredient">lentils</span>
    <b itemprop="recipeIngredient">salt</b>
    <div itemprop="recipeInstructions"><p>Rinse them.<p>They then simmer.</div><p>Share this page."""
    document = read(tmp_path, "a.html", page)
    assert (words(document.supplies), steps(document)) == (
        ["lentils", "salt"],
        ["Rinse them.", "They then simmer."],
    )


def test_a_schema_org_step_with_no_text_keeps_its_number(tmp_path):
    record = {"@type": "HowTo", "step": [{"image": "a.png"}, {"text": "Mix it."}]}
    document = read(tmp_path, "a.jsonld", json.dumps(record))
    assert steps(document) == ["2 Mix it."]
    assert document.unread[0].message == "Step 1 has no text."


def test_word_counts_its_lists_across_other_paragraphs(tmp_path):
    file = docx.Document()
    levels = (
        '<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/>'
        '<w:lvlText w:val="Step %1:"/></w:lvl>'
        '<w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="(%2)"/></w:lvl>'
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    for xml in (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>',
        f'<w:num {nsdecls("w")} w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
        f'<w:num {nsdecls("w")} w:numId="91"><w:abstractNumId w:val="90"/>{restart}</w:num>',
    ):
        file.part.numbering_part.element.append(parse_xml(xml))

    def item(text, list_id, level):
        numbering = file.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_numId().val, numbering.get_or_add_ilvl().val = list_id, level

    file.add_heading("Bread", 0)
    file.add_paragraph().add_run("Dry ingredients").bold = True
    file.add_table(1, 2).rows[0].cells[1].text = "flour"
    item("Mix it.", 90, 0), item("Wait.", 90, 1)
    file.add_paragraph("Note: it is sticky.")
    item("Bake it.", 90, 0), item("Slice it.", 91, 0)
    file.save(data := io.BytesIO())
    document = read(tmp_path, "bread.docx", data.getvalue())
    assert (document.title, words(document.supplies)) == ("Bread", ["flour"])
    assert steps(document) == ["4 Mix it.", "4i Wait.", "5 Bake it.", "1 Slice it."]


def test_a_pdf_is_read_across_its_headers_and_footers(tmp_path):
    first = ["Lab manual", "", "Miniprep", "", "Materials", "- Buffer P1", "", "Procedure", "1. Add 5 ml of"]
    second = ["Lab manual", "", "Buffer P1.", "2. Spin for 5 min.", "", "The yield is often low."]
    document = read(tmp_path, "a.pdf", pdf([*first, "", "Page 1 of 3"], [*second, "", "Page 2 of 3"], []))
    assert (document.title, words(document.supplies)) == ("Miniprep", ["Buffer P1"])
    assert steps(document) == ["1 Add 5 ml of Buffer P1.", "2 Spin for 5 min."]
    assert [one.message[:18] for one in document.unread] == ["Page 3 has no text"]


def test_the_example_plugin_adds_a_format(tmp_path, own_registries):
    runpy.run_path(ROOT / "examples/my_plugin/cooklang.py")
    document = read(tmp_path, "toast.cook", (ROOT / "examples/toast.cook").read_bytes())
    assert document.texts(Kind.SUPPLY) == ["bread", "olive oil", "salt"]
    assert steps(document) == [
        "Toast the bread in a pan for 3 minutes.",
        "Drizzle it with olive oil.",
        "Add salt.",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", b"Mix it."),
        ("a.txt", gzip.compress(b"Mix it.")),
        ("a.txt.lzma", lzma.compress(b"Mix it.", lzma.FORMAT_ALONE)),
    ],
    ids=["misnamed", "unnamed", "lzma"],
)
def test_compressed_files(name, content, tmp_path):
    assert steps(read(tmp_path, name, content)) == ["Mix it."]


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.rst", b"Mix the flour.", "No format reads .rst files"),
        ("a.txt", "Picar la cebolla. Añadir la cebolla a la sartén.".encode(), "does not look like English"),
        ("a.txt", "Bake JOSÉ\u2019S pie.".encode("cp1252"), "looks garbled"),
        ("a.txt", "Add the crème.".encode("cp1252"), "read as Windows-1252"),
        ("a.txt", "Aliquot 150\u03bcl supernatant. Lyophilise samples overnight.".encode(), None),
    ],
    ids=["markup", "language", "fused", "windows", "none"],
)
def test_what_may_be_misread_is_warned_of(name, content, warning, tmp_path, caplog):
    document = read(tmp_path, name, content)
    messages = [*caplog.messages, *(one.message for one in document.unread)]
    assert document.steps
    assert [str(warning) in message for message in messages] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", lambda: b"PK\x03\x04 cut short", "not a whole .docx"),
        ("a.docx", lambda: zipped("word/document.xml", " " * 31_000_000), "over 30 MB of XML"),
        ("a.pdf", lambda: b"%PDF-1.7", "this PDF is damaged"),
        ("a.pdf", lambda: pdf([]), "may be a scan"),
        ("a.rtf", lambda: b"{\\rtf1 Mix.}", "RTF files are not read"),
        ("a.txt", lambda: b"\0\1\2", "not a text file"),
        ("a.txt", lambda: "Mix. " * 200_000, "the limit is 500,000"),
        ("a.md", lambda: "Mix.\n\n" + ">" * 200 + " Stir.", "line 3 is nested too deeply"),
        ("a.html", lambda: "<div>" * 600, "nested over 500"),
        ("a.html", lambda: "<p>Mix.\n<!-- <p>Bake.", "on line 2 is never closed"),
        ("a.jsonld", lambda: '{"@type": "Person"}', 'no "Recipe" or "HowTo"'),
        ("a.jsonl", lambda: json.dumps({"sentences": ["Mix."] * 2001}), "line 1: this has 2,001 sentences"),
        ("a.jsonl", lambda: json.dumps({"sentences": ["Mix " * 400] * 400}), "the limit is 500,000"),
        ("a.jsonl", lambda: '{"text": "Mix.", "supplies": "eggs"}', '"supplies" is not a list'),
        (
            "a.jsonl",
            lambda: '{"text": ' + "[" * 60 + "]" * 60 + "}",
            "line 1: this JSON is too deeply nested",
        ),
        ("a.jsonl", lambda: "\n", "the file is empty"),
    ],
    ids=range(16),
)
def test_what_cannot_be_read_says_why(name, content, message, tmp_path):
    failure = read(tmp_path, name, content())
    assert isinstance(failure, Failure)
    assert failure.error.startswith(str(tmp_path / name))
    assert message in failure.error


BRACKETS = [
    "Cut the leek into pieces <10 mm> long.",
    "Type <b id=bold> on the label.",
    "Keep the gap <a finger wide and the heat >90 C.",
    "Write <batch number> on the lid.",
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lambda steps: json.dumps({"sentences": steps})),
        ("a.jsonld", lambda steps: json.dumps({"@type": "Recipe", "recipeInstructions": steps})),
        ("a.md", lambda steps: "".join(f"1. {step}\n" for step in steps)),
        ("a.txt", lambda steps: "\n".join(steps)),
    ],
)
def test_a_writers_angle_brackets_stay_and_closed_tags_go(name, content, tmp_path):
    document = read(tmp_path, name, content([*BRACKETS, 'Stir <a href="x">the <b>mash</b></a>.']))
    assert words(document.steps) == [*BRACKETS, "Stir the mash."]
