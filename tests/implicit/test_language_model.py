"""The shared passes give what separate ones would, for both of GPT's families."""

import string
from itertools import product
from math import log
from unittest import mock

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import OpenAIGPTConfig, OpenAIGPTTokenizer

from cgli_allennlp.implicit.generators.context import ContextGenerator
from cgli_allennlp.implicit.generators.language_model import LanguageModelGenerator
from cgli_allennlp.implicit.generators.word_search import likeliest_words
from cgli_allennlp.implicit.network.continuations import Continuations, SeparateTexts
from cgli_allennlp.implicit.network.language_model import LanguageModel
from cgli_allennlp.implicit.rerankers.likelihood import Perplexity
from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.implicit.view import GapView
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
        "'s</w>",
        "n't</w>",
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


@settings(max_examples=20)
@given(
    st.lists(
        st.lists(st.lists(st.integers(5, 8), max_size=4).map(tuple), min_size=1, max_size=6), max_size=3
    ),
    st.booleans(),
)
def test_a_tree_of_paths_scores_as_separate_texts(model, rounds, keep):
    prefixes = [0, 9, 10], [0, 11, 12, 13]
    shared = list(map(Continuations, prefixes))
    separate = SeparateTexts(model.network.base_model, model.network.get_output_embeddings(), 1)
    for paths in rounds:
        expected = separate.log_probabilities([(Continuations(one), paths) for one in prefixes])
        with mock.patch("cgli_allennlp.modules.batching._MOST_PADDING", 1):
            found = model.reader.log_probabilities([(one, paths) for one in shared], keep)
        assert torch.allclose(found, expected, atol=1e-5)
    assert not rounds or all(len(one.cache) == len(one.states) for one in shared)


def test_gpt_reads_clitics_and_curly_quotes_as_it_learnt_them(gpt_folder):
    model = LanguageModel(gpt_folder, load_weights=False)
    pieces = model.tokenizer.convert_ids_to_tokens(model.encode("A\u2019s T-s don't 's"))
    assert " ".join(pieces).replace("</w>", "|") == "a| 's| t| -| s| d o| n't| '| s|"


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

    def next_log_probabilities(self, requests):
        for _, paths in requests:
            logits = torch.zeros(len(paths), self.size)
            for row, path in zip(logits, paths, strict=True):
                if path == self.path[: len(path)] != self.path:
                    row[self.path[len(path)]] = 20
            yield logits.log_softmax(-1)


def dictating(model, text):
    return mock.patch.object(
        LanguageModel, "reader", Dictated(model.reference_path(text), model.network.config.vocab_size)
    )


@pytest.mark.parametrize("text", ["t-s", "a t-s", "i'd a", "a's"])
def test_a_hyphen_or_an_apostrophe_may_join_a_word(model, text):
    with dictating(model, f"{text}."):
        (joined,), (plain,) = (
            likeliest_words(model, [(None, [len(text.split())])], 5, join) for join in (True, False)
        )
    assert joined[text] == pytest.approx(0, abs=1e-3)
    assert all(one[-1].isalnum() and len(one.split()) == len(text.split()) for one in joined)
    assert all(one.replace(" ", "").isalnum() for one in plain)


def test_the_generator_passes_on_whether_words_may_be_joined(model):
    view = GapView(Cloze("Fold ", ".", length=1), model)
    with dictating(model, "t-s."):
        assert "t-s" in LanguageModelGenerator(5, joined_words=True)(view).keys() - LanguageModelGenerator(5)(
            view
        )


@pytest.mark.parametrize(("text", "is_proposed"), [("the ox", True), ("an ox", False), ("the on", False)])
def test_generated_candidates_are_a_determiner_and_a_thing(gpt2, text, is_proposed):
    view = GapView(Cloze("Feed ", ".", "Fill a pail."), gpt2)
    with dictating(gpt2, f"{text}."):
        proposals = ContextGenerator(generated=3)(view)
    assert "the pail" in proposals
    assert (text in proposals) == is_proposed


def test_the_papers_config_trains_on_gpts_architecture(gpt_folder, tmp_path):
    overrides = {
        "model.transformer": {"name": gpt_folder, "load_weights": False},
        "trainer.num_epochs": 4,
        "trainer.optimizer.lr": 0.03,
        "model.generator.count": 5,
    }
    model = train_fixture("implicit_references", tmp_path, overrides)
    uniform = log(model.language_model.network.config.vocab_size)
    assert 0 < read_metrics(tmp_path)["validation_loss"] < uniform - 0.3
