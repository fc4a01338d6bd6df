import json
import os
import shutil
from functools import cache
from unittest import mock
from uuid import uuid4

# Two test processes share two cores, and no test may need the hub.
os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false", HF_HUB_OFFLINE="1")
# Ray gives its workers a low priority, so the tests that run beside them would starve them.
os.environ.update(RAY_worker_niceness="0")

import catalogue
import pytest
from hypothesis import settings

from tests.support import EXPERIMENT, ROOT, SHARED, TRAIN, run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


# These start first, so that one process is not left to run them alone at the end.
SLOWEST = (
    "test_distributed.py",
    "test_patches.py",
    "test_recovery.py",
    "analysis/test_command.py",
    "test_model.py",
    "test_training.py",
    "test_bundled_model.py",
    "test_bundled_models.py",
    "test_predictor.py",
    "test_setup_and_doctor.py",
    "test_paste_page.py",
    "test_seeds.py",
    "implicit/test_data.py",
)
# These run many commands on the same archives, and none of them is about loading one.
SHARING_MODELS = {"analysis", "checks", "documents", "linter", "report", "serving"}


def pytest_collection_modifyitems(items):
    def rank(item):
        return next((index for index, name in enumerate(SLOWEST) if item.path.match(name)), len(SLOWEST))

    items.sort(key=rank)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def plugins():
    """Imports the plugins once. `Predictor.from_path` would walk them all again, which takes a second."""
    from cgli_allennlp.plugin.toolkit import load_plugins

    load_plugins()
    with mock.patch("allennlp.common.plugins.import_plugins"):
        yield


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CGLI_CACHE", str(tmp_path_factory.getbasetemp() / f"cache-{uuid4()}"))


@cache
def _open_once(path, cuda_device):
    from cgli_allennlp.plugin.loading import open_archive

    return open_archive(path, cuda_device)


@pytest.fixture(scope="module", autouse=True)
def shared_models(request, plugins):
    """Lets analyses share one copy of each archive in the repository."""
    from cgli_allennlp.analysis import models

    def open_archive(path, cuda_device, open_anew=models.open_archive):
        is_shared = request.path.parent.name in SHARING_MODELS and path.is_relative_to(ROOT)
        return (_open_once if is_shared else open_anew)(path, cuda_device)

    with mock.patch.object(models, "open_archive", open_archive):
        yield


@pytest.fixture
def own_registries(monkeypatch):
    """Forgets the rules and formats that a test registers."""
    monkeypatch.setattr("catalogue.REGISTRY", dict(catalogue.REGISTRY))


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data and the official scorers' results: set CGLI_SHARED")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    """Chromium. It lasts for one module, because Playwright holds the thread's event loop meanwhile."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the path")
    # Without these, Chromium looks for its maker's servers at every start.
    offline = [
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """The fixture config, trained by the stock command from a folder outside the checkout."""
    folder = tmp_path_factory.mktemp("trained")
    run("allennlp", "train", EXPERIMENT, "-s", "run", cwd=folder)
    return folder / "run/model.tar.gz"


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with a random BERT question-answering checkpoint."""
    import string

    from transformers import BertConfig, BertForQuestionAnswering, BertTokenizer

    lines = TRAIN.read_text().splitlines()
    words = {
        word.strip(".").lower()
        for line in lines
        for text in json.loads(line)["sentence_texts"]
        for word in text.split()
    }
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase), ".", "?"]
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *sorted(words)])
    folder = tmp_path_factory.mktemp("tiny_bert")
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertForQuestionAnswering(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def bundled_analyzer():
    """The shipped models. Their base models are downloaded once."""
    import tarfile

    from cgli_allennlp import Analyzer
    from cgli_allennlp.pretrained import model_path

    bases = []
    for task in ("propara", "trip", "implicit", "flow"):
        with tarfile.open(model_path(task)) as archive:
            model = json.load(archive.extractfile("config.json"))["model"]
        bases += [
            (part["name"], part["revision"]) for key, part in model.items() if key.endswith("transformer")
        ]
    program = f"""
from huggingface_hub import hf_hub_download
for name, revision in {bases!r}:
    for file in ("config.json", "model.safetensors"):
        hf_hub_download(name, file, revision=revision)
"""
    try:
        run("python", "-c", program, env={"HF_HUB_OFFLINE": "0"})
    except AssertionError as error:
        pytest.skip(f"needs the bundled models' base models from the hub: {str(error)[-300:]}")
    return Analyzer()
