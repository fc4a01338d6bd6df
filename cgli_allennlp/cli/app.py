"""The entry point."""

import io
import logging
import sys

import typer

from cgli_allennlp.cli.bundle import bundle
from cgli_allennlp.cli.data import data
from cgli_allennlp.cli.doctor import doctor
from cgli_allennlp.cli.export import export
from cgli_allennlp.cli.model import model
from cgli_allennlp.cli.report import report
from cgli_allennlp.cli.score import score
from cgli_allennlp.cli.seeds import seeds
from cgli_allennlp.cli.self_train import self_train
from cgli_allennlp.cli.setup import setup
from cgli_allennlp.host.installation import SetupError
from cgli_allennlp.io.errors import InputError

app = typer.Typer(
    help="Understand procedures. Train and predict with `allennlp train` and `allennlp predict`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (setup, doctor, data, model, score, export, report, self_train, seeds, bundle):
    app.command()(command)


def main() -> None:
    # A terminal that cannot show a character should still show the rest.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    logging.getLogger().addHandler(handler)
    try:
        app()
    except (InputError, SetupError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free space.")


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
