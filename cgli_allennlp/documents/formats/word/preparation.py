"""Rewrites what mammoth would lose or misread as Word markup that it knows.

It has no equations, hidden text, inherited styles, or numbers for the items of lists.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from cgli_allennlp.documents.formats.word.equations import written_out
from cgli_allennlp.documents.formats.word.styles import WordStyles, local_name, tag
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import FILE_BYTES, WORD_XML_BYTES, check_size

# A Strict file has the same elements in this namespace.
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_READ_AS = {
    **dict.fromkeys(("fldSimple", "hyperlink", "dir", "bdo", "ruby", "rubyBase"), "smartTag"),
    "cr": "br",
    "ptab": "tab",
}


class PreparedFile:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        _check_unpacked_size(self._archive.infolist())
        main = self._related("", "officeDocument") or "word/document.xml"
        self._document = self._part(main)
        check_size(sum(len(one.text or "") for one in self._document.iter(tag("t"))), "characters")
        self.styles = WordStyles(*(self._part(self._related(main, kind)) for kind in ("styles", "numbering")))
        # Each paragraph's own properties. mammoth passes on only its style, which is set to an index here.
        self.paragraphs: list[Element] = []
        self._prepare(self._document)

    def zipped(self) -> io.BytesIO:
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            archive.writestr("word/document.xml", tostring(self._document))
        return data

    def has_text_in(self, element_name: str) -> bool:
        # A chunk refers to text in another part of the file.
        return (
            element_name == "altChunk"
            or self._document.find(f".//{{*}}{element_name}//{tag('t')}") is not None
        )

    def _part(self, name: str | None) -> Element:
        if name is None:
            return Element("missing")
        return fromstring(self._archive.read(name).replace(_STRICT, tag("")[1:-1].encode()))

    def _related(self, source: str, kind: str) -> str | None:
        folder, name = posixpath.split(source)
        relations = posixpath.join(folder, "_rels", f"{name}.rels")
        for relation in self._part(relations if relations in self._archive.namelist() else None):
            if relation.get("Type", "").endswith(f"/{kind}"):
                return posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
        return None

    def _prepare(self, parent: Element) -> None:
        parent[:] = [one for child in parent for one in self._replacements(child)]
        for child in parent:
            self._prepare(child)

    def _replacements(self, element: Element) -> Iterator[Element]:
        name = local_name(element)
        if name in ("oMath", "oMathPara"):
            run = Element(tag("r"))
            SubElement(run, tag("t")).text = written_out(element)
            yield run
        elif name == "AlternateContent":
            # Each branch says the same, for programs of different ages.
            yield from (
                one for branch in element[:1] for child in branch for one in self._replacements(child)
            )
        elif name in ("drawing", "pict", "object"):
            picture = Element(tag("pict"))
            picture.extend(_text_boxes(element))
            yield picture
        elif name == "p":
            yield self._paragraph(element)
        elif name == "r":
            yield from [] if self.styles.is_on(element, "vanish") else [self._run(element)]
        else:
            element.tag = tag(_READ_AS[name]) if name in _READ_AS else element.tag
            yield element

    def _paragraph(self, paragraph: Element) -> Element:
        own, passed_on = Element(tag("p")), Element(tag("pPr"))
        own.extend(paragraph.findall(tag("pPr")))
        SubElement(passed_on, tag("pStyle"), {tag("val"): str(len(self.paragraphs))})
        # These say whether the paragraph is a tracked deletion.
        passed_on.extend(own.findall(f"{tag('pPr')}/{tag('rPr')}"))
        self.paragraphs.append(own)
        paragraph[:] = [passed_on, *(child for child in paragraph if child.tag != tag("pPr"))]
        return paragraph

    def _run(self, run: Element) -> Element:
        passed_on = Element(tag("rPr"))
        passed_on.extend(run.findall(f"{tag('rPr')}/{tag('rFonts')}"))
        for name, is_on in (
            ("b", self.styles.is_on(run, "b")),
            ("strike", self.styles.is_on(run, "strike") or self.styles.is_on(run, "dstrike")),
        ):
            passed_on.extend([Element(tag(name))] * is_on)
        if self.styles.is_raised(run):
            SubElement(passed_on, tag("vertAlign"), {tag("val"): "superscript"})
        run[:] = [passed_on, *(child for child in run if child.tag != tag("rPr"))]
        return run


def _text_boxes(element: Element) -> Iterator[Element]:
    for child in element:
        yield from [child] if child.tag == tag("txbxContent") else _text_boxes(child)


def _check_unpacked_size(members: list[zipfile.ZipInfo]) -> None:
    xml = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for group, limit, what in ((members, FILE_BYTES, ""), (xml, WORD_XML_BYTES, " of XML")):
        if sum(member.file_size for member in group) > limit:
            raise InputError(f"this unpacks to over {limit // 10**6} MB{what}. Save its text alone.")
