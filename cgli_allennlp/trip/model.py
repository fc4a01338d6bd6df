"""CGLI for stories (Ma et al. 2022, section 4)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from torch import Tensor

from cgli_allennlp.io.errors import located
from cgli_allennlp.modules.encoders.windows import Window, windows_for
from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.pass_metric import ScorerMetric
from cgli_allennlp.plugin.transformer_model import TransformerModel
from cgli_allennlp.text.passage import Passage, SentenceError
from cgli_allennlp.trip.attributes import listed
from cgli_allennlp.trip.calibration import CalibrationFit
from cgli_allennlp.trip.configuration import configured_attributes
from cgli_allennlp.trip.formats.json_records import to_json
from cgli_allennlp.trip.grader import TripGrader
from cgli_allennlp.trip.network.decoding import StoryDecoder, StoryScores
from cgli_allennlp.trip.network.judges import NO_CONFLICT, Judgement, StoryJudge
from cgli_allennlp.trip.network.states import NEVER, StateHeads, state_tags
from cgli_allennlp.trip.types import Example, Story, StorySentenceError, Verdict

# What the encoder is asked about where a stretch of the story has no entity.
_ANY_ENTITY = "it"


class Reading(NamedTuple):
    judgement: Judgement
    # Shape: (entities, steps, heads, values)
    emissions: Tensor


@Model.register("cgli_story")
class CgliStory(TransformerModel):
    """Predicts a story's physical states, its plausibility, and the pair of sentences that conflict.

    # Parameters

    vocab : The toolkit gives this. The model adds nothing to it.
    transformer : The pretrained encoder and its tokenizer.
    encoder : The step encoder, which is the paper's by default.
    judge : Scores the story, and each pair of its sentences.
    decoder : Turns the scores into a conflict, its reason and the states.
    use_crf : If false, each sentence's states are trained and chosen alone.
    use_prior : Starts the transitions from counts, and forbids unseen ones. It needs `count_transitions`.
    state_hidden_layer : Puts a tanh layer before the state heads.
    state_weight : The weight of the states' loss.
    window_sentences : The most sentences that the encoder reads at once.
    share_state_layer : If false, each state head has a tanh layer of its own.
    head_dropout : The dropout before and after the state heads' tanh layer.
    loss_per_step : Averages the states' loss over the steps. If false, it is their sum.
    rare_value_weight : Weights a state's loss by its value's rarity, raised to this power. It needs no CRF.
    attributes : The attributes to track in place of TRIP's 20. Each is one of TRIP's names, or has a `name`,
        `values`, and optionally a `default` and the `clashes` of an effect with a precondition.
    """

    default_predictor = "trip"
    # The scale and bias that turn a story's implausibility into calibrated log-odds.
    calibration: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        transformer: Transformer,
        encoder: Lazy[StepEncoder] = Lazy(StepEncoder),  # noqa: B008  (the toolkit's way to give a default)
        judge: Lazy[StoryJudge] = Lazy(StoryJudge),  # noqa: B008
        decoder: Lazy[StoryDecoder] = Lazy(StoryDecoder),  # noqa: B008
        use_crf: bool = True,
        use_prior: bool = True,
        state_hidden_layer: bool = True,
        state_weight: float = 1.0,
        window_sentences: int = 12,
        share_state_layer: bool = True,
        head_dropout: float = 0.0,
        loss_per_step: bool = False,
        rare_value_weight: float = 0.0,
        attributes: list[Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, transformer, **kwargs)
        if rare_value_weight and use_crf:
            raise ConfigurationError("rare_value_weight weights single states. Set use_crf to false with it.")
        self.encoder = encoder.construct(transformer=transformer)
        self.encoder.needs_initial_state = False
        self.attributes = configured_attributes(attributes)
        self.states = StateHeads(
            self.attributes,
            self.encoder.state_dim,
            use_crf,
            state_hidden_layer,
            share_state_layer,
            head_dropout,
            rare_value_weight,
        )
        self.judge = judge.construct(size=self.encoder.state_dim)
        self.decoder = decoder.construct()
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        self._use_prior = use_prior
        self._state_weight = state_weight
        self._loss_per_step = loss_per_step
        self._window_sentences = window_sentences
        self._story_score, self._calibration_fit = (
            ScorerMetric(TripGrader(single_story=True)),
            CalibrationFit(),
        )

    def forward(
        self, example: list[Example], verdicts: list[list[Verdict]] | None = None, dataset: object = None
    ) -> dict[str, Any]:
        """Returns the "loss" if there are `verdicts`, and outside training each `example`'s "prediction"."""
        if self.training:
            self._check_training(example, verdicts)
        if verdicts is not None:
            self._check_attributes(example)
        # A plausible story comes with each of its variants, and is read once.
        windows: dict[Passage, list[Window]] = {}
        for one in example:
            for story in one.stories:
                if story.passage not in windows:
                    with located(one.label):
                        windows[story.passage] = self._windows(story.passage)
        readings = self._read(windows)
        output: dict[str, Any] = {}
        if verdicts is not None:
            losses = [self._loss(*labelled, readings) for labelled in zip(example, verdicts, strict=True)]
            output["loss"] = torch.stack(losses).mean()
        if not self.training:
            scores = {passage: self.scores(reading) for passage, reading in readings.items()}
            output["prediction"] = [self._decode(one, scores) for one in example]
            if verdicts is not None:
                self._measure(output["prediction"], example, scores)
        return output

    def predict_stories(self, stories: Sequence[Story]) -> list[Story]:
        """Returns the `stories` with their plausibility, conflict and states, each judged by itself."""
        windows = {}
        for index, story in enumerate(stories):
            try:
                windows[story.passage] = self._windows(story.passage)
            except SentenceError as error:
                raise StorySentenceError(index, len(story.sentences), error) from None
        readings = self._read(windows)
        scores = {passage: self.scores(reading) for passage, reading in readings.items()}
        return [self._decode(Example(None, (story,)), scores).stories[0] for story in stories]

    def _asked(self, passage: Passage) -> Passage:
        return self.encoder.as_read(replace(passage, entities=passage.entities or (_ANY_ENTITY,)))

    def _windows(self, passage: Passage) -> list[Window]:
        return windows_for(self._asked(passage), self.encoder, self._window_sentences)

    def _read(self, windows: Mapping[Passage, list[Window]]) -> dict[Passage, Reading]:
        parts = (window.cut(self._asked(passage)) for passage, own in windows.items() for window in own)
        encodings = self.encoder.encode(list(map(self._asked, parts)))
        return {passage: self._joined(passage, own, encodings) for passage, own in windows.items()}

    def _joined(self, passage: Passage, windows: list[Window], encodings: Iterator[StepEncoding]) -> Reading:
        """Takes the next encoding for each window."""
        steps, sentences, is_read = [], [], []
        for window in windows:
            encoding, rows = next(encodings), list(window.entities)
            # Shape: (the window's entities, its steps, size)
            states = encoding.states[:, -len(window.sentences) :][:, window.local(window.steps)]
            whole = (
                states.mean(0)
                if encoding.sentences is None
                else encoding.sentences[window.local(window.steps)]
            )
            sentences.append(whole)
            # What a window does not name gets the average of the rest there, and no state.
            steps.append(states.mean(0).repeat(max(len(passage.entities), 1), 1, 1))
            steps[-1][rows] = states[: len(rows)].to(steps[-1].dtype)
            is_read.append(torch.zeros_like(steps[-1][..., 0], dtype=torch.bool))
            is_read[-1][rows] = True
        joined = torch.cat(steps, dim=1)
        emissions = self.states(joined)
        emissions[..., 1:].masked_fill_(~torch.cat(is_read, dim=1)[..., None, None], NEVER)
        return Reading(self.judge(joined, torch.cat(sentences)), emissions[: len(passage.entities)])

    @torch.no_grad()
    def scores(self, reading: Reading) -> StoryScores:
        """Turns one story's `reading` into the scores that the decoder takes."""
        conflicts, implausibility, sentence_count = reading.judgement
        log_odds = float(implausibility.mean()) if sentence_count > 1 else NO_CONFLICT
        values, probabilities = self.states.decode(reading.emissions)
        scores = StoryScores(conflicts.mean(0).cpu(), log_odds, values, probabilities, self.attributes)
        return self.decoder.rescored(scores)

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return {"prediction": list(map(to_json, output_dict["prediction"]))}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if self.training:
            return {}
        return self._story_score.get_metric(reset) | self._calibration_fit.get_metric(reset)

    def crfs_awaiting_prior(self) -> dict[str, Any]:
        crfs = self.states.bank.crfs.items() if self.states.bank and self._use_prior else ()
        return {name: crf for name, crf in crfs if not crf.has_prior}

    def tag_sequences(self, instance: Instance) -> dict[str, list[list[int]]]:
        """Returns the sequences of states in a labelled `instance`, from which the priors are counted."""
        self._check_attributes([instance["example"].metadata])
        stories = [story for story in instance["example"].metadata.stories if story.has_states]
        # Each has shape (heads, entities, steps).
        tags = [state_tags(story.entities).permute(2, 0, 1).tolist() for story in stories]
        return {
            name: [row for story in tags for row in story[head]]
            for head, name in enumerate(self.states.names)
        }

    def _check_attributes(self, examples: list[Example]) -> None:
        for example in examples:
            if example.attributes != self.attributes:
                raise ConfigurationError(
                    f"The model's attributes ({listed(self.attributes)}) differ from the reader's "
                    f"({listed(example.attributes)}). Give the same `attributes` to model, "
                    "dataset_reader and validation_dataset_reader."
                )

    def _check_training(self, examples: list[Example], verdicts: object) -> None:
        self.require_priors()
        if verdicts is None:
            raise ConfigurationError(f"Training needs labels, but {examples[0].label} has none. Add them.")
        if any(example.split == "test" for example in examples):
            raise ConfigurationError('This would train on the test split. End train_data_path with "#train".')

    def _loss(self, example: Example, verdicts: list[Verdict], readings: dict[Passage, Reading]) -> Tensor:
        """The plausibility and conflict losses, plus the mean attribute loss (CGLI, eq. 19)."""
        own = [readings[story.passage] for story in example.stories]
        if verdicts:
            loss = self.judge.loss([reading.judgement for reading in own], verdicts)
        else:
            # Distributed training refuses weights that the loss does not reach.
            loss = 0 * (own[0].judgement.conflicts.sum() + own[0].judgement.implausibility.sum())
        for story, reading in zip(example.stories, own, strict=True):
            if story.has_states:
                tags = state_tags(story.entities).to(reading.emissions.device)
                weight = self._state_weight / (tags.size(1) if self._loss_per_step else 1)
                loss = loss + weight * self.states.loss(reading.emissions, tags) / len(own)
            else:
                loss = loss + 0 * reading.emissions.sum()
        return loss

    def _decode(self, example: Example, scores: dict[Passage, StoryScores]) -> Example:
        own = [scores[story.passage] for story in example.stories]
        scale, bias = self.calibration.tolist()
        plausibility = torch.tensor([-scale * one.implausibility - bias for one in own]).sigmoid().tolist()
        if len(own) == 1:
            accused = 0 if plausibility[0] < 0.5 else None
        else:
            # The text breaks a tie, so that the order of the stories never does.
            accused = max(
                (0, 1), key=lambda index: (own[index].implausibility, example.stories[index].sentences)
            )
        stories = tuple(
            replace(
                self.decoder.decode(story, own[index], index == accused), plausibility=plausibility[index]
            )
            for index, story in enumerate(example.stories)
        )
        if len(own) == 1 or accused is None:
            return Example(example.id, stories, attributes=self.attributes)
        return Example(
            example.id, stories, 1 - accused, stories[accused].conflict, attributes=self.attributes
        )

    def _measure(
        self, predictions: list[Example], gold: list[Example], scores: dict[Passage, StoryScores]
    ) -> None:
        self._story_score(predictions, gold)
        for example in gold:
            if example.is_labelled_pair:
                self._calibration_fit(
                    [scores[story.passage].implausibility for story in example.stories],
                    [not verdict.is_plausible for verdict in example.verdicts],
                )
