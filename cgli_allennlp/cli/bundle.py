import sys
from pathlib import Path
from typing import Annotated

import typer

from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit
from cgli_allennlp.io.errors import InputError


def bundle(
    archive: Annotated[
        Path, typer.Argument(help="A model.tar.gz, or its run's folder, trained with adapters.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the small archive.")],
    packages: Packages = None,
) -> None:
    """Shrink an archive to its adapters and heads, over its public base model."""
    if output.resolve() == archive.resolve():
        raise InputError(f"{output}: this would replace the full archive. Choose another --output.")
    require_toolkit()
    from cgli_allennlp.experiments import bundling
    from cgli_allennlp.plugin.toolkit import toolkit

    with toolkit(packages or ()):
        bundling.bundle(archive, output)
    print(f"The bundle has {output.stat().st_size / 1e6:.1f} MB.", file=sys.stderr)
    print(output)
