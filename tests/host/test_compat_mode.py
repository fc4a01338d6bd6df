"""`CGLI_HOST=compat` leaves AllenNLP as it is, apart from what it needs in order to run."""

import json

from tests.support import TINY_MODELS, run

PROGRAM = f"""
import json
from allennlp.commands import main, predict
from allennlp.common import plugins
from allennlp.models import archival
from allennlp.training import GradientDescentTrainer
from allennlp.training.optimizers import HuggingfaceAdamWOptimizer

parts = (main, predict._PredictManager.run, archival.load_archive, GradientDescentTrainer._train_epoch)
patched = [part.__name__ for part in parts if "cgli_allennlp" in part.__code__.co_filename]
is_loaded = "cgli_allennlp" in plugins.DEFAULT_PLUGINS
from cgli_allennlp import Analyzer

tracker = {str(TINY_MODELS["propara_model"])!r}
analyzer = Analyzer(propara_model=tracker, find_references=False, find_conflicts=False)
states = analyzer.analyze("Boil the leek.").entities[0].states
print(json.dumps([patched, is_loaded, len(states)]))
"""


def test_the_toolkit_runs_with_no_feature():
    assert json.loads(run("python", "-c", PROGRAM, env={"CGLI_HOST": "compat"}).stdout) == [[], False, 2]


def test_a_wrong_value_is_refused():
    result = run("python", "-c", "import allennlp", env={"CGLI_HOST": "compact"}, status=1)
    assert 'CGLI_HOST is "compact". Set it to "compat", or unset it.' in result.stderr
