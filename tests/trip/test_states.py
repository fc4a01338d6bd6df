"""Weights for rare values, and states for things that a sentence does not name."""

import pytest
import torch

from cgli_allennlp.text.passage import Passage
from cgli_allennlp.trip.attributes import Attribute
from cgli_allennlp.trip.network.states import StateHeads
from tests.support import CONFIGS, build_model


def test_a_weighted_loss_still_gives_the_labels_own_probabilities():
    torch.manual_seed(0)
    heads = StateHeads((Attribute("lit", ("yes",)),), 1, False, False, rare_value_weight=1.0)
    # Ten steps look alike, and the thing is lit in two of them.
    steps, tags = torch.zeros(1, 10, 1), torch.tensor([[[1, 1]] * 2 + [[0, 0]] * 8])
    optimizer = torch.optim.Adam(heads.parameters(), lr=0.1)
    for _ in range(200):
        optimizer.zero_grad()
        heads.loss(heads(steps), tags).backward()
        optimizer.step()
    with torch.no_grad():
        emissions = heads(steps)
    values, probabilities = heads.decode(emissions)
    assert float(emissions.softmax(-1)[..., 1].mean()) == pytest.approx(0.5, abs=0.01)
    assert float(probabilities[..., 1].mean()) == pytest.approx(0.2, abs=0.01)
    assert not values.any()


@pytest.mark.parametrize("implied", [True, False])
def test_only_implied_states_tell_things_apart_where_none_is_named(implied):
    changes = {"model.encoder.frozen_layers": 1, "model.encoder.implied_states": implied}
    encoder = build_model(CONFIGS / "trip/cpu.jsonnet", changes).encoder
    passage = Passage(("Zoe lit the lamp by the oven.", "Then she put it out."), ("lamp", "oven"))
    (encoding,) = encoder.encode([passage])
    lamp, oven = encoding.states[:, -1]
    assert torch.allclose(lamp, oven) != implied
