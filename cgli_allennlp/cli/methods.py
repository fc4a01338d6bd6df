import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS_DATA, READS_MODEL
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError

_DEFAULT_MODEL, _PAPERS_MODEL = "openai-community/gpt2", "openai-community/openai-gpt"


def methods(
    data: Annotated[
        str, typer.Argument(help="Gaps with references. It may end in #train, #dev or #test."), READS_DATA
    ],
    model: Annotated[
        str | None,
        typer.Option(
            help=f'A pretrained causal language model, or "" for none. By default, {_DEFAULT_MODEL}.'
        ),
    ] = None,
    fine_tuned: Annotated[
        Path | None, typer.Option(help="An archive whose language model is fine-tuned."), READS_MODEL
    ] = None,
    archives: Annotated[
        list[Path] | None, typer.Option("--archive", help="Add this model, as it is."), READS_MODEL
    ] = None,
    documents: Annotated[
        list[str] | None, typer.Option(help="Gaps for TF-IDF to count. By default, DATA."), READS_DATA
    ] = None,
    coreference: Annotated[str, typer.Option(metavar="JSON", help="Its settings, as in a config.")] = "{}",
    no_title: Annotated[bool, typer.Option("--no-title", help="Leave out each gap's title.")] = False,
    joined_words: Annotated[
        bool, typer.Option("--joined-words", help='Propose words such as "T-shirt" too.')
    ] = False,
    baselines_use_length: Annotated[
        bool, typer.Option("--baselines-use-length", help="Give L to MostFrequent and ClosestRef too.")
    ] = False,
    as_published: Annotated[
        bool,
        typer.Option(
            "--as-published",
            help="The paper's settings: GPT, --no-title, --joined-words, and TF-IDF on DATA's train and dev.",
        ),
    ] = False,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Run --model in bfloat16 on a CPU that can, which is faster.")
    ] = False,
    packages: Packages = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object per row.")] = False,
) -> None:
    """Compare the methods for implicit references, as in Table 4 of Anthonio and Roth (2021)."""
    from cgli_allennlp.implicit.formats import read_gaps
    from cgli_allennlp.io.json_lines import parse_object

    gaps = read_gaps(data)
    for gap in gaps:
        if not gap.reference or not gap.cloze:
            raise InputError(
                f'{data}: {gap.label} lacks a "sentence" or a "reference". Use mined or published data.'
            )
    require_toolkit()
    from allennlp.common import Params
    from rich.console import Console

    from cgli_allennlp.experiments import method_table
    from cgli_allennlp.implicit.coreference import Coreference
    from cgli_allennlp.plugin.devices import default_device
    from cgli_allennlp.plugin.toolkit import toolkit
    from cgli_allennlp.report.scores import methods_table

    settings = method_table.MethodSettings(
        use_title=not (no_title or as_published),
        joined_words=joined_words or as_published,
        baselines_use_length=baselines_use_length,
    )
    documents = documents or (method_table.train_and_dev(data) if as_published else [data])
    if model is None:
        model = _PAPERS_MODEL if as_published else _DEFAULT_MODEL
    with toolkit(packages or ()):
        device = default_device()
        language_models = (
            {"LM": method_table.pretrained_model({"name": model, "bfloat16": bfloat16}, device)}
            if model
            else {}
        )
        if fine_tuned:
            language_models["LM + FT"] = method_table.gap_model(fine_tuned, device)
        whole = {str(path): method_table.gap_model(path, device) for path in archives or ()}
        resolver = Coreference.from_params(Params(parse_object(coreference)))
        rows = method_table.method_rows(gaps, documents, resolver, language_models, whole, settings)
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        Console().print(methods_table(rows))
