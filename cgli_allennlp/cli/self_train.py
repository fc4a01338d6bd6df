from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS, READS_DATA
from cgli_allennlp.cli.training_options import Folder, Overrides, Packages
from cgli_allennlp.host.setup.installation import require_toolkit


def self_train(
    config: Annotated[Path, typer.Argument(help="Trains the first model, on its gold data alone."), READS],
    unlabelled: Annotated[
        Path, typer.Argument(help="Paragraphs with entities. Any states are ignored."), READS_DATA
    ],
    folder: Folder,
    student: Annotated[
        Path | None, typer.Option(help="The second model's config, if it differs."), READS
    ] = None,
    held_out: Annotated[
        list[Path] | None,
        typer.Option(help="Text to keep out of training, besides what the configs hold out."),
        READS_DATA,
    ] = None,
    overrides: Overrides = "",
    packages: Packages = None,
) -> None:
    """Train on gold, label more paragraphs, and train again on the mix. Prints the last archive's path."""
    require_toolkit()
    from cgli_allennlp.experiments import runs, self_training
    from cgli_allennlp.plugin.toolkit import toolkit

    with toolkit(packages or ()):
        first, second = (runs.load_config(path, overrides) for path in (config, student or config))
        archive = self_training.self_train(first, second, unlabelled, held_out or (), folder)
    print(archive)
