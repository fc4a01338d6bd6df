"""A baseline holds the findings that a project has today, so that only new ones fail its checks."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

from cgli_allennlp.checks.config import absolute
from cgli_allennlp.checks.outcomes import Checked, Outcome
from cgli_allennlp.documents.folders import readable_name
from cgli_allennlp.io.atomic import replacing
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import Shape, dump, parse
from cgli_allennlp.io.text_files import read_text


class _Known(NamedTuple):
    # From the baseline's own folder, so that it holds wherever the command is run.
    file: str
    rule: str
    words: str


class _Entry(Shape):
    file: str
    rule: str
    words: str


class _BaselineFile(Shape):
    baseline_version: Literal[1]
    findings: tuple[_Entry, ...]


class Baseline:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: Counter[_Known] = Counter()

    def read(self) -> "Baseline":
        text = read_text(self._path)
        try:
            stored = parse(_BaselineFile, json.loads(text))
        except (json.JSONDecodeError, InputError) as error:
            raise InputError(
                f"{self._path}: this is not a baseline ({str(error).partition('. ')[0]}). "
                "Name a file that --write-baseline has made, or a new one to write."
            ) from None
        self._known.update(_Known(one.file, one.rule, one.words) for one in stored.findings)
        return self

    def hiding(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Each entry hides one finding, so a mistake that is made again is new."""
        left = self._known.copy()
        for outcome in outcomes:
            if isinstance(outcome, Checked):
                is_new = []
                for key in self._keys(outcome):
                    left[key] -= 1
                    is_new.append(left[key] < 0)
                outcome = outcome._replace(
                    findings=tuple(compress(outcome.findings, is_new)),
                    in_record=outcome.in_record and tuple(compress(outcome.in_record, is_new)),
                    known=tuple(compress(outcome.findings, (not one for one in is_new))),
                )
            yield outcome

    def recording(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Renews the entries of the checked files, and keeps those of other files that still exist."""
        found: Counter[_Known] = Counter()
        checked = set()
        for outcome in outcomes:
            if isinstance(outcome, Checked):
                checked.add(self._name(outcome.file))
                found.update(self._keys(outcome))
            yield outcome
        kept = (one for one in self._known.elements() if one.file not in checked)
        self._known = found + Counter(one for one in kept if (self._path.parent / one.file).exists())

    def write(self) -> int:
        """Returns the number of entries."""
        entries = tuple(_Entry(**one._asdict()) for one in sorted(self._known.elements()))
        record = dump(_BaselineFile(baseline_version=1, findings=entries))
        with replacing(self._path) as partial:
            partial.write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return len(entries)

    def _keys(self, checked: Checked) -> Iterator[_Known]:
        for finding, words in zip(checked.findings, checked.fingerprints(), strict=True):
            yield _Known(self._name(checked.file), finding.rule, words)

    def _name(self, file: str) -> str:
        return readable_name(
            Path(os.path.relpath(absolute(Path(file)), absolute(self._path).parent)).as_posix()
        )
