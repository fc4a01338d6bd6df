"""Text without its markup, with the way back to the writer's own characters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, pairwise

from cgli_allennlp.text.spelling import is_blank, standard_with_origins
from cgli_allennlp.text.tags import tags_in

Origin = tuple[int, int] | None

# Emphasis and code marks, and a link's brackets and address.
_MARKUP = re.compile(
    r"\*\*|__(?=\w)|(?<=\w)__|`|(?<!\w)[*_](?=[^\W\d_])|(?<=[^\W\d_])[*_](?!\w)|!?\[(?=[^\[\]]{0,300}\]\()|\]\([^()\s]*\)"
)
# Soft hyphens and zero-width marks, and all but the first of a run of white space.
_UNSEEN = re.compile(r"[\u00ad\u200b\ufeff]|(?<=\s)\s")
# All but single spaces, and the Latin letters and common marks that are in NFC wherever they stand.
_IRREGULAR = re.compile(r"  |[^ -~\u00a1-\u00ac\u00ae-\u024f\u2013\u2014\u2018-\u201d]")
# "10⁶/2 ml" is a power, so the numerator follows one digit at most.
_RAISED_FRACTION = re.compile(
    r"(?<![0-9]{2})(?<![⁰¹²³⁴⁵⁶⁷⁸⁹⁻a-z])[⁰¹²³⁴⁵⁶⁷⁸⁹]+/(?=[0-9])|[⁰¹²³⁴⁵⁶⁷⁸⁹]+\u2044"
)
_LEVEL = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹\u2044", "0123456789/")
_SUPERSCRIPTS = str.maketrans("0123456789+-\u2212", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


@dataclass(frozen=True)
class Rewritten:
    """Holds a changed text, with the origin of each of its characters in the original."""

    text: str
    # For each character, its range in the original, or None if it was added.
    origins: tuple[Origin, ...]

    @classmethod
    def copied(cls, text: str, start: int = 0) -> "Rewritten":
        """Returns text that stands unchanged in the original, from `start` on."""
        return cls(text, tuple(pairwise(range(start, start + len(text) + 1))))

    @classmethod
    def replacing(cls, text: str, origin: Origin = None) -> "Rewritten":
        """Returns text that stands as a whole for one range of the original, as "°" does for "&deg;"."""
        return cls(text, (origin,) * len(text))

    @classmethod
    def joined(cls, pieces: Iterable["Rewritten"]) -> "Rewritten":
        """Returns the `pieces` as one text."""
        pieces = list(pieces)
        if len(pieces) == 1:
            return pieces[0]
        return cls("".join(one.text for one in pieces), tuple(chain(*(one.origins for one in pieces))))

    @classmethod
    def plain(cls, original: str) -> "Rewritten":
        """Returns a lone sentence without common markup, and with its spelling and spaces made regular."""
        whole = cls.copied(original)
        bare = whole._without(tags_in(original))
        bare = bare._without(_MARKUP.finditer(bare.text))
        return (whole if is_blank(bare.text) else bare).normalized()

    def __getitem__(self, span: slice) -> "Rewritten":
        return Rewritten(self.text[span], self.origins[span])

    def stripped(self) -> "Rewritten":
        """Returns it without white space at either end."""
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def normalized(self) -> "Rewritten":
        """Returns it in NFC, with one space for each run of white space."""
        if not _IRREGULAR.search(self.text):
            return self
        text, origins = standard_with_origins(self.text)
        spaced = Rewritten(re.sub(r"\s", " ", text), tuple(origins)).through(self)
        return spaced._without(_UNSEEN.finditer(spaced.text))

    def raised(self) -> "Rewritten":
        """Returns it with superscript digits, so that ten to the sixth is not read as 106."""
        return Rewritten(self.text.translate(_SUPERSCRIPTS), self.origins)

    def with_fractions(self) -> "Rewritten":
        """Returns it with "1 1/4" for a raised 1 over a 4, as HTML's `<sup>` and `<sub>` draw that."""
        if self.text.isascii():
            return self
        pieces, position = [], 0
        for fraction in _RAISED_FRACTION.finditer(self.text):
            own = self[fraction.start() : fraction.end()]
            space = Rewritten.replacing(" " * self.text[: fraction.start()][-1:].isdigit())
            pieces += [
                self[position : fraction.start()],
                space,
                Rewritten(own.text.translate(_LEVEL), own.origins),
            ]
            position = fraction.end()
        return Rewritten.joined([*pieces, self[position:]]) if pieces else self

    def through(self, earlier: "Rewritten") -> "Rewritten":
        """Takes origins in `earlier.text` on to the text that `earlier` came from."""
        return Rewritten(self.text, tuple(one and earlier.original_range(*one) for one in self.origins))

    def with_insertion(self, offset: int, words: str) -> "Rewritten":
        """Returns it with `words`, and a space that sets them off, inserted at `offset`."""
        added = f"{words} " if self.text[offset - 1 : offset].isspace() else f" {words}"
        return Rewritten.joined([self[:offset], Rewritten.replacing(added), self[offset:]])

    def original_range(self, start: int = 0, end: int | None = None) -> Origin:
        """Returns None if all of it was added."""
        own = self.origins[start:end]
        first, last = next(filter(None, own), None), next(filter(None, reversed(own)), None)
        return (first[0], last[1]) if first and last else None

    def original_offset(self, offset: int) -> int:
        """Returns where an insertion at this offset belongs."""
        later = self.original_range(offset)
        return later[0] if later else max(origin[1] for origin in self.origins if origin)

    def _without(self, marks: Iterable[re.Match[str]]) -> "Rewritten":
        edges = [0, *(edge for mark in marks for edge in mark.span()), len(self.text)]
        return Rewritten.joined(self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
