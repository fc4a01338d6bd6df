"""Scores any system's flow graphs, procedure by procedure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cgli_allennlp.flow.formats import json_records, read_flows
from cgli_allennlp.flow.scoring import RATIOS, answer_key, score_counts, tally, wrong_tally
from cgli_allennlp.flow.types import Flow, Instructions
from cgli_allennlp.io.errors import located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.json_lines import JsonObject, stream_objects
from cgli_allennlp.io.records import checked_id, given_id, id_key
from cgli_allennlp.io.selection import split_selection
from cgli_allennlp.plugin.grader import Grader, Pair, Statistic, Tally, answers_in, ratio


class FlowGrader(Grader):
    """Gives each flow score for which the gold has answers. Predictions with no ids are paired by order."""

    kind = "procedure"

    def read_gold(self, path: Path) -> list[Flow]:
        gold = read_flows(path)
        with located(path):
            for flow in gold:
                answer_key(flow)
        if any(flow.id is None for flow in gold) or len({id_key(flow.id) for flow in gold}) < len(gold):
            # Such a gold can only be paired by order.
            return [replace(flow, id=f"number {number}") for number, flow in enumerate(gold, 1)]
        return gold

    def read_answers(self, path: Path, gold: Mapping[str, Flow], faults: Faults) -> list[Flow]:
        if Path(split_selection(path)[0]).is_dir():
            return read_flows(path)
        records = list(stream_objects(path, faults.add))
        if len(records) == len(gold) and all(given_id(record) is None for _, record in records):
            records = [
                (number, record | {"id": key}) for (number, record), key in zip(records, gold, strict=True)
            ]
        return answers_in(path, records, _answer, gold, faults)

    def aligned(self, answer: Flow, gold: Flow) -> Flow:
        # This refuses an answer whose supplies or sentences are not the gold's.
        tally(answer, gold)
        return answer

    def scores(self, pairs: Sequence[Pair]) -> dict[str, float]:
        return score_counts(sum(self.tallies(pairs), Counter()))

    def tallies(self, pairs: Sequence[Pair]) -> list[Counter[str]]:
        return [tally(answer, gold) if answer else wrong_tally(gold) for answer, gold in pairs]

    def statistics(self, tallies: Sequence[Tally]) -> dict[str, Statistic]:
        return {name: ratio(tallies, *keys) for name, keys in RATIOS.items()}


def _answer(record: JsonObject, gold: Flow | None) -> Flow:
    """The sentences and the supplies' lines are the gold's, wherever the record leaves them out."""
    if not gold or "error" in record:
        checked_id(record)
    if not gold:
        return Flow(given_id(record), Instructions(()))
    lines = gold.instructions.supplies
    supplies = record.get("supplies", [] if "sentences" in record else list(lines))
    if isinstance(supplies, list) and len(supplies) == len(lines):
        supplies = [
            {"text": line} | supply if isinstance(supply, dict) else supply
            for supply, line in zip(supplies, lines, strict=True)
        ]
    text = {"sentences": list(gold.instructions.sentences)}
    return json_records.from_json(text | record | {"supplies": supplies})
