"""The entry point."""

import gc
import io
import os
import re
import signal
import sys
import traceback
from typing import NoReturn

import typer

from cgli_allennlp.cli.analyze import analyze
from cgli_allennlp.cli.bundle import bundle
from cgli_allennlp.cli.check import check
from cgli_allennlp.cli.cross_validate import cross_validate
from cgli_allennlp.cli.data import data
from cgli_allennlp.cli.doctor import doctor
from cgli_allennlp.cli.export import export
from cgli_allennlp.cli.guard import guarded
from cgli_allennlp.cli.init import init
from cgli_allennlp.cli.log import show_warnings
from cgli_allennlp.cli.lsp import lsp
from cgli_allennlp.cli.methods import methods
from cgli_allennlp.cli.mine import mine
from cgli_allennlp.cli.model import model
from cgli_allennlp.cli.report import report
from cgli_allennlp.cli.reproduce import reproduce
from cgli_allennlp.cli.score import score
from cgli_allennlp.cli.seeds import seeds
from cgli_allennlp.cli.self_train import self_train
from cgli_allennlp.cli.serve import serve
from cgli_allennlp.cli.setup import setup
from cgli_allennlp.host.setup.installation import SetupError
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.terminal import tell

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[^\s/\\]+:\d+")
# As a shell reports SIGPIPE.
_CLOSED_PIPE = 141
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Understand procedures. Start with `cgli analyze FILE`. Train with `allennlp train`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_FOR_EVERYONE = (setup, doctor, analyze, check, lsp, serve, report)
_FOR_RESEARCH = (
    init,
    data,
    model,
    score,
    export,
    self_train,
    seeds,
    cross_validate,
    bundle,
    mine,
    methods,
    reproduce,
)
for command in (*_FOR_EVERYONE, *_FOR_RESEARCH):
    app.command()(guarded(command))


def main() -> None:
    """Runs `cgli`. It exits 1 only for findings, and 2 whenever it could not do its work."""
    # That switch is for the stock commands. Ours rely on the features, such as opening archives safely.
    os.environ.pop("CGLI_HOST", None)
    # For its statistics, the hub's client would make a request even when every file is in its cache.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # A terminal that cannot show a character should still show the rest.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # By default these skip every `finally`, which would leave half-written files. nohup ignores the second.
    for number in (one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    # The libraries make millions of objects that last. By default each is looked at many times, even at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    show_warnings()
    try:
        _run(_with_ray_address(sys.argv[1:]))
    except (InputError, SetupError) as error:
        _fail(str(error))
    except OSError as error:
        is_remote = isinstance(error, ConnectionError | TimeoutError)
        advice = (
            "your connection, and try again" if is_remote else "the path, its permissions and the free space"
        )
        # Libraries raise this with a whole message of their own, and no error number.
        _fail(f"{error}. Check {advice}." if error.errno else str(error))
    except Exception:
        tell(traceback.format_exc().rstrip())
        _fail("cgli has crashed, through a fault of its own or a plugin's. Report it, with the lines above.")
    finally:
        gc.freeze()


def _run(arguments: list[str]) -> None:
    """Typer would exit 1 for a closed pipe and for an `EOFError`."""
    try:
        app(arguments)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        if isinstance(stop.__context__, typer.Abort):
            raise stop.__context__ from stop.__context__.__cause__
        if isinstance(stop.code, str):
            _fail(stop.code)
        raise


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, as the address of `--ray` may."""
    following = [*arguments[1:], ""]
    return [
        "--ray=local" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(value) else argument
        for argument, value in zip(arguments, following, strict=False)
    ]


def _fail(message: str) -> NoReturn:
    tell(f"error: {message}")
    sys.exit(2)
