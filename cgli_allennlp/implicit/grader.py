"""Scores any system's references, gap by gap."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cgli_allennlp.implicit.formats import gaps_in, json_records, read_gaps
from cgli_allennlp.implicit.scoring import RANKS, recall_scores, reference_rank
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import is_json, parse_objects
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.io.text_files import read_text
from cgli_allennlp.plugin.grader import Grader, Pair, Statistic, Tally, answers_in, commonest, ratio
from cgli_allennlp.text.gaps import Candidate


class RecallGrader(Grader):
    """Gives the share of gaps whose reference is among the first 1, 10 and 100 candidates."""

    kind = "gap"
    headline = tuple(f"recall_at_{k}" for k in RANKS)
    main = "recall_at_1"
    baseline = "always proposes the gold's commonest reference, and nothing else"

    def read_gold(self, path: Path) -> list[Gap]:
        return read_gaps(path)

    def checked_gold(self, items: list[Gap]) -> list[Gap]:
        # This refuses a gap with no reference.
        recall_scores([(gap, gap) for gap in items])
        return items

    def read_answers(self, path: Path, gold: Mapping[str, Gap], faults: Faults) -> list[Gap]:
        return read_gaps(path) if split_selection(path)[1] else gaps_or_faults(path, read_text(path), faults)

    def paired(self, predictions: Sequence[Gap], gold: Sequence[Gap]) -> list[Pair]:
        return [pair for pair in zip(predictions, gold, strict=True) if pair[1].reference]

    def own_scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        return recall_scores(list(map(_filled, pairs)))

    def trivial_answers(self, gold: Sequence[Gap]) -> list[Gap]:
        candidate = Candidate(commonest(str(gap.reference).casefold() for gap in gold))
        return [Gap(gap.id, None, (candidate,)) for gap in gold]

    def item_scores(self, pair: Pair) -> dict[str, float]:
        return self.own_scores([pair]) | {"rank": reference_rank(*_filled(pair))}

    def tallies(self, pairs: Sequence[Pair]) -> list[Tally]:
        return [{"gaps": 1, **self.own_scores([pair])} for pair in pairs]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        return {name: ratio(tallies, name, "gaps") for name in self.headline}


def gaps_or_faults(path: Path, text: str, faults: Faults) -> list[Gap]:
    """Returns the gaps in the `text` of the file at `path`, and adds each faulty JSON record to `faults`."""
    if not is_json(text):
        return gaps_in(path, text)
    records = parse_objects(path, text, faults.add)
    return answers_in(path, records, lambda record, _: json_records.from_json(record), {}, faults)


def _filled(pair: Pair) -> tuple[Gap, Gap]:
    answer, gold = pair
    return answer or Gap(gold.id, None), gold
