import sys
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.guard import READS_MODEL, WRITES
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.suffixes import check_suffix


def bundle(
    archive: Annotated[
        Path, typer.Argument(help="A model.tar.gz, or its run's folder, trained with adapters."), READS_MODEL
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the small archive."), WRITES],
    packages: Packages = None,
) -> None:
    """Shrink an archive to its adapters and heads, over its public base model."""
    check_suffix(output, (".gz", ".tgz"))
    require_toolkit()
    from cgli_allennlp.experiments import bundling
    from cgli_allennlp.plugin.toolkit import toolkit

    with toolkit(packages or ()):
        bundling.bundle(archive, output)
    print(f"The bundle has {output.stat().st_size / 1e6:.1f} MB.", file=sys.stderr)
    print(output)
