import itertools
import math

import pytest
import torch
from allennlp.modules import ConditionalRandomField
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.modules.crf import chains
from cgli_allennlp.modules.crf.prior_crf import PriorCrf

TAGS = 3
sequences = st.lists(st.lists(st.integers(0, TAGS - 1), min_size=1, max_size=4), min_size=1, max_size=5)


def crf_for(seen):
    crf = PriorCrf(TAGS)
    crf.set_prior(crf.count_transitions(seen))
    return crf


def padded(seen):
    tags = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in seen], batch_first=True)
    return tags, torch.arange(tags.size(1)) < torch.tensor([[len(row)] for row in seen])


def enumerate_paths(seen, emissions):
    """Every possible path's probability, straight from the paper's definition."""
    pairs = [pair for row in seen for pair in itertools.pairwise(["start", *row, "end"])]
    weights = {}
    for path in itertools.product(range(TAGS), repeat=len(emissions)):
        weight = math.exp(sum(emissions[step][tag] for step, tag in enumerate(path)))
        for pair in itertools.pairwise(["start", *path, "end"]):
            weight *= pairs.count(pair) / max(sum(first == pair[0] for first, _ in pairs), 1)
        weights[path] = weight
    return {path: weight / sum(weights.values()) for path, weight in weights.items() if weight}


@given(sequences, st.integers(0, 1000))
def test_loss_decoding_and_marginals_match_enumeration(seen, seed):
    crf, (tags, mask) = crf_for(seen), padded(seen)
    emissions = 3 * torch.randn(*tags.shape, TAGS, generator=torch.Generator().manual_seed(seed))
    paths, marginals, log_likelihood = crf.decode(emissions, mask), crf.marginals(emissions, mask), 0
    for index, row in enumerate(seen):
        probabilities = enumerate_paths(seen, emissions[index, : len(row)].tolist())
        log_likelihood += math.log(probabilities[tuple(row)])
        assert tuple(paths[index, : len(row)].tolist()) == max(probabilities, key=probabilities.get)
        for step, tag in itertools.product(range(tags.size(1)), range(TAGS)):
            expected = sum(value for path, value in probabilities.items() if path[step : step + 1] == (tag,))
            assert marginals[index, step, tag].item() == pytest.approx(expected, abs=1e-5)
    assert crf(emissions, tags, mask).item() == pytest.approx(log_likelihood, abs=1e-4)


def test_without_a_prior_it_equals_the_toolkits_crf():
    torch.manual_seed(0)
    crf, (tags, mask) = PriorCrf(TAGS), padded([[0, 1, 2, 2], [2, 0]])
    emissions = torch.randn(2, 4, TAGS)
    assert torch.allclose(
        crf(emissions, tags, mask), ConditionalRandomField.forward(crf, emissions, tags, mask)
    )
    assert crf.decode(emissions, mask)[0].tolist() == crf.viterbi_tags(emissions, mask)[0][0]


@given(sequences, st.integers(0, 1000))
def test_with_a_prior_it_equals_the_toolkits_crf_given_the_same_transitions(seen, seed):
    crf, stock, (tags, mask) = crf_for(seen), ConditionalRandomField(TAGS).double(), padded(seen)
    names = ("start_transitions", "transitions", "end_transitions")
    for name, scores in zip(names, crf.constrained_transitions(), strict=True):
        getattr(stock, name).data = scores.detach().clamp(min=-1000)
    emissions = 3 * torch.randn(*tags.shape, TAGS, generator=torch.Generator().manual_seed(seed))
    ours, theirs = crf(emissions, tags, mask), stock(emissions.double(), tags, mask)
    assert ours.item() == pytest.approx(theirs.item(), abs=1e-4)
    (ours + theirs + 0 * stock.transitions.sum()).backward()
    for name in names:
        assert torch.allclose(getattr(crf, name).grad, getattr(stock, name).grad.float(), atol=1e-4)
    paths = [path[real].tolist() for path, real in zip(crf.decode(emissions, mask), mask, strict=True)]
    assert paths == [path for path, _ in crf.viterbi_tags(emissions, mask)]


def test_the_toolkits_own_entry_points_are_wrong_under_a_prior():
    crf, tags = crf_for([[0, 1]]), torch.tensor([[0, 1]])
    emissions = torch.zeros(1, 2, TAGS)
    assert crf(emissions, tags).item() == 0 > ConditionalRandomField.forward(crf, emissions, tags).item() + 1
    emissions[..., 2] = 6e4
    assert crf.decode(emissions)[0].tolist() == [0, 1] != crf.viterbi_tags(emissions)[0][0]
    too_long = torch.full((1, 5, TAGS), -2e4)
    assert crf.decode(too_long).max() < TAGS <= max(crf.viterbi_tags(too_long)[0][0])


def test_a_tie_goes_to_the_latest_change():
    crf, steps = PriorCrf(6), 6
    crf.set_prior(crf.count_transitions([[0, 0, 1, 2, 2], [0, 0, 1, 2, 2, 4, 5, 5]]))
    crf.transitions.data.zero_()
    emissions, mask = torch.zeros(1, steps, 6), torch.ones(1, steps, dtype=torch.bool)
    emissions[..., 4] = -10
    expected = chains.best_paths(emissions.double(), mask, crf.constrained_transitions())
    assert crf.decode(emissions).tolist() == expected.tolist() == [[0] * (steps - 2) + [1, 2]]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_unseen_transitions_stay_impossible_through_training(device, dtype):
    seen = [[0, 1, 1, 2], [0, 2]]
    crf = crf_for(seen).to(device, dtype)
    tags, mask = (tensor.to(device) for tensor in padded(seen))
    # The largest half-precision emissions, all for a path that was never seen.
    emissions = torch.tensor([-6e4, -6e4, 6e4], device=device, dtype=dtype).repeat(2, 4, 1).requires_grad_()
    optimizer = torch.optim.SGD(crf.parameters(), lr=0.5, weight_decay=0.5)
    for _ in range(20):
        optimizer.zero_grad()
        with torch.autocast(device, dtype, enabled=dtype != torch.float32):
            loss = -crf(emissions, tags, mask)
        loss.backward()
        assert loss.isfinite() and emissions.grad.isfinite().all() and crf.transitions.grad.isfinite().all()
        optimizer.step()
    assert crf.decode(emissions, mask).tolist() == [[0, 1, 1, 2], [0, 2, 2, 2]]
    assert crf.marginals(emissions, mask)[:, 0].tolist() == [[1, 0, 0], [1, 0, 0]]


def test_an_impossible_sequence_adds_nothing_to_the_loss():
    crf, (tags, mask) = crf_for([[0, 1], [0, 0]]), padded([[0, 1], [2, 0]])
    emissions = torch.zeros(2, 2, TAGS)
    assert crf.is_possible(tags, mask).tolist() == [True, False]
    assert crf(emissions, tags, mask) == crf(emissions[:1], tags[:1], mask[:1]) < 0


def test_a_length_with_no_possible_path_still_gets_probabilities():
    marginals = crf_for([[0, 1]]).marginals(torch.zeros(1, 5, TAGS))
    assert torch.allclose(marginals.sum(-1), torch.ones(1, 5))


@given(sequences)
def test_sequences_unlike_the_rest_are_those_that_the_others_would_forbid(sequences):
    crf, forbidden = PriorCrf(3), 0
    for index, tags in enumerate(sequences):
        crf.set_prior(crf.count_transitions(sequences[:index] + sequences[index + 1 :]))
        is_possible = crf.is_possible(torch.tensor([tags]), torch.ones(1, len(tags), dtype=torch.bool))
        assert crf.count_forbidden([tags]) == (not is_possible)
        forbidden += not is_possible
    assert crf.count_unlike_the_rest(sequences) == forbidden


def test_smoothing_allows_only_sensible_transitions():
    crf = PriorCrf(2, [(None, 0), (0, 0), (0, 1), (0, None), (1, None)])
    counts = crf.count_transitions([[0, 0, 0]])
    crf.set_prior(counts, smoothing=1)
    assert crf.transitions[0].exp().tolist() == pytest.approx([3 / 6, 1 / 6])
    assert [crf.count_forbidden([tags]) for tags in ([0, 1], [1], [0, 1, 0])] == [0, 1, 1]

    crf.set_prior(counts)
    crf.lift_bans(crf.count_transitions([[0, 1]]), smoothing=1)
    # What was allowed keeps its score, and what is new is no likelier than the rarest of those.
    assert crf.transitions[0].exp().tolist() == pytest.approx([2 / 3, 1 / 3])
    assert [crf.count_forbidden([tags]) for tags in ([0, 1], [1], [0, 1, 0])] == [0, 1, 1]
