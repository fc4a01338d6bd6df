"""Answer keys as JSON objects. `AnswerKey` explains their members."""

from cgli_allennlp.flow.formats.json_text import FlowText, checked_indices, checked_span
from cgli_allennlp.flow.types import AnswerKey, Flow, Instructions
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import Index, Shape, Strings
from cgli_allennlp.text.spans import Span


class _Omitted(Shape):
    verb: Span
    fillers: Strings


class KeyRecord(FlowText):
    verbs: tuple[Span, ...]
    omitted: tuple[_Omitted, ...]
    handled: tuple[tuple[bool | None, ...], ...] | None = None
    places: tuple[Strings, ...] | None = None
    links: frozenset[tuple[Index, Index]] | None = None

    def flow(self) -> Flow:
        text = self.instructions()
        verbs = tuple(checked_span(verb, text) for verb in self.verbs)
        omitted = {checked_span(gap.verb, text): gap.fillers for gap in self.omitted}
        checked_indices((verb for link in self.links or () for verb in link), "links", len(verbs))
        if self.handled is not None:
            self._check_grids(text)
        return Flow(self.id, text, key=AnswerKey(verbs, omitted, self.handled, self.places, self.links))

    def _check_grids(self, text: Instructions) -> None:
        for key, rows in (("handled", self.handled), ("places", self.places)):
            if rows is None or list(map(len, rows)) != [len(text.sentences)] * len(text.supplies):
                raise InputError(
                    f'"{key}" does not fit. Give it a row for each supply, with a cell for each sentence.'
                )
