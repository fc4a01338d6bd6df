"""Custom components take a type and keys, and are told when they return the wrong thing."""

import json
from dataclasses import replace

import pytest
from allennlp.common.checks import ConfigurationError

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.encoders.timestep_views import TimestepViews
from cgli_allennlp.modules.entity_finder import EntityFinder
from cgli_allennlp.text.passage import Passage
from tests.support import ARCHIVES, build_model, predict, read_jsonl, write_jsonl


def test_an_entity_finder_takes_a_type_and_keys(tmp_path, monkeypatch):
    class LongWords(EntityFinder):
        def __init__(self, letters: int):
            self.letters = letters

        def __call__(self, sentences, prompt=""):
            return (word for word in sentences[0].split() if len(word) >= self.letters)

    monkeypatch.setitem(EntityFinder._registry[EntityFinder], "long_words", (LongWords, None))
    arguments = json.dumps({"entity_finder": {"type": "long_words", "letters": 5}})
    inputs = write_jsonl(tmp_path / "in.jsonl", [{"sentences": ["Pour water on it."]}])
    (output,) = read_jsonl(
        predict(ARCHIVES / "propara.tar.gz", inputs, tmp_path, "--predictor-args", arguments)
    )
    assert [entity["name"] for entity in output["entities"]] == ["water"]
    with pytest.raises(ConfigurationError, match="letters"):
        EntityFinder.of({"type": "all_things", "letters": 5})


@pytest.mark.parametrize(
    ("result", "complaint"),
    [("water", "it returned 'water', of type str"), (None, "it returned None"), ([3], "its result holds 3")],
)
def test_an_entity_finder_is_told_what_it_returned(result, complaint):
    class Careless(EntityFinder):
        def __call__(self, sentences, prompt=""):
            return result

    with pytest.raises(InputError, match=rf"Careless.__call__ must return list\[str\], but {complaint}"):
        Careless()(["Pour water."])


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda one: one.states, "gave a Tensor. Return one StepEncoding"),
        (lambda one: replace(one, states=one.states[:, 1:]), r"`states` as \(1, 2, \d+\).*sentences \+ 1"),
        (lambda one: replace(one, pieces=one.pieces[:, :, 1:]), r"`pieces` as .*1 \+ spans"),
        (lambda one: replace(one, visible=None), "`visible` as NoneType"),
    ],
)
def test_a_step_encoder_is_told_which_shape_is_wrong(spoil, complaint):
    class Careless(TimestepViews):
        def encode_batch(self, passages):
            return map(spoil, super().encode_batch(passages))

    model = build_model()
    model.encoder = Careless(model.encoder.transformer)
    with pytest.raises(ConfigurationError, match=f"Careless .*{complaint}"):
        model.read([Passage(("Rain falls.", "It dries."), ("rain",))])
