"""CGLI (Ma et al. 2022): a CRF over each entity's actions, and a span for each of its locations."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from torch import Tensor

from cgli_allennlp.io.errors import located
from cgli_allennlp.modules.crf.prior_crf import PriorCrf
from cgli_allennlp.modules.encoders.windows import Window, windows_for
from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.pass_metric import ScorerMetric
from cgli_allennlp.plugin.transformer_model import TransformerModel
from cgli_allennlp.propara.alignment import Occurrences, in_reading_order
from cgli_allennlp.propara.formats.json_records import to_json
from cgli_allennlp.propara.grader import ProParaGrader
from cgli_allennlp.propara.network.decoding import decode_grids
from cgli_allennlp.propara.network.reading import Reading, padded_emissions
from cgli_allennlp.propara.network.span_head import NO_SPAN, SpanScores
from cgli_allennlp.propara.tags import Tag, tags_of
from cgli_allennlp.propara.types import ABSENT, Action, Entity, Paragraph
from cgli_allennlp.text.passage import Passage

# The emission of a change in a window that does not name the entity.
_UNNAMED_CHANGE = -10.0


@Model.register("cgli")
class Cgli(TransformerModel):
    """Predicts whether each entity of a paragraph exists, and where it is, after each sentence.

    # Parameters

    vocab : The toolkit gives this. The model adds nothing to it.
    transformer : The pretrained encoder and its tokenizer.
    encoder : The step encoder, which is the paper's by default.
    use_crf : If false, each step's action is trained and chosen alone.
    use_prior : Starts the transitions from counts, and forbids unseen ones. It needs `count_transitions`.
    pretrained_span_head : Takes a question-answering checkpoint's span head, where its width fits.
    all_occurrences : Sums a location's probability over its occurrences. If false, one is the target.
    span_target : Which occurrence that is: the "nearest" to the step, or the "first" in the paragraph.
    skip_unaligned : Leaves out of the loss a location that is not in sight. If false, it is "no span".
    locate_absent : Trains "no span" for the states in which an entity does not exist.
    location_weight : Decodes actions and locations together, with this weight on the locations.
    window_sentences : The most sentences that the encoder reads at once.
    loss_per_step : Averages the actions' loss over the steps. If false, it is their sum.
    span_loss_weight : The weight of the sum of the start's loss and the end's.
    head_dropout : The dropout before and after the action head's tanh layer.
    """

    default_predictor = "propara"

    def __init__(
        self,
        vocab: Vocabulary,
        transformer: Transformer,
        encoder: Lazy[StepEncoder] = Lazy(StepEncoder),  # noqa: B008  (the toolkit's way to give a default)
        use_crf: bool = True,
        use_prior: bool = True,
        pretrained_span_head: bool = True,
        all_occurrences: bool = False,
        locate_absent: bool = True,
        location_weight: float | None = None,
        window_sentences: int = 12,
        span_target: str = "nearest",
        skip_unaligned: bool = True,
        loss_per_step: bool = False,
        span_loss_weight: float = 1.0,
        head_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, transformer, **kwargs)
        if span_target not in ("nearest", "first"):
            raise ConfigurationError('span_target is "nearest" or "first".')
        self.encoder = encoder.construct(transformer=transformer)
        size = self.encoder.state_dim
        self.action_head = torch.nn.Sequential(
            torch.nn.Linear(2 * size, size), torch.nn.Tanh(), torch.nn.Linear(size, len(Tag))
        )
        # Apart from the head, whose weights are saved under their places in it.
        self.head_dropout = torch.nn.Dropout(head_dropout)
        self.span_head = torch.nn.Linear(self.encoder.piece_dim, 2)
        self.span_transform = torch.nn.Sequential()
        if (
            pretrained_span_head
            and transformer.span_head
            and self.encoder.piece_dim == transformer.hidden_size
        ):
            self.span_transform, self.span_head = deepcopy(transformer.span_head)
        self.crf = PriorCrf(len(Tag), _sensible_transitions()) if use_crf else None
        self._use_prior = use_prior
        self._all_occurrences = all_occurrences
        self._span_target = span_target
        self._skip_unaligned = skip_unaligned
        self._loss_per_step = loss_per_step
        self._span_loss_weight = span_loss_weight
        self._locate_absent = locate_absent
        self._location_weight = location_weight
        self._window_sentences = window_sentences
        self._document_score = ScorerMetric(ProParaGrader())
        self._impossible_sequences = 0

    def forward(
        self,
        paragraph: list[Paragraph],
        tags: Tensor | None = None,
        locations: list[list[list[Occurrences]]] | None = None,
        focus: list[int] | None = None,
        dataset: object = None,
    ) -> dict[str, Any]:
        """Predicts each `paragraph`'s grid, and gives the loss of its `tags` and `locations` if it has them.

        With `focus`, the loss is that of one entity in each paragraph, which still sees the others.
        `dataset` comes from the toolkit's interleaving reader, and is not used.
        """
        if self.training:
            self.require_priors()
        windows = []
        for one in paragraph:
            with located(one.label):
                windows.append(self._windows(one.passage))
        targets = locations and list(map(self._targets, paragraph, locations))
        if focus and targets:
            targets = [
                [row if index == kept else [()] * len(row) for index, row in enumerate(rows)]
                for rows, kept in zip(targets, focus, strict=True)
            ]
        readings = self._read([one.passage for one in paragraph], windows, targets)
        output: dict[str, Any] = {}
        if tags is not None and focus:
            alone = [
                replace(one, emissions=[one.emissions[kept]])
                for one, kept in zip(readings, focus, strict=True)
            ]
            output["loss"] = self._loss(alone, tags[range(len(tags)), focus].unsqueeze(1))
        elif tags is not None:
            output["loss"] = self._loss(readings, tags)
        if not self.training:
            output["prediction"] = self.decode(paragraph, readings)
            if tags is not None and not focus:
                self._document_score(output["prediction"], paragraph)
        return output

    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        """Returns the scores of the actions and locations in `passages`, which `decode` turns into grids."""
        return self._read(passages, list(map(self._windows, passages)), None)

    def decode(self, paragraphs: list[Paragraph], readings: list[Reading]) -> list[Paragraph]:
        """Returns the `paragraphs` with the grids that their `readings` make likeliest."""
        return decode_grids(paragraphs, readings, self.crf, self._location_weight)

    def action_scores(self, step_states: Tensor) -> Tensor:
        """Scores each action from the entity's `step_states` before and after it (CGLI, eq. 6-7)."""
        # Shape: (entities, steps, 2 * hidden)
        transitions = torch.cat([step_states[:, :-1], step_states[:, 1:]], dim=-1)
        hidden, tanh, output = self.action_head
        # Shape: (entities, steps, tags)
        return output(self.head_dropout(tanh(hidden(self.head_dropout(transitions))))).float()

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return {"prediction": [to_json(paragraph) for paragraph in output_dict["prediction"]]}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if self.training:
            return {}
        metrics = self._document_score.get_metric(reset) | {
            "impossible_sequences": self._impossible_sequences
        }
        if reset:
            self._impossible_sequences = 0
        return metrics

    def crfs(self) -> dict[str, PriorCrf]:
        return {"actions": self.crf} if self.crf else {}

    def crfs_awaiting_prior(self) -> dict[str, PriorCrf]:
        return self.crfs() if self.crf and self._use_prior and not self.crf.has_prior else {}

    def tag_sequences(self, instance: Instance) -> dict[str, list[list[int]]]:
        """Returns the sequences of actions in a labelled `instance`, from which the prior is counted."""
        if "tags" not in instance:
            label = instance["paragraph"].metadata.label
            raise ConfigurationError(f'Training needs labels, but {label} has no "states". Add them.')
        return {"actions": instance["tags"].tensor.tolist()}

    def _windows(self, passage: Passage) -> list[Window]:
        if not passage.entities:
            return []
        return windows_for(self.encoder.as_read(passage), self.encoder, self._window_sentences)

    def _read(
        self,
        passages: Sequence[Passage],
        windows: list[list[Window]],
        targets: list[list[list[Occurrences]]] | None,
    ) -> list[Reading]:
        passages = list(map(self.encoder.as_read, passages))
        encodings = self.encoder.encode(
            [
                one.cut(passage)
                for passage, own in zip(passages, windows, strict=True)
                for one in own
                if one.entities
            ]
        )
        return [
            self._joined(passage, own, encodings, targets[index] if targets else None) if own else Reading()
            for index, (passage, own) in enumerate(zip(passages, windows, strict=True))
        ]

    def _joined(
        self,
        passage: Passage,
        windows: list[Window],
        encodings: Iterator[StepEncoding],
        locations: list[list[Occurrences]] | None,
    ) -> Reading:
        """Takes the next encoding for each window that has an entity."""
        reading, emissions = Reading(answers=[[] for _ in passage.entities]), []
        for window in windows:
            # Shape: (entities, steps, tags). What a window does not name stays as it is.
            scores = self._unchanged_scores().repeat(len(passage.entities), len(window.steps), 1)
            answers = {}
            if window.entities:
                scores[list(window.entities)], span_scores = self._score_window(next(encodings), window)
                if locations:
                    targets = [
                        locations[index][window.states.start : window.states.stop]
                        for index in window.entities
                    ]
                    loss = span_scores.loss(targets, self._all_occurrences)
                    reading.location_loss += loss / len(passage.sentences)
                if not self.training:
                    answers = dict(zip(window.entities, span_scores.answers(passage), strict=True))
            emissions.append(scores)
            for index, so_far in enumerate(reading.answers):
                so_far += answers.get(index, [[NO_SPAN]] * len(window.states))
        reading.emissions = list(torch.cat(emissions, dim=1))
        return reading

    def _targets(self, gold: Paragraph, locations: list[list[Occurrences]]) -> list[list[Occurrences]]:
        def target(state: str, found: Occurrences) -> Occurrences:
            if state == ABSENT and not self._locate_absent:
                return ()
            ordered = in_reading_order(found) if self._span_target == "first" else found
            return ordered if self._skip_unaligned else (*ordered, None)

        return [
            [target(state, found) for state, found in zip(entity.states, row, strict=True)]
            for entity, row in zip(gold.entities, locations, strict=True)
        ]

    def _unchanged_scores(self) -> Tensor:
        """Emissions under which an entity keeps its state, and gains nothing by which state that is."""
        is_change = self.span_head.bias.new_tensor(
            [tag.action != Action.NONE for tag in Tag], dtype=torch.bool
        )
        repeats = self.crf.transitions.diagonal().detach() if self.crf else 0.0
        return torch.where(is_change, _UNNAMED_CHANGE, -repeats).float()

    def _score_window(self, encoding: StepEncoding, window: Window) -> tuple[Tensor, SpanScores]:
        states = window.local(window.states)
        pieces = [window.in_passage(span) for span in encoding.spans]
        # Shape: (entities, states, 1 + pieces, 2)
        logits = self.span_head(self.span_transform(encoding.pieces))[:, states]
        action_scores = self.action_scores(encoding.states)[:, window.local(window.steps)]
        return action_scores, SpanScores.from_logits(logits, encoding.visible[states], pieces)

    def _loss(self, readings: list[Reading], tags: Tensor) -> Tensor:
        """The mean over entities of the location loss plus the action loss (CGLI, eq. 9-11)."""
        if not any(reading.emissions for reading in readings):
            return self.span_head.bias.sum() * 0
        emissions, mask = padded_emissions(readings)
        # Shape: (entities, steps)
        gold = torch.cat([rows[: len(one.emissions)] for rows, one in zip(tags, readings, strict=True)])
        gold = gold[:, : mask.size(1)]
        if self.crf is None:
            action_loss = (
                torch.nn.functional.cross_entropy(emissions.mT, gold, reduction="none") * mask
            ).sum()
        else:
            action_loss = -self.crf(emissions, gold, mask)
            if not self.training:
                self._impossible_sequences += int((~self.crf.is_possible(gold, mask)).sum())
        if self._loss_per_step:
            action_loss = action_loss * len(gold) / mask.sum()
        location_loss = sum(reading.location_loss for reading in readings)
        return (action_loss + self._span_loss_weight * location_loss) / len(gold)


def _sensible_transitions() -> set[tuple[int | None, int | None]]:
    """Returns every transition that some grid has. Four states are enough to show them all."""
    rows = (Entity.from_states("", states) for states in product((ABSENT, "here", "there"), repeat=4))
    return {pair for row in rows for pair in pairwise([None, *tags_of(row), None])}
