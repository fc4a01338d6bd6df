import typer

from cgli_allennlp.cli.diagnosis import diagnose


def doctor() -> None:
    """Check the installation and the device by running a tiny model, and say how to mend what fails."""
    is_healthy = True
    for diagnosis in diagnose():
        print(diagnosis, flush=True)
        is_healthy &= diagnosis.is_ok
    raise typer.Exit(0 if is_healthy else 1)
