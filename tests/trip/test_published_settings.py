"""Each setting of the authors' runs is on in the paper's config, and off by default."""

from collections import Counter

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch, DatasetReader, Vocabulary
from allennlp.models import Model

from cgli_allennlp.trip.reader import TripReader
from cgli_allennlp.trip.types import Entity, Story
from tests.support import CONFIGS, FIXTURES, TINY, build_model

PAPER, TRAIN = CONFIGS / "trip/paper.jsonnet", FIXTURES / "trip/train.jsonl"
PLAIN = {"type": "cgli_story", "transformer": {"name": TINY, "load_weights": False}}


@pytest.fixture(scope="module")
def paper():
    return build_model(PAPER)


@pytest.fixture(scope="module")
def plain():
    return Model.from_params(Params(PLAIN).duplicate(), vocab=Vocabulary()).eval()


def test_the_question_is_the_name_alone_in_lower_case(paper, plain):
    def first_view(model):
        transformer, seen = model.encoder.transformer, []
        embedding = transformer.network.get_input_embeddings()
        with embedding.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
            model.predict_stories([Story(("Zoe sang.",), (Entity("Zoe"),))])
        return transformer.tokenizer.decode(seen[0][0], skip_special_tokens=True)

    assert (first_view(paper), first_view(plain)) == ("zoe?! zoe sang.", "where is Zoe Zoe sang.")


def test_each_state_head_has_its_own_hidden_layer(paper, plain):
    def units_used(model, head):
        steps = torch.ones(1, 1, model.encoder.state_dim)
        (gradient,) = torch.autograd.grad(model.states(steps)[0, 0, head, 1], model.states.hidden[0].bias)
        return set(gradient.nonzero().flatten().tolist())

    size = paper.encoder.state_dim
    assert units_used(plain, 0) == units_used(plain, 39) == units_used(paper, 0) == set(range(size))
    assert units_used(paper, 39) == set(range(39 * size, 40 * size))


def test_the_state_heads_drop_out_before_and_after_their_tanh(paper, plain):
    def has_zeros(heads):
        seen = []
        with heads.hidden.register_forward_hook(lambda _, inputs, output: seen.extend([inputs[0], output])):
            heads.train()(torch.ones(4, 4, paper.encoder.state_dim))
        heads.eval()
        return [bool(torch.any(values == 0)) for values in seen]

    assert (has_zeros(paper.states), has_zeros(plain.states)) == ([True, True], [False, False])


def test_the_states_loss_is_a_mean_per_step(paper):
    instance = next(iter(TripReader(plausible_only=True).read(TRAIN)))
    batch, summing = Batch([instance]).as_tensor_dict(), build_model(PAPER, {"model.loss_per_step": False})
    steps = len(instance["example"].metadata.stories[0].sentences)
    assert summing(**batch)["loss"].item() == pytest.approx(steps * paper(**batch)["loss"].item())


def test_plausible_stories_are_repeated_until_the_classes_are_as_large():
    def classes(**settings):
        reader = DatasetReader.from_params(Params.from_file(PAPER, settings)["dataset_reader"])
        counts = Counter(instance["verdicts"][0].is_plausible for instance in reader.read(TRAIN))
        return counts[True], counts[False]

    whole = {"dataset_reader.entities_per_instance": 100}
    (repeated, implausible), once = (
        classes(**whole),
        classes(**whole, **{"dataset_reader.repeat_plausible": False}),
    )
    assert repeated == implausible == once[1] > once[0]


def test_the_best_epoch_is_the_most_verifiable():
    assert Params.from_file(PAPER)["trainer"]["validation_metric"] == "+verifiability"
