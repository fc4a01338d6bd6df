import typer

from cgli_allennlp.host.setup.diagnosis import diagnose


def doctor() -> None:
    """Check the installation, and say how to mend it."""
    healthy = True
    for subject, detail, fix in diagnose():
        print(f"FAIL  {subject}: {detail}. {fix}" if fix else f"ok    {subject}: {detail}", flush=True)
        healthy &= not fix
    raise typer.Exit(0 if healthy else 1)
