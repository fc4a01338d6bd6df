"""HTML, JSON-LD, Word and PDF, and what is refused or warned of."""

import gzip
import io
import json
import lzma
import runpy
import zipfile

import catalogue
import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from cgli_allennlp.documents.document import Failure, Kind
from tests.documents.support import read, steps, words
from tests.support import FIXTURES, ROOT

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
        ("a.org", b"Mix the flour.", "No format reads .org files"),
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


@pytest.mark.parametrize(("name", "advice"), [("guide.adoc", "asciidoctor"), ("eggs.cook", "CookCLI")])
def test_markup_that_has_no_parser_is_refused(name, advice, tmp_path, monkeypatch):
    # Other tests load the example plugin, which reads Cooklang.
    monkeypatch.setattr(
        "catalogue.REGISTRY",
        {key: one for key, one in catalogue.REGISTRY.items() if one.__module__ != "my_plugin.cooklang"},
    )
    assert advice in read(tmp_path, name, (FIXTURES / "documents" / name).read_bytes()).error


def test_restructured_text_keeps_its_places_and_says_what_is_left_out(tmp_path):
    (tmp_path / "other.txt").write_text("Eat the secret.")
    text = (
        "Fan\n===\n\n.. contents::\n\nParts\n-----\n\n"
        "==== ====\nQty  Part\n==== ====\n4    bolt\n==== ====\n\n"
        "Steps\n-----\n\n.. a comment\n\n3. Fit the **fan** to :ref:`the frame <frame>`.\n\n"
        "   .. note:: Mind the cable.\n\n   a. Add 10\\ :sup:`3` drops\n      of `oil <https://a.example>`_.\n\n"
        f"4. Run this::\n\n      spin the fan\n\n"
        f".. include:: {tmp_path}/other.txt\n\n.. tabs::\n\n   Cut it.\n"
    )
    document = read(tmp_path, "a.rst", text)
    assert (document.title, words(document.supplies)) == ("Fan", ["bolt"])
    assert steps(document) == ["3 Fit the fan to the frame.", "3a Add 10³ drops of oil.", "4 Run this:"]
    assert document.steps[1].position(document.steps[1].text.index("oil")) == (25, 11)
    assert [one.line for one in document.unread] == [31, 33]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>3</sup>&frasl;<sub>4</sub> cups", "2 3/4 cups"),
        ("2 <sup>11</sup>/<sub>16</sub> in", "2 11/16 in"),
        ("10<sup>6</sup>/ml of H<sub>2</sub>O", "10⁶/ml of H2O"),
        ("10<sup>6</sup>/2 ml", "10⁶/2 ml"),
    ],
)
@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_a_raised_digit_is_a_numerator_or_a_power(name, markup, text, tmp_path):
    assert steps(read(tmp_path, name, f"Add {markup}.")) == [f"Add {text}."]


@pytest.mark.parametrize(
    ("meta", "encoding"),
    [
        ('<meta http-equiv="Content-Type" content="text/html; charset=windows-1250">', "cp1250"),
        ("<meta charset=iso-8859-2>", "utf-8"),
        ("<meta charset=iso-8859-2>", "utf-16"),
    ],
)
def test_a_page_is_read_in_its_declared_encoding_unless_it_is_unicode(meta, encoding, tmp_path):
    page = f"{meta}<p>Slice the kiełbasa.".encode(encoding)
    assert steps(read(tmp_path, "a.html", page)) == ["Slice the kiełbasa."]


@pytest.mark.parametrize("is_over_pages", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("all-", "purpose flour", "all-purpose flour"),
        ("ice-", "cold water", "ice-cold water"),
        ("table-", "spoons", "tablespoons"),
        ("ingre-", "dients", "ingredients"),
        ("chop-", "ped nuts", "chopped nuts"),
        ("2-", "3 eggs", "2-3 eggs"),
        ("Tris-", "HCl", "Tris-HCl"),
    ],
)
def test_a_pdf_keeps_only_the_hyphens_that_belong(first, second, joined, is_over_pages, tmp_path):
    lines = [f"1. Put in the bowl the {first}", f"{second} and stir."]
    document = read(tmp_path, "a.pdf", pdf(*[[line] for line in lines]) if is_over_pages else pdf(lines))
    assert steps(document) == [f"1 Put in the bowl the {joined} and stir."]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def term(name, text):
    return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (run("1") + f"<m:oMath><m:f>{term('num', 3)}{term('den', 4)}</m:f></m:oMath>", "1 3/4"),
        (f"<m:oMath><m:sSup>{term('e', 10)}{term('sup', -3)}</m:sSup></m:oMath>", "10⁻³"),
        (f"<m:oMath><m:f>{term('num', 'a+b')}{term('den', 2)}</m:f></m:oMath>", "(a+b)/2"),
        (run("1", '<w:vertAlign w:val="superscript"/>') + run("/2"), "1/2"),
        (f'<w:fldSimple w:instr="REF a">{run("5")}</w:fldSimple>', "5"),
        (f'<w:hyperlink r:id="rId99">{run("5")}</w:hyperlink>', "5"),
        (f"<w:ins>{run('5')}</w:ins><w:del>{run('6')}</w:del>" + run("7", "<w:vanish/>"), "5"),
    ],
)
def test_word_writes_out_what_is_not_plain_text(xml, text, tmp_path):
    assert steps(word_file(tmp_path, run("Add ") + xml + run(" g."))) == [f"Add {text} g."]


def test_word_reads_a_text_box_once_and_says_what_it_cannot_read(tmp_path):
    box = f"<w:txbxContent><w:p>{run('Stir the tea.')}</w:p></w:txbxContent>"
    both = (
        '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
        "</mc:AlternateContent>"
    )
    document = word_file(
        tmp_path, f"{run('Boil the water.')}<w:r>{both}</w:r><w:novel>{run('Wait.')}</w:novel>"
    )
    assert steps(document) == ["Boil the water.", "Stir the tea."]
    assert ['"novel" is not read' in one.message for one in document.unread] == [True]


def word_file(folder, paragraph):
    file = docx.Document()
    file.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm', 'r')}>{paragraph}</w:p>"))
    file.save(data := io.BytesIO())
    return read(folder, "a.docx", data.getvalue())
