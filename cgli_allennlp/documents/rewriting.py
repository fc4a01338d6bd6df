"""A sentence as the models read it, with the way back to the writer's own characters."""

import re
from dataclasses import dataclass

from cgli_allennlp.text.spelling import standard_with_origins

# Emphasis and code marks, a link's brackets and address, and common HTML tags.
_MARKUP = re.compile(
    r"\*\*|__(?=\w)|(?<=\w)__|`|(?<!\w)[*_](?=[^\W\d_])|(?<=[^\W\d_])[*_](?!\w)|!?\[(?=[^\[\]]{0,300}\]\()|\]\([^()\s]*\)"
    r"|</?(?:a|b|i|u|em|strong|code|span|br)\b[^<>]{0,500}>"
)


@dataclass(frozen=True)
class Rewritten:
    text: str
    # For each character, its range in the original, or None if it was added.
    origins: tuple[tuple[int, int] | None, ...]

    @classmethod
    def plain(cls, original: str) -> "Rewritten":
        """Without markup, and with one space for each run of white space."""
        text, origins = standard_with_origins(original)
        dropped = {index for mark in _MARKUP.finditer(text) for index in range(*mark.span())}
        dropped |= {
            index for run in re.finditer(r"\s{2,}", text) for index in range(run.start() + 1, run.end())
        }
        kept = [index for index in range(len(text)) if index not in dropped]
        if not any(text[index].strip() for index in kept):
            kept = list(range(len(text)))
        return cls(
            "".join(" " if text[index].isspace() else text[index] for index in kept),
            tuple(origins[index] for index in kept),
        )

    def with_insertion(self, offset: int, words: str) -> "Rewritten":
        added = f"{words} " if self.text[offset - 1 : offset].isspace() else f" {words}"
        return Rewritten(
            self.text[:offset] + added + self.text[offset:],
            (*self.origins[:offset], *[None] * len(added), *self.origins[offset:]),
        )

    def original_range(self, start: int, end: int) -> tuple[int, int] | None:
        """None if all of it was added."""
        own = [origin for origin in self.origins[start:end] if origin is not None]
        return (own[0][0], own[-1][1]) if own else None

    def original_offset(self, offset: int) -> int:
        """Where an insertion at this offset belongs."""
        later = self.original_range(offset, len(self.text))
        return later[0] if later else max(origin[1] for origin in self.origins if origin)
