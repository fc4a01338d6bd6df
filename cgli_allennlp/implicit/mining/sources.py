"""Reads revision histories and sentence pairs, a piece at a time."""

import bz2
import io
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pydantic import AliasChoices, Field

from cgli_allennlp.implicit.mining.histories import REVISION_MARK, Revised, revised_sentences
from cgli_allennlp.implicit.mining.revision_corpus import is_revision_corpus, sentence_pairs
from cgli_allennlp.io.errors import InputError, OnError, located
from cgli_allennlp.io.json_lines import JsonObject, stream_objects
from cgli_allennlp.io.shapes import Shape, parse
from cgli_allennlp.io.tables import stream_named_rows
from cgli_allennlp.io.text_files import decoded, first_line, opened
from cgli_allennlp.text.sentences import split_sentences

_PAIRS_PER_TASK = 200
_PAIR_SUFFIXES = (".jsonl", ".json", ".tsv", ".csv")
# Our name for that column, and wikiHowToImprove's.
_ORIGINAL = ("original", "sourceline")


class SentencePair(Shape):
    original: str = Field(validation_alias=AliasChoices(*_ORIGINAL))
    revised: str = Field(validation_alias=AliasChoices("revised", "targetline"))
    article: str = Field("", validation_alias=AliasChoices("article", "articlename"))
    context: str = ""


@dataclass(frozen=True)
class History:
    source: str
    data: bytes

    def lines(self) -> Iterator[str]:
        try:
            data = bz2.decompress(self.data) if self.data.startswith(b"BZh") else self.data
        except (OSError, ValueError, EOFError):
            raise InputError(f"{self.source}: this bzip2 file is damaged. Get a fresh copy.") from None
        text = decoded(data, self.source)
        if REVISION_MARK not in text:
            raise InputError(
                f'{self.source}: there is no revision. Start each with a "{REVISION_MARK}" line.'
            )
        return (line.rstrip("\n") for line in io.StringIO(text, newline=None))

    def pairs(self) -> Iterator[Revised]:
        article = self.source.rpartition("/")[2].removesuffix(".bz2")
        return revised_sentences(article, self.lines())


# What one worker takes at a time. An error stands for a file or a line that could not be read.
Task = History | list[Revised] | InputError


def tasks(path: Path) -> Iterator[Task]:
    try:
        if path.is_dir():
            files = (
                file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")
            )
            yield from chain.from_iterable(map(tasks, files))
        elif _is_tar(path):
            yield from _archived(path)
        elif is_revision_corpus(path):
            yield from _pair_tasks(path, sentence_pairs)
        elif path.suffix == ".bz2" and not path.stem.endswith(_PAIR_SUFFIXES):
            # A worker unpacks it.
            yield History(path.as_posix(), path.read_bytes())
        elif first_line(path).startswith("#") and not path.name.lower().endswith(_PAIR_SUFFIXES):
            with opened(path) as file:
                yield History(path.as_posix(), file.read())
        else:
            yield from _pair_tasks(path, _records)
    except InputError as error:
        yield error


def _is_tar(path: Path) -> bool:
    try:
        return path.is_file() and tarfile.is_tarfile(path)
    except EOFError:
        # It is compressed and cut short, which reading it will say.
        return False


def _archived(path: Path) -> Iterator[History]:
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if (
                    member.isfile()
                    and not Path(member.name).name.startswith(".")
                    and (file := archive.extractfile(member))
                ):
                    yield History(f"{path}/{member.name}", file.read())
    except tarfile.TarError as error:
        raise InputError(f"{path}: this archive is damaged ({error}). Get a fresh copy.") from None


def _records(path: Path, on_error: OnError) -> Iterator[tuple[int, JsonObject]]:
    if first_line(path).lstrip().startswith(("{", "[")):
        return stream_objects(path, on_error)
    return stream_named_rows(path, _ORIGINAL, on_error)


def _pair_tasks(
    path: Path, read: Callable[[Path, OnError], Iterator[tuple[int, JsonObject]]]
) -> Iterator[Task]:
    pairs: list[Revised] = []
    errors: list[InputError] = []
    records = read(path, errors.append)
    try:
        for number, record in records:
            try:
                with located(path, number):
                    pairs.append(_pair(record))
            except InputError as error:
                errors.append(error)
            if len(pairs) + len(errors) >= _PAIRS_PER_TASK:
                yield pairs.copy()
                yield from errors
                del pairs[:], errors[:]
    except InputError as error:
        errors.append(error)
    yield pairs
    yield from errors


def _pair(record: JsonObject) -> Revised:
    pair = parse(SentencePair, record)
    context = tuple(split_sentences(pair.context))
    return Revised(pair.article, pair.original.strip(), pair.revised.strip(), context)
