"""Holds a file of answers to the official rules, and pairs them with the gold."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.records import id_key, index_by_id
from cgli_allennlp.plugin.grader import Grader, Pair

logger = logging.getLogger(__name__)

ANSWERED, MISSING, MALFORMED = "answered", "missing", "malformed"


@dataclass(frozen=True)
class Graded:
    """Holds one file's answers beside their gold, by id and in the gold's order."""

    pairs: dict[str, Pair]
    # For each item of the gold, scored or not.
    statuses: dict[str, str]
    # How many answers are to items that the gold lacks.
    extra: int

    @property
    def counts(self) -> dict[str, int]:
        """Returns how many items are scored, and how many answers are missing, malformed or extra."""
        found = Counter(self.statuses.values())
        return {
            "scored": len(self.pairs),
            MISSING: found[MISSING],
            MALFORMED: found[MALFORMED],
            "extra": self.extra,
        }


def grade_files(grader: Grader, paths: Sequence[Path], gold_path: Path) -> list[Graded]:
    """Grades each of the `paths` on the same items of the gold. One error lists the faults of them all."""
    grader.preview(paths[0])
    items = grader.read_gold(gold_path)
    with located(gold_path):
        gold = index_by_id(grader.checked_gold(items), grader.kind, "gold")
    faults = Faults()
    files = [_graded(grader, path, gold, faults) for path in paths]
    faults.check(_advice(grader))
    shared = [key for key in gold if all(key in file.pairs for file in files)]
    if not shared:
        names = " and ".join(map(str, paths))
        raise InputError(f"{names} against {gold_path}: they share no {grader.kind}. Check the files' ids.")
    if any(len(file.pairs) > len(shared) for file in files):
        logger.warning("The files are compared on the %d %ss that both have.", len(shared), grader.kind)
    return [replace(file, pairs={key: file.pairs[key] for key in shared}) for file in files]


def _graded(grader: Grader, path: Path, gold: Mapping[str, Any], refusals: Faults) -> Graded:
    rules, faults = grader.rules, Faults()
    given = grader.read_answers(path, gold, faults)
    answers = _aligned(grader, path, given, gold, faults)
    present = dict.fromkeys([*(id_key(one.id) for one in given if one.id is not None), *sorted(faults.keys)])
    expected = (
        gold.values() if rules.subset or rules.count_wrong else grader.expected(given, [*gold.values()])
    )
    statuses = {
        key: MALFORMED if key in faults.keys else ANSWERED if key in present else MISSING
        for key in (id_key(item.id) for item in expected)
    }
    missing = [key for key, status in statuses.items() if status == MISSING]
    extra = [key for key in present if key not in gold]
    is_eased = rules.subset or rules.count_wrong
    for fault in faults.found:
        if rules.count_wrong or (rules.subset and fault.key is not None and fault.key not in gold):
            logger.warning("%s", fault.message)
        else:
            refusals.add(fault.message)
    if missing and not is_eased:
        refusals.add(
            f"{path}: {_some(grader, missing, 'has', 'have')} no prediction (missing: {_all(missing)})."
        )
    if extra and not is_eased:
        refusals.add(f"{path}: {_some(grader, extra, 'is', 'are')} not in the gold (extra: {_all(extra)}).")
    kept = [key for key, status in statuses.items() if status != MISSING or not rules.subset]
    graded = Graded({key: (answers.get(key), gold[key]) for key in kept}, statuses, len(extra))
    if is_eased and not refusals.found:
        _tell_counts(grader, path, graded)
    return graded


def _aligned(
    grader: Grader, path: Path, given: Sequence[Any], gold: Mapping[str, Any], faults: Faults
) -> dict[str, Any]:
    answers, counts = {}, Counter(id_key(answer.id) for answer in given)
    for answer in given:
        key = id_key(answer.id)
        with faults.of(answer.id), located(path):
            if answer.id is None:
                raise InputError(f'a {grader.kind} has no id. Give every {grader.kind} an "id".')
            if counts[key] > 1:
                times = "twice" if counts[key] == 2 else f"{counts[key]} times"
                raise InputError(f'{grader.kind} "{key}" is in the predictions {times}. Keep one answer.')
            if key in gold:
                answers[key] = grader.aligned(answer, gold[key])
    return {key: answer for key, answer in answers.items() if grader.scores_parts or faults.spare(key)}


def _some(grader: Grader, keys: list[str], one: str, many: str) -> str:
    return f'{grader.kind} "{keys[0]}" {one}' if len(keys) == 1 else f"{len(keys)} {grader.kind}s {many}"


def _all(keys: list[str]) -> str:
    return ", ".join(f'"{key}"' for key in keys)


def _advice(grader: Grader) -> str:
    subset = "" if grader.rules.subset else f", or --subset to score only the {grader.kind}s in both files"
    return f"Add --count-wrong to count missing and malformed answers as wrong{subset}."


def _tell_counts(grader: Grader, path: Path, graded: Graded) -> None:
    counts = graded.counts
    fates = {
        MISSING: "left out" if grader.rules.subset else "counted as wrong",
        MALFORMED: "counted as wrong",
        "extra": "left out",
    }
    told = [f"{counts[name]} {name} and {fate}" for name, fate in fates.items() if counts[name]]
    if told:
        logger.warning(
            "%s: %d of the gold's %d %ss are scored (%s), so this is not the official score.",
            *(path, counts["scored"], len(graded.statuses), grader.kind, "; ".join(told)),
        )


def item_rows(grader: Grader, files: Sequence[Graded]) -> list[dict[str, Any]]:
    """Returns each item's id, status and scores. Those of the second of the `files` end in "_other"."""
    rows = []
    for key, (_, gold) in files[0].pairs.items():
        row = {"id": gold.id}
        for file, suffix in zip(files, ("", "_other"), strict=False):
            values = {"status": file.statuses[key], **grader.item_scores(file.pairs[key])}
            row |= {name + suffix: value for name, value in values.items()}
        rows.append(row)
    return rows
