import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.propara.network.span_head import SpanScores
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from tests.support import TINY

# One piece per word, and one for the dash.
PASSAGE = Passage(("lake - hill", "the lake"), ("water",))
PIECES = [Span(0, 0, 4), Span(0, 5, 6), Span(0, 7, 11), Span(1, 0, 3), Span(1, 4, 8)]
LAKES = (PIECES[4], PIECES[0])


def scores(probabilities, visible=(True,) * 6):
    logits = torch.tensor(probabilities).log().view(1, 1, -1, 1).expand(-1, -1, -1, 2)
    return SpanScores.from_logits(logits, torch.tensor([visible]), PIECES)


@pytest.mark.parametrize(
    ("occurrences", "every", "likelihood"),
    [(LAKES, False, 0.3**2), (LAKES, True, 0.3**2 + 0.2**2), ((None,), False, 0.1**2), ((), True, 1)],
)
def test_loss(occurrences, every, likelihood):
    loss = scores([0.1, 0.2, 0.1, 0.2, 0.1, 0.3]).loss([[occurrences]], every)
    assert loss.item() == pytest.approx(-math.log(likelihood), abs=1e-5)


def test_loss_takes_the_nearest_occurrence_that_is_in_sight():
    hidden_future = scores([0.25] * 6, visible=(True,) * 4 + (False,) * 2)
    assert hidden_future.loss([[LAKES]], False).item() == pytest.approx(-math.log(0.25**2))


def test_occurrences_of_one_wording_add_up():
    best = scores([0.01, 0.28, 0.01, 0.35, 0.01, 0.3]).answers(PASSAGE)[0][0][0]
    assert best.span == Span(1, 4, 8)


def test_a_dash_is_never_an_answer():
    answers = scores([0.01, 0.01, 0.95, 0.01, 0.01, 0.01]).answers(PASSAGE)[0][0]
    assert "-" not in [PASSAGE.text(answer.span) for answer in answers if answer.span]


@pytest.fixture(scope="module", params=["roberta", "bert"])
def transformer(request, tiny_bert):
    return Transformer(TINY if request.param == "roberta" else tiny_bert, load_weights=False)


def test_special_tokens_in_a_sentence_are_text(transformer):
    special = {transformer.pair([], []).ids[0], transformer.pair([], []).ids[-1]}
    assert special.isdisjoint(transformer.split(Passage(("a <s> b </s> [CLS] [SEP]",), ())).ids)


@given(st.lists(st.text("ab é\u0301😀.-?\t\u200b湖", min_size=1, max_size=12), min_size=1, max_size=3))
def test_answers_are_whole_words_of_any_text(transformer, sentences):
    passage = Passage(tuple(sentences), ("x",))
    pieces = transformer.split(passage).spans
    logits = torch.randn(1, 1, 1 + len(pieces), 2, generator=torch.Generator().manual_seed(0))
    visible = torch.ones(1, 1 + len(pieces), dtype=torch.bool)
    answers = SpanScores.from_logits(logits, visible, pieces).answers(passage)[0][0]
    assert 0 < sum(math.exp(answer.log_probability) for answer in answers) < 1.0001
    for sentence, start, end in (answer.span for answer in answers if answer.span):
        padded = f" {sentences[sentence]} "
        assert padded[start + 1].isalpha() and not padded[start].isalpha() and not padded[end + 1].isalpha()
