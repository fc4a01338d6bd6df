"""The shared passes give what separate ones would, for both of GPT's families."""

import string
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import OpenAIGPTConfig, OpenAIGPTTokenizer

from cgli_allennlp.implicit.continuations import SeparateTexts, SharedPrefix
from cgli_allennlp.implicit.generators import LanguageModelGenerator
from cgli_allennlp.implicit.language_model import LanguageModel
from cgli_allennlp.implicit.rerankers import Perplexity
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.implicit.word_search import likeliest_words
from tests.support import FIXTURES, read_metrics, train_fixture

CLOZE = Cloze("Cover ", " with a towel.", "Put the dough in a bowl.")


@pytest.fixture(scope="module")
def gpt2():
    torch.manual_seed(0)
    return (
        LanguageModel(str(FIXTURES / "tiny_language_model"), load_weights=False).eval().requires_grad_(False)
    )


@pytest.fixture(scope="module")
def gpt_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt")
    pieces = [
        "<unk>",
        *(letter + end for letter, end in product(string.ascii_lowercase + ".-'", ("", "</w>"))),
    ]
    OpenAIGPTTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}, merges=[]).save_pretrained(
        folder
    )
    OpenAIGPTConfig(vocab_size=len(pieces), n_embd=16, n_layer=1, n_head=2).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=["gpt2", "gpt"])
def model(request, gpt2, gpt_folder):
    return (
        gpt2
        if request.param == "gpt2"
        else LanguageModel(gpt_folder, load_weights=False).eval().requires_grad_(False)
    )


def test_only_a_model_with_a_cache_shares_its_context(model):
    assert isinstance(model.after([0]), SharedPrefix) == (model.network.config.model_type == "gpt2")


@given(
    st.lists(
        st.lists(st.lists(st.integers(5, 8), max_size=4).map(tuple), min_size=1, max_size=6), max_size=3
    ),
    st.booleans(),
)
def test_a_tree_of_paths_scores_as_separate_texts(gpt2, rounds, keep):
    shared = SharedPrefix(gpt2.network, [0, 9, 10])
    for paths in rounds:
        separate = SeparateTexts(gpt2.network, [0, 9, 10]).log_probabilities(paths)
        for one, other in zip(shared.log_probabilities(paths, keep), separate, strict=True):
            assert torch.allclose(one, other, atol=1e-5)


def test_perplexity_is_the_models_own_loss_on_the_whole_text(model):
    texts = [f"the {first}{second}" for first, second in product("abcdefghijkl", repeat=2)]
    scored = Perplexity()(GapView(CLOZE, model), {}, texts)
    for candidate in (scored[0], scored[-1]):
        ids = torch.tensor(
            [model.prefix(Cloze("", "")) + model.encode(f"{CLOZE.context} {CLOZE.filled(candidate.text)}")]
        )
        assert candidate.score == pytest.approx(-model.network(ids, labels=ids).loss.item(), abs=1e-4)


@pytest.mark.parametrize("length", [1, 2, 3])
def test_references_have_so_many_words(model, length):
    found = LanguageModelGenerator(20)(GapView(Cloze("Cover ", ".", length=length), model))
    assert [len(text.split()) for text in found] == [length] * 20
    assert list(found.values()) == sorted(found.values(), reverse=True)


class Dictated:
    """Stands in for a model that is nearly sure of one text."""

    def __init__(self, path, size):
        self.path, self.size = path, size

    def next_log_probabilities(self, paths):
        logits = torch.zeros(len(paths), self.size)
        for row, path in zip(logits, paths, strict=True):
            if path == self.path[: len(path)] != self.path:
                row[self.path[len(path)]] = 20
        return logits.log_softmax(-1)


@pytest.mark.parametrize("text", ["t-s", "a t-s", "i'd a"])
def test_a_hyphen_or_an_apostrophe_may_join_a_word(model, text):
    dictated = Dictated(model.reference_path(f"{text}."), model.network.config.vocab_size)
    joined, plain = (likeliest_words(model, dictated, [len(text.split())], 5, join) for join in (True, False))
    assert joined[text] == pytest.approx(0, abs=1e-3)
    assert all(one[-1].isalnum() and len(one.split()) == len(text.split()) for one in joined)
    assert all(one.replace(" ", "").isalnum() for one in plain)


def test_the_generator_passes_on_whether_words_may_be_joined(model):
    view = GapView(Cloze("Fold ", ".", length=1), model)
    view.continuations = Dictated(model.reference_path("t-s."), model.network.config.vocab_size)
    assert "t-s" in LanguageModelGenerator(5, joined_words=True)(view).keys() - LanguageModelGenerator(5)(
        view
    )


def test_the_papers_config_trains_on_gpts_architecture(gpt_folder, tmp_path):
    overrides = {
        "model.transformer": {"name": gpt_folder, "load_weights": False},
        "trainer.num_epochs": 1,
        "model.generator.count": 5,
    }
    train_fixture("implicit_references", tmp_path, overrides)
    assert 0 < read_metrics(tmp_path)["validation_loss"] < 5
