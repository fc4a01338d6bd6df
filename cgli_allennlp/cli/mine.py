import json
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS, Arguments, Reads, Writes
from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import SPLITS
from cgli_allennlp.io.suffixes import JSON_LINES, check_suffix
from cgli_allennlp.io.terminal import printable_lines


def _split_files(output: Path | None) -> dict[str, Path]:
    """Returns each split's file, or nothing if the output is not a folder."""
    if output and (output.is_dir() or not (output.suffix or output.exists())):
        return {name: output / f"{name}.jsonl" for name in SPLITS}
    return {}


def _article_lists(arguments: Arguments) -> list[Path]:
    from cgli_allennlp.implicit.formats.splits import LISTS, lists_near

    folder = lists_near(arguments["inputs"][0])
    return [folder / name for name in LISTS.values()] if folder else []


def mine(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            help="Revision histories (files, folders or tar), sentence pairs, or wikiHowToImprove's corpus."
        ),
        READS,
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl file, or a folder for one file per split."),
        Writes(lambda path: _split_files(path).values() or [path]),
    ] = None,
    splits: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Has dev_files.txt and test_files.txt, which list articles."),
        Reads(implied=_article_lists),
    ] = None,
    coreference: Annotated[str, typer.Option(metavar="JSON", help="Its settings, as in a config.")] = "{}",
    workers: Annotated[
        int | None, typer.Option(min=1, help="By default, one for each core that it may use.")
    ] = None,
    packages: Packages = None,
) -> None:
    """Mine the references that editors inserted, and print their statistics."""
    by_split = _split_files(output)
    if not by_split:
        check_suffix(output, JSON_LINES)
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: there is no such file. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: a pipe cannot be mined. Save it as a file.")
    require_toolkit()
    from joblib import cpu_count
    from rich.console import Console
    from tqdm import tqdm

    from cgli_allennlp.implicit.formats.splits import ArticleSplits, lists_near
    from cgli_allennlp.implicit.mining.data_set import DataSet
    from cgli_allennlp.implicit.mining.pipeline import Settings, harvests
    from cgli_allennlp.implicit.mining.sources import tasks
    from cgli_allennlp.plugin.toolkit import toolkit
    from cgli_allennlp.report.scores import statistics_table

    data_set, failures = DataSet(ArticleSplits(splits or lists_near(inputs[0]))), 0
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        if by_split:
            files = {name: stack.enter_context(writing(path)) for name, path in by_split.items()}
        else:
            files = dict.fromkeys(SPLITS, stack.enter_context(writing(output)))
        stack.enter_context(toolkit())
        settings, work = Settings(coreference, tuple(packages or ())), chain.from_iterable(map(tasks, inputs))
        # Unlike the standard library's count, joblib's respects a container's limit.
        for harvest in tqdm(harvests(work, settings, workers or cpu_count()), "mining", unit=" parts"):
            counts.update(harvest.counts)
            if harvest.error:
                failures += 1
                tqdm.write(printable_lines(f"error: {harvest.error}"), sys.stderr)
            for record in map(data_set.add, harvest.mined):
                counts["references"] += 1
                print(json.dumps(record, ensure_ascii=False), file=files[record["split"]])
        if failures and not counts["revised sentences"]:
            raise InputError("nothing could be mined, so nothing is written. Mend the inputs above.")
    Console(stderr=output is None).print(statistics_table(counts, data_set.statistics))
    if failures:
        raise typer.Exit(2)
