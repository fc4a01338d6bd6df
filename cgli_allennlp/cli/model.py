from typing import Annotated

import typer

from cgli_allennlp.cli.tasks import TaskName
from cgli_allennlp.pretrained import model_path


def model(task: Annotated[TaskName, typer.Argument(help="The task that the model is for.")]) -> None:
    """Print the path of a bundled model, for `allennlp predict`."""
    print(model_path(task))
