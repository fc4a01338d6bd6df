"""The paper's own data set, `CODI_dataset.tsv`, which marks neither the gap nor the split."""

import logging
import re
from pathlib import Path

from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.implicit.formats.splits import ArticleSplits, lists_near
from cgli_allennlp.implicit.types import Cloze, Gap, title_of
from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.faults import Faults
from cgli_allennlp.io.tables import NamedRow

logger = logging.getLogger(__name__)


def read(path: Path, rows: list[NamedRow], need_splits: bool, faults: Faults) -> list[Gap]:
    """Reads the `rows`, and adds to `faults` each one whose reference is not in its sentence."""
    folder = lists_near(path) or (data_folder() / "wikihow" if need_splits else None)
    splits, gaps, ambiguous = ArticleSplits(folder) if folder else None, [], 0
    for index, (number, row) in enumerate(rows):
        if not row:
            continue
        sentence, reference = row["revisedsentence"].strip(), row.get("reference", "").strip()
        try:
            with located(path, number):
                places = _occurrences(reference, sentence)
        except InputError as error:
            faults.add(error)
            continue
        ambiguous += len(places) > 1
        # A reference that repeats is likelier to be the later one, since it refers back.
        start, end = places[-1].span()
        # Were the sentence left at the end of its context, it would give the answer away.
        context = row.get("context", "").partition(sentence)[0].strip()
        article = row.get("articlename", "").strip()
        cloze = Cloze(
            sentence[:start], sentence[end:], context, title_of(article), length=len(reference.split())
        )
        gaps.append(Gap(str(index), cloze, reference=reference, split=splits.of(article) if splits else None))
    if ambiguous:
        logger.warning(
            "%s: in %d of %d rows the reference occurs more than once. The last is taken for the gap.",
            *(path, ambiguous, len(rows)),
        )
    return gaps


def _occurrences(reference: str, sentence: str) -> list[re.Match[str]]:
    words = r"\s*".join(map(re.escape, reference.split()))
    for flags in (0, re.IGNORECASE):
        if words and (places := list(re.finditer(rf"(?<!\w){words}(?!\w)", sentence, flags))):
            return places
    raise InputError(f'the reference "{reference}" is not in its RevisedSentence. Correct one of them.')
