from cgli_allennlp.cli.tasks import Task
from cgli_allennlp.pretrained import model_path


def model(task: Task) -> None:
    """Print the path of a bundled model, for `allennlp predict`."""
    print(model_path(task))
