"""Each patch has a piece of a user's program that works with it and fails without it."""

import json
import multiprocessing
import re
import tarfile
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from textwrap import dedent

import pytest
import torch

from cgli_allennlp.host.loader import all_patches
from cgli_allennlp.host.registry import PATCHES
from tests.support import EXPERIMENT, TINY, run

PROGRAMS = {
    "hub_classes": "import allennlp.common.push_to_hf",
    "transformers_adamw": "import allennlp.training.optimizers",
    "optional_torchvision": """
        import sys, allennlp.data.image_loader, allennlp.modules.vision
        assert "torchvision" not in sys.modules
    """,
    "rouge_resources": """
        import sys
        sys.modules["pkg_resources"] = None  # as with a current setuptools
        import allennlp_models.rc.tools.narrativeqa
    """,
    "no_download_at_import": """
        import nltk
        downloads = []
        nltk.data.path.clear()
        nltk.download = downloads.append
        import allennlp_models.rc.tools.narrativeqa
        assert not downloads
    """,
    "tokenizer_arguments": f"""
        from allennlp.data.tokenizers import PretrainedTransformerTokenizer
        PretrainedTransformerTokenizer({TINY!r})
    """,
    "encode_plus": f"""
        from allennlp.data.tokenizers import PretrainedTransformerTokenizer
        tokens = PretrainedTransformerTokenizer({TINY!r}).tokenize("1")
        assert [token.text for token in tokens] == ["<s>", "1", "</s>"]
    """,
    "segment_special_tokens": f"""
        from allennlp.data import Vocabulary
        from allennlp.data.token_indexers import PretrainedTransformerIndexer
        from allennlp.data.tokenizers import PretrainedTransformerTokenizer
        tokens = PretrainedTransformerTokenizer({TINY!r}).tokenize("123")
        indexed = PretrainedTransformerIndexer({TINY!r}, max_length=4).tokens_to_indices(tokens, Vocabulary())
        one, two, three = (token.text_id for token in tokens[1:-1])
        assert indexed["token_ids"] == [0, one, two, 2, 0, three, 2]
    """,
    "plateau_verbose": """
        import torch
        from allennlp.training.learning_rate_schedulers import ReduceOnPlateauLearningRateScheduler
        optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
        scheduler = ReduceOnPlateauLearningRateScheduler(optimizer, patience=0, factor=0.5)
        scheduler.step(1.0), scheduler.step(2.0)
        assert optimizer.param_groups[0]["lr"] == 0.5
    """,
    "statistics_on_demand": """
        import sys, torch
        from allennlp.training.metrics import Auc
        assert "sklearn" not in sys.modules
        auc = Auc()
        auc(torch.tensor([0.1, 0.9]), torch.tensor([0, 1]))
        assert auc.get_metric() == 1
    """,
    "no_collection_during_imports": """
        import gc, allennlp.commands
        assert gc.isenabled() and gc.get_freeze_count() > 100_000
        import atexit, sys
        sys.modules.setdefault("triton", None)
        atexit._run_exitfuncs()
        assert gc.get_freeze_count() == 0
    """,
    "default_plugin": """
        from allennlp.common.plugins import import_plugins
        from allennlp.models import Model
        import_plugins()
        Model.by_name("cgli")
    """,
    "no_stray_imports": """
        from allennlp.common.util import import_module_and_submodules
        open("scoring.py", "w").write("raise RuntimeError")
        import_module_and_submodules("cgli_allennlp.propara")
    """,
    "union_syntax": """
        from allennlp.common import FromParams, Params
        class Part(FromParams):
            pass
        class Whole(FromParams):
            def __init__(self, part: Part | None = None):
                self.part = part
        assert isinstance(Whole.from_params(Params({"part": {}})).part, Part)
    """,
    "atomic_checkpoints": """
        from allennlp.training import Checkpointer
        open("model_state_e1_b0.th", "w").close()
        assert Checkpointer(".").find_latest_checkpoint() is None
    """,
    "atomic_config": """
        import contextlib, os
        from allennlp.common import Params
        with contextlib.suppress(TypeError):
            Params({"not JSON": object()}).to_file("config.json")
        assert not os.listdir()
    """,
    "atomic_metrics": """
        import os
        from allennlp.common.util import dump_metrics
        dump_metrics("metrics.json", {"epoch": 1})
        reader = open("metrics.json")
        dump_metrics("metrics.json", {"epoch": 2})
        assert "1" in reader.read() and "2" in open("metrics.json").read()
    """,
    "atomic_vocabulary": """
        import contextlib, os
        from allennlp.data import Vocabulary
        with contextlib.suppress(UnicodeError):
            Vocabulary(tokens_to_add={"tokens": [chr(0xD800)]}).save_to_files(".")
        assert not os.listdir()
        Vocabulary().save_to_files(".")
        assert sorted(os.listdir()) == [".lock", "non_padded_namespaces.txt"]
    """,
    "early_recovery": """
        import os
        from allennlp.common import Params
        from allennlp.training.util import create_serialization_dir
        open(".config.json.1.partial", "w").close()
        create_serialization_dir(Params({}), ".", recover=True, force=False)
        assert os.listdir() == ["config.json"]
    """,
    "recovered_average": """
        import copy, torch
        from allennlp.training.moving_average import ExponentialMovingAverage
        weight = torch.nn.Parameter(torch.zeros(1))
        average = ExponentialMovingAverage([("weight", weight)])
        average.load_state_dict(copy.deepcopy(average.state_dict()))
        weight.data += 1
        average.assign_average_value()
        assert weight.item() == 0
    """,
    "config_variables": f"""
        import os
        os.environ.pop("CGLI_DEVICE", None)
        from allennlp.common import Params
        Params.from_file({str(EXPERIMENT)!r})
        os.environ["CGLI_DEVICE"] = "cuda:1"
        open("own.jsonnet", "w").write("{{device: std.parseInt(std.extVar('CGLI_DEVICE'))}}")
        assert Params.from_file("own.jsonnet")["device"] == 1
    """,
    "self_contained_archives": """
        import os, tarfile
        import cgli_allennlp.propara.reader
        from allennlp.models.archival import archive_model
        for name in ("vocabulary", "transformer"):
            os.mkdir(name)
        for name in ("best.th", "transformer/config.json"):
            open(name, "w").close()
        open("config.json", "w").write('{"dataset_reader": "propara"}')
        assert "transformer/config.json" in tarfile.open(archive_model(".")).getnames()
    """,
    "contained_extraction": """
        import contextlib, os, tarfile, tempfile
        from allennlp.models.archival import extracted_archive
        tempfile.tempdir = os.getcwd()
        with tarfile.open("model.tar.gz", "w:gz") as archive:
            archive.addfile(tarfile.TarInfo("../outside"))
        with contextlib.suppress(tarfile.TarError), extracted_archive("model.tar.gz"):
            pass
        assert not os.path.exists("outside")
    """,
    "names_give_way": """
        from allennlp.data import DatasetReader
        before = DatasetReader.register("propara")(type("Before", (DatasetReader,), {"__module__": "mine"}))
        import cgli_allennlp.propara.reader, cgli_allennlp.trip.reader
        after = DatasetReader.register("trip")(type("After", (DatasetReader,), {"__module__": "mine"}))
        assert (DatasetReader.by_name("propara"), DatasetReader.by_name("trip")) == (before, after)
    """,
    "wandb_run_id": """
        import sys, types
        from allennlp.training.callbacks import WandBCallback
        runs = []
        sys.modules["wandb"] = types.SimpleNamespace(init=lambda id, **_: runs.append(id))
        open("config.json", "w").write("{}")
        callback = WandBCallback(".", watch_model=False, files_to_save=())
        callback.on_start(None)
        assert runs == [callback.state_dict()["run_id"]] and runs[0]
    """,
}


@pytest.fixture(scope="module")
def new_python():
    """Runs a program in a process that has the slow libraries loaded, but not AllenNLP."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "torch",
            "spacy",
            "transformers.models.bert.modeling_bert",
            "peft",
            "cached_path",
            "fairscale",
            "h5py",
            "tensorboardX",
        ]
    )

    def execute(program):
        with ProcessPoolExecutor(1, context) as pool:
            return pool.submit(exec, program, {}).exception()

    return execute


# These need a trained model or a process with nothing loaded, and have tests of their own.
TESTED_ELSEWHERE = {
    "assignment_solver_on_demand",
    "safe_archives",
    "batch_size_over_sampler",
    "commas_in_paths",
    "frozen_before_wrapping",
    "null_data_paths",
    "recovered_best_epoch",
    "loaded_classes_only",
    "mean_of_accumulated_gradients",
    "exact_recovery",
    "plain_errors",
    "tolerant_prediction",
    "guarded_prediction",
    "guarded_evaluation",
    "atomic_evaluation",
    "installed_spacy_model",
    "bias_before_layer_norm",
    "named_plugins_in_workers",
    "standalone_fine_tuning",
    "equal_epochs",
    "full_precision_on_cpu",
    "numbered_gpus",
    "numpy_in_checkpoints",
    "recovered_combined_rates",
    "recovered_unfreezing",
    "retired_buffers",
    "safetensors_modules",
    "sparse_gradient_norm",
    "unsharded_validation",
}


@pytest.mark.parametrize("name", sorted(PATCHES.keys() - TESTED_ELSEWHERE))
def test_program_needs_its_patch(name, new_python, tmp_path):
    program = (
        f"import os, tempfile; os.chdir(tempfile.mkdtemp(dir={str(tmp_path)!r}))\n{dedent(PROGRAMS[name])}"
    )
    removal = f"import cgli_allennlp.host.loader, cgli_allennlp.host.registry as r; del r.PATCHES[{name!r}]\n"
    assert new_python(program) is None
    assert new_python(removal + program) is not None


def test_the_assignment_solver_is_imported_when_it_is_first_called():
    program = """
        import sys, allennlp.modules.transformer, transformers.loss.loss_for_object_detection as detection
        print("scipy.optimize" in sys.modules, detection.linear_sum_assignment([[2, 1], [1, 2]])[1])
    """
    assert run("python", "-c", dedent(program)).stdout == "False [1 0]\n"


def test_each_feature_names_its_fault_or_its_scope():
    features = [one for one in all_patches() if one.is_feature]
    assert features and all(one.summary.endswith(".") for one in all_patches())
    assert [one.name for one in features if not one.summary.startswith(("Fault: ", "Ours: "))] == []


STOCK_RUN = """
import json, os, sys
os.environ["CGLI_HOST"] = {mode!r}
os.chdir({folder!r})
open("own.py", "w").write("from allennlp.models import SimpleTagger\\nclass Tagger(SimpleTagger): ...")
sys.path.append(os.getcwd())
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.predictors import Predictor
if not {mode!r}:
    import cgli_allennlp.propara.model, cgli_allennlp.propara.predictor, cgli_allennlp.propara.reader
from allennlp.models.archival import archive_model
train_model(Params.from_file("../config.json"), "run")
# A folder of this name is another model's own affair.
os.mkdir("run/transformer")
del sys.modules["own"]
predictor = Predictor.from_path(archive_model("run"), "sentence_tagger", import_plugins=False)
answer = predictor.predict_instance(next(predictor._dataset_reader.read({data!r})))
json.dump(answer, open("run/answer.json", "w"))
"""


def test_a_stock_model_trains_and_predicts_the_same_without_the_features(new_python, tagger_config, tmp_path):
    config = json.loads(tagger_config.read_text())
    config["model"]["type"] = "own.Tagger"
    config["model"]["encoder"] |= {"num_layers": 2, "dropout": 0.5}
    config["trainer"] |= {
        "num_epochs": 3,
        "num_gradient_accumulation_steps": 3,
        "grad_norm": 1.0,
        "moving_average": {"type": "exponential"},
        "learning_rate_scheduler": {"type": "linear_with_warmup", "warmup_steps": 1},
    }
    data = config["train_data_path"]
    config |= {"validation_data_path": data, "data_loader": {"batch_size": 2, "shuffle": True}}
    (tmp_path / "config.json").write_text(json.dumps(config))

    def content(path):
        if path.suffix == ".th":
            return repr(torch.load(path))
        if path.name.startswith("metrics"):
            scores = json.loads(path.read_text())
            return {key: value for key, value in scores.items() if not re.search("duration|memory", key)}
        if path.suffix == ".gz":
            with tarfile.open(path) as archive:
                return archive.getnames()
        return path.is_file() and path.suffix != ".log" and path.read_text()

    def files(mode):
        folder = tmp_path / f"host-{mode}"
        folder.mkdir()
        assert new_python(STOCK_RUN.format(mode=mode, folder=str(folder), data=data)) is None
        return {str(path.relative_to(folder)): content(path) for path in (folder / "run").rglob("*")}

    stock, patched = files("compat"), files("")
    assert {"run/best.th", "run/training_state_e3_b0.th", "run/answer.json"} <= stock.keys()
    assert patched == stock
    weights = (torch.load(tmp_path / f"host-{mode}/run/best.th") for mode in ("compat", ""))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.mark.parametrize(
    "module",
    [
        "allennlp.fairness",
        "allennlp.modules.vision",
        "allennlp.training.metrics",
        "allennlp_models.rc.tools.narrativeqa",
    ],
)
def test_any_module_can_be_the_first_import(module):
    program = f"import {module}, allennlp.commands, nltk; print(nltk.classify.scikitlearn.LabelEncoder())"
    assert run("python", "-c", program).stdout == "LabelEncoder()\n"


def test_stand_ins_are_gone_after_the_import():
    import huggingface_hub
    import transformers

    assert not hasattr(huggingface_hub, "HfFolder")
    assert not hasattr(transformers, "AdamW")
    assert transformers.utils.is_torchvision_available() == bool(find_spec("torchvision"))


@pytest.mark.skipif(bool(find_spec("torchvision")), reason="torchvision is installed")
def test_vision_components_say_what_they_need():
    from allennlp.data.image_loader import TorchImageLoader

    with pytest.raises(ModuleNotFoundError, match="pip install torchvision"):
        TorchImageLoader().load("photo.png")
