import sys
from contextlib import ExitStack, redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from cgli_allennlp.cli.analysis_options import FlowModel, Kind, KindChoice, TripModel
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import require_toolkit

if TYPE_CHECKING:
    from cgli_allennlp.checks.linter import Linter


def lsp(
    kind: Kind = KindChoice.AUTO,
    flow_model: FlowModel = None,
    trip_model: TripModel = None,
    packages: Packages = None,
    # Many editors add this to any server's command.
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Show findings in an editor: a language server on standard input and output."""
    require_toolkit()
    from cgli_allennlp.serving.language_server import create_server

    def start_linter() -> "Linter":
        from cgli_allennlp.checks.linter import Linter
        from cgli_allennlp.plugin.toolkit import load_own_plugins, toolkit

        stack.enter_context(toolkit(packages or (), load_own_plugins))
        return Linter(kind.value, flow_model, trip_model)

    messages = sys.stdout.buffer
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        create_server(start_linter).start_io(sys.stdin.buffer, messages)
