import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.trip.network.crf_bank import CrfBank


@given(st.integers(0, 10**6), st.lists(st.integers(2, 5), min_size=1, max_size=4), st.integers(1, 4))
def test_the_bank_equals_its_crfs_one_by_one(seed, counts, steps):
    torch.manual_seed(seed)
    bank = CrfBank({str(index): count for index, count in enumerate(counts)})
    emissions = torch.randn(3, steps, len(counts), max(counts))
    tags = torch.stack([torch.randint(count, (3, steps)) for count in counts], dim=-1)
    total = 0
    for index, (crf, count) in enumerate(zip(bank.crfs.values(), counts, strict=True)):
        if index % 2:
            crf.set_prior(crf.count_transitions(tags[:2, :, index].tolist()))
        own = emissions[:, :, index, :count]
        total += crf(own, tags[:, :, index]).item()
        assert torch.equal(bank.decode(emissions)[:, :, index], crf.decode(own))
        assert torch.allclose(bank.marginals(emissions)[:, :, index, :count], crf.marginals(own), atol=1e-5)
    assert bank(emissions, tags).item() == pytest.approx(total, abs=1e-3)
