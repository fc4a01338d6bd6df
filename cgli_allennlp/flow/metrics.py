"""The flow scores and the calibration's fit, as training metrics."""

from cgli_allennlp.flow.calibration import Claim, calibration_error, fits, outcomes
from cgli_allennlp.flow.scoring import score_pairs
from cgli_allennlp.flow.types import Flow, Genre
from cgli_allennlp.plugin.pass_metric import PassMetric

# A metric that the data has no answers for still needs a value, for a config to choose epochs by.
_NAMES = ("steps_exact", "place_accuracy", "gap_f1", "filler_accuracy", "filler_errors")


class FlowScore(PassMetric):
    """Takes each prediction before and after calibration. Texts with and without a list are scored apart."""

    def score(self, items: list[tuple[tuple[Flow, Flow], Flow]]) -> dict[str, float]:
        listed = [(predicted, gold) for (_, predicted), gold in items if gold.instructions.supplies]
        unlisted = [(predicted, gold) for (_, predicted), gold in items if not gold.instructions.supplies]
        scores = dict.fromkeys(_NAMES, 0.0) | score_pairs(listed or unlisted)
        if listed:
            scores |= {f"no_list_{name}": value for name, value in score_pairs(unlisted).items()}
        for genre in Genre:
            own = score_pairs(pair for pair in unlisted if pair[1].genre == genre)
            scores |= {f"{genre}_{name}": own[name] for name in ("link_f1", "gap_f1") if name in own}
        before, after = (
            [one for flows, gold in items for one in outcomes(flows[side], gold)] for side in (0, 1)
        )
        for claim in Claim:
            if judged := [one for one in after if one.claim == claim]:
                scores[f"{claim}_calibration_error"] = calibration_error(judged)
        return scores | fits(before)
