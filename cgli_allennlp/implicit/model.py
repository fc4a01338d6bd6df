"""Generate references for a gap, and re-rank them (Anthonio and Roth 2021, section 5)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from more_itertools import constrained_batches, unique_everseen
from torch import Tensor

from cgli_allennlp.implicit.claire_grader import ClaireGrader
from cgli_allennlp.implicit.formats.json_records import to_json
from cgli_allennlp.implicit.generators import CandidateGenerator
from cgli_allennlp.implicit.grader import RecallGrader
from cgli_allennlp.implicit.network.candidate_encoder import CandidateEncoder
from cgli_allennlp.implicit.network.language_model import LanguageModel
from cgli_allennlp.implicit.network.masked_model import MaskedModel
from cgli_allennlp.implicit.readings import rival_readings
from cgli_allennlp.implicit.rerankers import Choice, Reranker
from cgli_allennlp.implicit.types import Cloze, Gap, words_of
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.plugin.pass_metric import ScorerMetric
from cgli_allennlp.plugin.transformer_model import TransformerModel
from cgli_allennlp.text.gaps import Candidate
from cgli_allennlp.text.syntax import Parsed

# What a gap's candidates add to its context's pieces, roughly, when gaps are put in batches.
_CANDIDATE_PIECES = 64

Result = TypeVar("Result")


@Model.register("implicit_reference_lm")
class ImplicitReferenceModel(TransformerModel):
    """Proposes references for a gap, and ranks them.

    # Parameters

    vocab : The toolkit gives this. The model adds nothing to it.
    transformer : A causal language model. The baselines need none.
    masked_transformer : A masked language model, for the re-ranker `combination`.
    generator : Proposes the references.
    reranker : Scores them again, with the text after the gap too.
    fine_tune : What the language model learns from: the "paragraph", the "sentence" from the gap on, or None.
    reading_threshold : The least plausibility of each of two rival readings.
    use_title : If false, no part of the model sees a gap's title.
    encoder : A DeBERTa-v3 encoder, for the re-rankers `scorer` and `combination`.
    scorer : How to read candidates with `encoder`.
    initializer : Sets the first weights, such as those of a scorer from an earlier run.
    """

    default_predictor = "implicit_references"
    pretrained_keys = ("transformer", "masked_transformer", "encoder")

    def __init__(
        self,
        vocab: Vocabulary,
        transformer: LanguageModel | None = None,
        masked_transformer: MaskedModel | None = None,
        generator: Lazy[CandidateGenerator] = Lazy(CandidateGenerator),  # noqa: B008
        reranker: Lazy[Reranker] = Lazy(Reranker),  # noqa: B008
        fine_tune: str | None = "paragraph",
        reading_threshold: float = 0.6,
        use_title: bool = True,
        encoder: Transformer | None = None,
        scorer: Lazy[CandidateEncoder] = Lazy(CandidateEncoder),  # noqa: B008
        initializer: InitializerApplicator | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, transformer, **kwargs)
        if fine_tune not in ("paragraph", "sentence", None):
            raise ConfigurationError('fine_tune is "paragraph", "sentence" or null.')
        self.language_model = transformer
        self.masked_model = masked_transformer
        self.add_pretrained("masked_transformer", self.masked_model)
        self.encoder = encoder
        # Before the scorer drops any layer, so that the archive describes the whole encoder.
        self.add_pretrained("encoder", encoder)
        self.scorer = scorer.construct(transformer=encoder) if encoder else None
        self.generator, self.reranker = generator.construct(), reranker.construct(has_scorer=bool(encoder))
        if encoder and self.scorer and not self.reranker.trains_scorer:
            encoder.requires_grad_(False)
            self.scorer.requires_grad_(False)
        self._fits_reranker = self.reranker.trains_scorer or bool(list(self.reranker.parameters()))
        if transformer and fine_tune and self._fits_reranker:
            raise ConfigurationError(
                "This re-ranker is fitted to a fixed language model. Set fine_tune to null."
            )
        if transformer and not fine_tune:
            transformer.requires_grad_(False)
        self._fine_tune = fine_tune if transformer else None
        self.reading_threshold = reading_threshold
        self._use_title = use_title
        self._score = ScorerMetric(RecallGrader(), ClaireGrader())
        # The toolkit finds a model's device from its parameters, and needs a loss to depend on one.
        learns = any(weight.requires_grad for weight in self.parameters())
        self.anchor = torch.nn.Parameter(torch.zeros(()), requires_grad=not learns)
        self._proposals: dict[Cloze, dict[str, float]] = {}
        if initializer:
            initializer(self)

    def train(self, mode: bool = True) -> "ImplicitReferenceModel":
        """Sets the mode, but gives no dropout to a pretrained network that is fixed."""
        super().train(mode)
        for part in self.pretrained_parts.values():
            if not any(weight.requires_grad for weight in part.parameters()):
                part.eval()
        return self

    def forward(
        self, gap: list[Gap], is_labelled: list[bool] | None = None, dataset: object = None
    ) -> dict[str, Any]:
        """Returns the "loss" if the batch `is_labelled`, and outside training each `gap`'s "prediction"."""
        if self.training and not is_labelled:
            raise ConfigurationError(f'Training needs labels, but {gap[0].label} has none. Add "reference".')
        losses = [0 * self.anchor]
        resolved: dict[int, Gap] = {}
        for batch in self.batches([one.text for one in gap]):
            loss, results = _naming_bad_gap(
                lambda gaps: self._run(gaps, bool(is_labelled)), [gap[index] for index in batch]
            )
            losses.append(loss)
            resolved.update(zip(batch, results, strict=False))
        predictions = [resolved[index] for index in sorted(resolved)]
        output: dict[str, Any] = {"loss": torch.stack(losses).sum() / len(gap)} if is_labelled else {}
        if not self.training:
            if is_labelled:
                self._score(predictions, gap)
            output["prediction"] = [
                replace(one, candidates=one.candidates if given.candidates else one.candidates[: given.top_k])
                for one, given in zip(predictions, gap, strict=True)
            ]
        return output

    def view(self, cloze: Cloze, parses: Iterable[Parsed] = ()) -> GapView:
        """Returns what generators and re-rankers see of `cloze`, reusing any `parses` of its sentences."""
        seen = cloze if self._use_title else replace(cloze, title="")
        return GapView(seen, self.language_model, self.masked_model, parses, self.scorer)

    def batches(self, clozes: Sequence[Cloze]) -> list[list[int]]:
        """Groups `clozes` by length. What the language model has read of a group is in memory at once."""
        if (model := self.language_model) is None:
            return [list(range(len(clozes)))] if clozes else []
        lengths = [model.prefix_length(self.view(cloze).cloze) + _CANDIDATE_PIECES for cloze in clozes]
        shortest_first = sorted(range(len(clozes)), key=lengths.__getitem__)
        groups = constrained_batches(
            shortest_first, model.batch_pieces, get_len=lengths.__getitem__, strict=False
        )
        return list(map(list, groups))

    @torch.no_grad()
    def choices(self, views: Sequence[GapView], given: Sequence[Sequence[str]]) -> list[Choice]:
        """Adds the generator's proposals to each of `views` that has no `given` candidates, or needs both."""
        wanted = [
            view for view, own in zip(views, given, strict=True) if not own or self.reranker.needs_proposals
        ]
        new = [view for view in wanted if view.cloze not in self._proposals]
        found = dict(zip(new, self.generator.propose(new) if new else [], strict=True))
        found |= {view: self._proposals[view.cloze] for view in wanted if view not in found}
        return [Choice(view, found.get(view, {}), own) for view, own in zip(views, given, strict=True)]

    @torch.no_grad()
    def rank_all(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        """Ranks each of the `choices`, best first. Only generated candidates lose their duplicates."""
        rankings = []
        for choice, scored in zip(choices, self.reranker.rerank(choices) if choices else [], strict=True):
            ranked = sorted(scored, key=lambda candidate: -(candidate.score or 0))
            rankings.append(
                ranked if choice.given else list(unique_everseen(ranked, lambda one: words_of(one.text)))
            )
        return rankings

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return {"prediction": list(map(to_json, output_dict["prediction"]))}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._score.get_metric(reset)

    def _run(self, gaps: Sequence[Gap], is_labelled: bool) -> tuple[Tensor, list[Gap]]:
        """Returns a batch's summed loss, and unless this is training, its predictions."""
        views = [self.view(gap.text) for gap in gaps]
        given = [[candidate.text for candidate in gap.candidates] for gap in gaps]
        loss = 0 * self.anchor
        if is_labelled and self._fine_tune:
            loss = self._language_loss(gaps, views)
        elif is_labelled and self._fits_reranker:
            choices = self.choices(
                views, [() if gap.reference else own for gap, own in zip(gaps, given, strict=True)]
            )
            # The language model is fixed, so what it proposes in the first epoch holds for the rest.
            self._proposals.update((one.view.cloze, dict(one.proposals)) for one in choices if one.proposals)
            loss = self.reranker.total_loss(gaps, choices)
        if self.training:
            return loss, []
        return loss, [
            Gap(gap.id, gap.text, tuple(ranked), readings=rival_readings(ranked, self.reading_threshold))
            for gap, ranked in zip(gaps, self.rank_all(self.choices(views, given)), strict=True)
        ]

    def _language_loss(self, gaps: Sequence[Gap], views: Sequence[GapView]) -> Tensor:
        """Sums each gap's mean loss per piece of its text, filled with each right answer in turn."""
        model, texts = views[0].language_model, [view.continuations for view in views]
        paths = [
            [model.reference_path(answer) + model.rest_path(gap.text.right) for answer in gap.answers]
            for gap in gaps
        ]
        afters = model.reader.log_probabilities(list(zip(texts, paths, strict=True))).sum(1)
        whole = [
            text for text, own in zip(texts, paths, strict=True) if self._fine_tune == "paragraph" or not own
        ]
        befores = dict(zip(whole, model.reader.prefix_log_probabilities(whole), strict=True))
        losses = []
        for text, own, after in zip(texts, paths, afters.split(list(map(len, paths))), strict=True):
            if own:
                before, count = (befores[text], len(text.prefix) - 1) if text in befores else (0, 0)
                losses.append(
                    -((before + after) / after.new_tensor([count + len(path) for path in own])).mean()
                )
            else:
                # With no right answer the text still teaches, and the loss must reach every weight.
                losses.append(-befores[text] / len(text.prefix))
        return torch.stack(losses).sum()


def _naming_bad_gap(work: Callable[[Sequence[Gap]], Result], gaps: Sequence[Gap]) -> Result:
    """If the batch fails, this tries each gap alone, so that the message can name the one at fault."""
    try:
        return work(gaps)
    except InputError:
        for gap in gaps:
            with located(gap.label):
                work([gap])
        raise
