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
        text, origins = standard_with_origins(self.text)
        spaced = Rewritten(re.sub(r"\s", " ", text), tuple(origins)).through(self)
        return spaced._without(_UNSEEN.finditer(spaced.text))

    def raised(self) -> "Rewritten":
        """Returns it with superscript digits, so that ten to the sixth is not read as 106."""
        return Rewritten(self.text.translate(_SUPERSCRIPTS), self.origins)

    def through(self, earlier: "Rewritten") -> "Rewritten":
        """Takes origins in `earlier.text` on to the text that `earlier` came from."""
        return Rewritten(self.text, tuple(one and earlier.original_range(*one) for one in self.origins))

    def with_insertion(self, offset: int, words: str) -> "Rewritten":
        """Returns it with `words`, and a space that sets them off, inserted at `offset`."""
        added = f"{words} " if self.text[offset - 1 : offset].isspace() else f" {words}"
        return Rewritten.joined([self[:offset], Rewritten.replacing(added), self[offset:]])

    def original_range(self, start: int = 0, end: int | None = None) -> Origin:
        """Returns None if all of it was added."""
        own = [origin for origin in self.origins[start:end] if origin is not None]
        return (own[0][0], own[-1][1]) if own else None

    def original_offset(self, offset: int) -> int:
        """Returns where an insertion at this offset belongs."""
        later = self.original_range(offset)
        return later[0] if later else max(origin[1] for origin in self.origins if origin)

    def _without(self, marks: Iterable[re.Match[str]]) -> "Rewritten":
        edges = [0, *(edge for mark in marks for edge in mark.span()), len(self.text)]
        return Rewritten.joined(self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
