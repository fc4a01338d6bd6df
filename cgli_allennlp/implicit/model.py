"""Generate references for a gap, and re-rank them (Anthonio and Roth 2021, section 5)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import unique_everseen
from torch import Tensor

from cgli_allennlp.implicit.formats.json_records import to_json
from cgli_allennlp.implicit.generators import CandidateGenerator
from cgli_allennlp.implicit.language_model import LanguageModel
from cgli_allennlp.implicit.masked_model import MaskedModel
from cgli_allennlp.implicit.metrics import GapScore
from cgli_allennlp.implicit.readings import rival_readings
from cgli_allennlp.implicit.rerankers import Reranker
from cgli_allennlp.implicit.types import Candidate, Cloze, Gap, words_of
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.io.errors import located
from cgli_allennlp.plugin.transformer_model import TransformerModel
from cgli_allennlp.text.syntax import Parsed


@Model.register("implicit_reference_lm")
class ImplicitReferenceModel(TransformerModel):
    """Proposes references for a gap, and ranks them.

    # Parameters

    transformer : A causal language model. The baselines need none.
    masked_transformer : A masked language model, for the re-ranker `combination`.
    generator : Proposes the references.
    reranker : Scores them again, with the text after the gap too.
    fine_tune : What the language model learns from: the "paragraph", the "sentence" from the gap on, or None.
    reading_threshold : The least plausibility of each of two rival readings.
    use_title : If false, no part of the model sees a gap's title.
    """

    default_predictor = "implicit_references"
    pretrained_keys = ("transformer", "masked_transformer")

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
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, transformer, **kwargs)
        if fine_tune not in ("paragraph", "sentence", None):
            raise ConfigurationError('fine_tune is "paragraph", "sentence" or null.')
        self.language_model = transformer
        self.masked_model = masked_transformer
        self.add_pretrained("masked_transformer", self.masked_model)
        self.generator, self.reranker = generator.construct(), reranker.construct()
        if transformer and fine_tune and list(self.reranker.parameters()):
            raise ConfigurationError(
                "This re-ranker is fitted to a fixed language model. Set fine_tune to null."
            )
        if transformer and not fine_tune:
            transformer.requires_grad_(False)
        self._fine_tune = fine_tune if transformer else None
        self.reading_threshold = reading_threshold
        self._use_title = use_title
        self._score = GapScore()
        # The toolkit finds a model's device from its parameters, and needs a loss to depend on one.
        self.anchor = torch.nn.Parameter(torch.zeros(()))
        self._proposals: dict[Cloze, dict[str, float]] = {}

    def forward(self, gap: list[Gap], is_labelled: list[bool] | None = None) -> dict[str, Any]:
        if self.training and not is_labelled:
            raise ConfigurationError(f'Training needs labels, but {gap[0].label} has none. Add "reference".')
        losses, predictions = [0 * self.anchor], []
        for one in gap:
            with located(one.label):
                view = self.view(one.text)
                if is_labelled:
                    losses.append(self._loss(one, view))
                if not self.training:
                    predictions.append(self._resolve(one, view, bool(is_labelled)))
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
        seen = cloze if self._use_title else replace(cloze, title="")
        return GapView(seen, self.language_model, self.masked_model, parses)

    @torch.no_grad()
    def rank(
        self, view: GapView, given: list[str], proposals: dict[str, float] | None = None
    ) -> list[Candidate]:
        """Best first. Given candidates all come back, and generated ones once each, whatever their case."""
        if proposals is None:
            proposals = self.generator(view) if not given or self.reranker.needs_proposals else {}
        ranked = sorted(self.reranker(view, proposals, given), key=lambda candidate: -candidate.score)
        return (
            ranked if given else list(unique_everseen(ranked, key=lambda candidate: words_of(candidate.text)))
        )

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return {"prediction": list(map(to_json, output_dict["prediction"]))}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._score.get_metric(reset)

    def _resolve(self, gap: Gap, view: GapView, is_labelled: bool) -> Gap:
        proposals = self._proposals.get(view.cloze) if is_labelled else None
        ranked = self.rank(view, [candidate.text for candidate in gap.candidates], proposals)
        return Gap(gap.id, gap.text, tuple(ranked), readings=rival_readings(ranked, self.reading_threshold))

    def _loss(self, gap: Gap, view: GapView) -> Tensor:
        if self._fine_tune:
            return self._language_loss(gap, view)
        if not list(self.reranker.parameters()):
            return 0 * self.anchor
        # The language model is fixed, so what it proposes in the first epoch holds for the rest.
        if view.cloze not in self._proposals:
            with torch.no_grad():
                view.language_model.eval()
                self._proposals[view.cloze] = self.generator(view)
        return self.reranker.loss(gap, view, self._proposals[view.cloze])

    def _language_loss(self, gap: Gap, view: GapView) -> Tensor:
        """The mean loss per piece of the text, filled with each right answer in turn."""
        model, reader = view.language_model, view.continuations
        rest = model.rest_path(view.cloze.right)
        pieces = reader.log_probabilities([model.reference_path(text) + rest for text in gap.answers])
        before, count = 0 * self.anchor, 0
        if self._fine_tune == "paragraph":
            before, count = reader.prefix_log_probability(), len(reader.prefix) - 1
        losses = [-(before + each.sum()) / (count + len(each)) for each in pieces]
        # With no right answer the text still teaches, and the loss must reach every weight.
        return torch.stack(losses).mean() if losses else -reader.prefix_log_probability() / len(reader.prefix)
