"""The flow scores and the calibration's fit, as training metrics."""

from cgli_allennlp.flow.calibration import CONFIDENCES, calibration_error, fitted, outcomes
from cgli_allennlp.flow.scoring import score_pairs
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.plugin.pass_metric import PassMetric

# A metric that the data has no answers for still needs a value, for a config to choose epochs by.
_NAMES = ("steps_exact", "place_accuracy", "gap_f1", "filler_accuracy")
_LINKED_NAMES = ("link_f1", "far_link_f1", "gap_f1")


class FlowScore(PassMetric):
    """Takes each prediction before and after calibration. Texts with and without a list are scored apart."""

    def score(self, items: list[tuple[tuple[Flow, Flow], Flow]]) -> dict[str, float]:
        listed = [(predicted, gold) for (_, predicted), gold in items if gold.instructions.supplies]
        unlisted = [(predicted, gold) for (_, predicted), gold in items if not gold.instructions.supplies]
        scores = dict.fromkeys(_NAMES, 0.0) | score_pairs(listed or unlisted)
        if listed:
            scores |= {f"no_list_{name}": value for name, value in score_pairs(unlisted).items()}
        for genre in Genre:
            own = score_pairs(
                (predicted, gold)
                for (_, predicted), gold in items
                if gold.genre == genre and gold.key and gold.key.links is not None
            )
            scores |= {f"{genre}_{name}": own[name] for name in _LINKED_NAMES if name in own}
        before, after = (
            [one for flows, gold in items for one in outcomes(flows[side], gold)] for side in (0, 1)
        )
        for name in CONFIDENCES:
            if is_right := [right for kind, _, right in before if kind == name]:
                raw, calibrated = (
                    [value for kind, value, _ in some if kind == name] for some in (before, after)
                )
                scores[f"{name}_scale"], scores[f"{name}_bias"] = fitted(raw, is_right)
                scores[f"{name}_error"] = calibration_error(calibrated, is_right)
        return scores
