import json
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError


def methods(
    data: Annotated[str, typer.Argument(help="Gaps with references. It may end in #train, #dev or #test.")],
    model: Annotated[
        str, typer.Option(help='A pretrained causal language model, or "" for none.')
    ] = "openai-community/gpt2",
    fine_tuned: Annotated[
        Path | None, typer.Option(help="An archive whose language model is fine-tuned.")
    ] = None,
    archives: Annotated[
        list[Path] | None, typer.Option("--archive", help="Add this model, as it is.")
    ] = None,
    documents: Annotated[
        list[str] | None, typer.Option(help="Gaps for TF-IDF to count. By default, DATA.")
    ] = None,
    coreference: Annotated[str, typer.Option(metavar="JSON", help="Its settings, as in a config.")] = "{}",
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

    with toolkit(packages or ()):
        device = default_device()
        language_models = {"LM": method_table.pretrained_model(model, device)} if model else {}
        if fine_tuned:
            language_models["LM + FT"] = method_table.gap_model(fine_tuned, device)
        whole = {str(path): method_table.gap_model(path, device) for path in archives or ()}
        resolver = Coreference.from_params(Params(parse_object(coreference)))
        rows = method_table.method_rows(gaps, documents or [data], resolver, language_models, whole)
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        Console().print(methods_table(rows))
