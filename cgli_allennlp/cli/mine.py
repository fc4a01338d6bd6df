import json
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.output import writing
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.selection import SPLITS


def mine(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            help="Revision histories (files, folders or tar), sentence pairs, or wikiHowToImprove's corpus."
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl file, or a folder for one file per split.")
    ] = None,
    splits: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Has dev_files.txt and test_files.txt, which list articles."),
    ] = None,
    coreference: Annotated[str, typer.Option(metavar="JSON", help="Its settings, as in a config.")] = "{}",
    workers: Annotated[
        int | None, typer.Option(min=1, help="By default, one for each core that it may use.")
    ] = None,
    packages: Packages = None,
) -> None:
    """Mine the references that editors inserted, and print their statistics."""
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: there is no such file. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: a pipe cannot be mined. Save it as a file.")
    require_toolkit()
    from joblib import cpu_count
    from rich.console import Console
    from tqdm import tqdm

    from cgli_allennlp.implicit.mining.data_set import DataSet
    from cgli_allennlp.implicit.mining.pipeline import Settings, harvests
    from cgli_allennlp.implicit.mining.sources import tasks
    from cgli_allennlp.implicit.splits import ArticleSplits, lists_near
    from cgli_allennlp.plugin.toolkit import toolkit
    from cgli_allennlp.report.scores import statistics_table

    data_set, failures = DataSet(ArticleSplits(splits or lists_near(inputs[0]))), 0
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        if output and (output.is_dir() or not output.suffix):
            files = {name: stack.enter_context(writing(output / f"{name}.jsonl", inputs)) for name in SPLITS}
        else:
            files = dict.fromkeys(SPLITS, stack.enter_context(writing(output, inputs)))
        stack.enter_context(toolkit())
        settings, work = Settings(coreference, tuple(packages or ())), chain.from_iterable(map(tasks, inputs))
        # Unlike the standard library's count, joblib's respects a container's limit.
        for harvest in tqdm(harvests(work, settings, workers or cpu_count()), "mining", unit=" parts"):
            counts.update(harvest.counts)
            if harvest.error:
                failures += 1
                tqdm.write(f"error: {harvest.error}", sys.stderr)
            for record in map(data_set.add, harvest.mined):
                counts["references"] += 1
                print(json.dumps(record, ensure_ascii=False), file=files[record["split"]])
        if failures and not counts["revised sentences"]:
            raise InputError("nothing could be mined, so nothing is written. Mend the inputs above.")
    Console(stderr=output is None).print(statistics_table(counts, data_set.statistics))
    if failures:
        raise typer.Exit(2)
