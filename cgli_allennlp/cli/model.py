from cgli_allennlp.cli.tasks import TaskName
from cgli_allennlp.pretrained import model_path


def model(task: TaskName) -> None:
    """Print the path of a bundled model, for `allennlp predict`."""
    print(model_path(task))
