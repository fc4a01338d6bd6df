"""Cuts a long passage into overlapping runs of whole sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.step_encoder import StepEncoder
from cgli_allennlp.text.mentions import find_mentions
from cgli_allennlp.text.passage import Passage, SentenceError
from cgli_allennlp.text.spans import PROMPT, Span


@dataclass(frozen=True)
class Window:
    sentences: range
    # The steps that this window answers for. Every step has one such window.
    steps: range
    # The indices of the entities that it reads for.
    entities: tuple[int, ...] = ()

    @property
    def states(self) -> range:
        """The state after each of its steps, and for the first window the initial state too."""
        return range(self.steps.start + 1 if self.steps.start else 0, self.steps.stop + 1)

    def local(self, indices: range) -> slice:
        return slice(indices.start - self.sentences.start, indices.stop - self.sentences.start)

    def cut(self, passage: Passage) -> Passage:
        sentences = passage.sentences[self.sentences.start : self.sentences.stop]
        return Passage(sentences, tuple(passage.entities[index] for index in self.entities), passage.prompt)

    def in_passage(self, span: Span) -> Span:
        return span if span.sentence == PROMPT else span._replace(sentence=span.sentence + self.sentences[0])


def windows_for(passage: Passage, encoder: StepEncoder, max_sentences: int) -> list[Window]:
    lengths = Counter(span.sentence for span in encoder.transformer.split(passage).spans)
    capacity = encoder.capacity(passage) - lengths[PROMPT]
    if capacity <= 0:
        raise InputError("the prompt or an entity's name fills the encoder's whole input. Shorten it.")
    windows = plan_windows(
        [lengths[index] for index in range(len(passage.sentences))], capacity, max_sentences
    )
    named_in = [
        {span.sentence for span in (*mentions.whole, *mentions.partial)} - {PROMPT}
        for mentions in find_mentions(passage)
    ]

    def entities_in(window: Window) -> tuple[int, ...]:
        # An entity that no sentence names could be anywhere.
        return tuple(
            index
            for index, named in enumerate(named_in)
            if not named or not named.isdisjoint(window.sentences)
        )

    return [replace(window, entities=entities_in(window)) for window in windows]


def plan_windows(lengths: Sequence[int], capacity: int, max_sentences: int) -> list[Window]:
    """Neighbours overlap by about a third, and each answers for its half of the overlap."""
    for index, length in enumerate(lengths):
        if length > capacity:
            complaint = f"has {length} word pieces, but the encoder has room for {capacity}."
            raise SentenceError(index, len(lengths), f"{complaint} Split it into shorter sentences.")

    def longest_run(start: int) -> range:
        stop, limit = start + 1, min(len(lengths), start + max_sentences)
        while stop < limit and sum(lengths[start : stop + 1]) <= capacity:
            stop += 1
        return range(start, stop)

    runs = [longest_run(0)]
    while (last := runs[-1]).stop < len(lengths):
        starts = range(last.stop - len(last) // 3, last.stop + 1)
        runs.append(next(run for run in map(longest_run, starts) if run.stop > last.stop))
    borders = [0, *((one.stop + other.start + 1) // 2 for one, other in pairwise(runs)), len(lengths)]
    return [Window(run, range(*steps)) for run, steps in zip(runs, pairwise(borders), strict=True)]
