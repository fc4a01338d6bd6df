import sys
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cgli_allennlp.analysis.settings import Resolver, Tracker
from cgli_allennlp.cli.analysis_options import (
    FlowModel,
    ImplicitModel,
    Kind,
    KindChoice,
    ProParaModel,
    ResolverOption,
    TrackerOption,
    TripModel,
)
from cgli_allennlp.cli.log import show_warnings
from cgli_allennlp.cli.training_options import Packages
from cgli_allennlp.host.setup.installation import SetupError, require_toolkit
from cgli_allennlp.io.limits import REQUEST_SECONDS

if TYPE_CHECKING:
    from cgli_allennlp.analyzer import Analyzer


def serve(
    host: Annotated[
        str, typer.Option(help="There is no login, so think before you open it to others.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on. With 0, a free one is chosen.")
    ] = 8000,
    max_bytes: Annotated[int, typer.Option(min=1, help="Refuse a larger request.")] = 200_000,
    max_seconds: Annotated[
        float, typer.Option(min=0, help="Stop a request that needs more processor time.")
    ] = REQUEST_SECONDS,
    queue: Annotated[int, typer.Option(min=1, help="Refuse a request while so many are waiting.")] = 64,
    kind: Kind = KindChoice.AUTO,
    tracker: TrackerOption = Tracker.FLOW,
    resolver: ResolverOption = Resolver.FLOW,
    flow_model: FlowModel = None,
    propara_model: ProParaModel = None,
    trip_model: TripModel = None,
    implicit_model: ImplicitModel = None,
    packages: Packages = None,
) -> None:
    """Keep the models loaded, behind a page to paste text into and a JSON API."""
    if not all(map(find_spec, ("fastapi", "fastapi_offline", "psutil", "python_multipart", "uvicorn"))):
        raise SetupError("the server is not installed. Run `pip install 'cgli-allennlp[serve]'`.")
    require_toolkit()
    import socket

    from cgli_allennlp.serving.model_process import ModelProcess
    from cgli_allennlp.serving.server import create_app, run_until_stopped

    # Taken first, so that a port in use is known before the models load.
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SetupError(
            f"{host}:{port} cannot be used ({error.strerror}). Choose another --host or --port."
        ) from None
    build = partial(
        _analyzer,
        packages or [],
        kind=kind.value,
        tracker=tracker.value,
        resolver=resolver.value,
        flow_model=flow_model,
        propara_model=propara_model,
        trip_model=trip_model,
        implicit_model=implicit_model,
    )
    with listener, closing(ModelProcess(build)) as models:
        models.wait_until_ready()
        app = create_app(models, host, max_bytes, queue, max_seconds)
        print(
            f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}",
            file=sys.stderr,
            flush=True,
        )
        run_until_stopped(app, listener)


def _analyzer(packages: list[str], **settings: Any) -> "Analyzer":
    """Runs in the models' process. The server's own never imports torch."""
    from cgli_allennlp.analyzer import Analyzer
    from cgli_allennlp.plugin.toolkit import toolkit

    show_warnings()
    with toolkit(packages):
        return Analyzer(**settings)
