from unittest import mock

import pytest
import torch
from allennlp.data import Batch

from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import Passage
from tests.support import CPU, EXPERIMENT, TINY_LAYERS, build_model


def procedure(steps, entities):
    sentences = tuple(f"The item{step % entities} is put in box{step}." for step in range(steps))
    return Paragraph("long", sentences, tuple(Entity(f"item{index}") for index in range(entities)))


@pytest.mark.parametrize(
    ("config", "overrides", "steps", "count"), [(CPU, TINY_LAYERS, 200, 50), (EXPERIMENT, {}, 60, 2)]
)
def test_every_step_of_a_long_procedure_is_answered(config, overrides, steps, count):
    paragraph = procedure(steps, count)
    with torch.no_grad():
        (grid,) = build_model(config, overrides)([paragraph])["prediction"]
    assert [len(entity.changes) for entity in grid.entities] == [steps] * count
    assert all(change.is_valid() for entity in grid.entities for change in entity.changes)


def test_a_late_step_is_read_as_in_its_own_window():
    model, passage = build_model(overrides={"model.window_sentences": 6}), procedure(10, 1).passage
    whole, last_window = model.read([passage, Passage(passage.sentences[4:], passage.entities)])
    assert torch.equal(whole.emissions[0][5:], last_window.emissions[0][1:])
    texts = [
        [
            answer.span and answer.span._replace(sentence=answer.span.sentence + shift)
            for answer in reading.answers[0][-1]
        ]
        for reading, shift in ((whole, 0), (last_window, 4))
    ]
    assert texts[0] == texts[1]


def test_training_reaches_the_last_window():
    model = build_model(overrides={"model.window_sentences": 4, "model.skip_unaligned": True})
    sentences = procedure(12, 1).sentences

    def location_loss(last_state):
        entity = Entity.from_states("item0", ("?",) * 12 + (last_state,))
        instance = ProParaReader().text_to_instance(Paragraph("1", sentences, (entity,)))
        return model(**Batch([instance]).as_tensor_dict())["loss"]

    assert location_loss("box11") > location_loss("a place that is not in the text")


def test_an_entity_stays_as_it_is_in_windows_that_do_not_name_it():
    model = build_model(CPU, TINY_LAYERS | {"model.window_sentences": 3})
    sentences = ("Ice is in a jug.", *["Time passes."] * 30, "Steam rises.")
    model.encoder.encode_batch = mock.Mock(wraps=model.encoder.encode_batch)
    with torch.no_grad():
        (grid,) = model([Paragraph("1", sentences, (Entity("ice"), Entity("steam")))])["prediction"]
    assert [passage.entities for passage in model.encoder.encode_batch.call_args.args[0]] == [
        ("ice",),
        ("steam",),
    ]
    assert all(len(set(entity.states[4:-4])) == 1 for entity in grid.entities)
