"""Each setting of the authors' runs is on in the paper's config, and off by default."""

from dataclasses import replace

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Vocabulary
from allennlp.models import Model

from cgli_allennlp.modules.encoders.timestep_views import CURRENT, FUTURE, PADDING
from cgli_allennlp.propara.network.span_head import SpanScores
from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.types import Entity, Paragraph
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT, Span
from tests.support import CONFIGS, TINY, build_model

PAPER = CONFIGS / "propara/paper.jsonnet"
PLAIN = {"type": "cgli", "transformer": {"name": TINY, "load_weights": False}}
PASSAGE = Passage(("Rain fills a Lake.", "The lake is cold.", "It freezes."), ("Rain",), "What is Ice?")


@pytest.fixture(scope="module")
def paper():
    return build_model(PAPER)


@pytest.fixture(scope="module")
def plain():
    return plain_model()


def plain_model(**settings):
    torch.manual_seed(0)
    return Model.from_params(Params(PLAIN | settings).duplicate(), vocab=Vocabulary()).eval()


def inputs_of(module, model, passage=PASSAGE):
    seen = []
    with module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        model.read([passage])
    return seen


def first_view(model):
    transformer = model.encoder.transformer
    ids = inputs_of(transformer.network.get_input_embeddings(), model)[0][0]
    question, *_, text = transformer.tokenizer.decode(ids[1:-1]).split("</s>")
    return question.strip(), text.strip()


def loss_of(model, *states):
    entity = Entity.from_states("rain", states)
    instance = ProParaReader().text_to_instance(Paragraph("1", PASSAGE.sentences, (entity,), PASSAGE.prompt))
    return model(**Batch([instance]).as_tensor_dict())["loss"].item()


def test_the_prompt_is_in_the_question_and_all_is_in_lower_case(paper, plain):
    text = " ".join(PASSAGE.sentences)
    assert first_view(plain) == ("where is Rain", text)
    assert first_view(paper) == ("where is rain what is ice?", text.lower())
    assert first_view(build_model(CONFIGS / "propara/ablations/no_e.jsonnet")) == ("", text.lower())
    spans = [answer.span for state in paper.read([PASSAGE])[0].answers[0] for answer in state if answer.span]
    assert spans and all(span.sentence != PROMPT for span in spans)


def test_lower_case_keeps_every_offset(paper):
    assert paper.encoder.as_read(Passage(("\u0130ZMIR Bay",), ("X",))).sentences == ("izmir bay",)


def test_windows_leave_room_for_the_prompt_and_for_lower_case(paper):
    limit = paper.encoder.transformer.max_pair_pieces
    long = replace(PASSAGE, sentences=("The " * (limit // 12),) * 12, prompt="Why " * (limit // 12))
    views = inputs_of(paper.encoder.timestep_embedding, paper, long)
    special = len(paper.encoder.transformer.pair([], []).ids)
    assert len(views) > 1 and max(view.size(1) for view in views) <= limit + special


def test_the_first_state_marks_every_sentence_as_current(paper, plain):
    for model, mark in ((paper, CURRENT), (plain, FUTURE)):
        (marks,) = inputs_of(model.encoder.timestep_embedding, model)
        assert set(marks[0].tolist()) == {PADDING, mark}


def test_the_span_target_is_the_first_occurrence_or_else_no_span(paper, plain, monkeypatch):
    def targets(model):
        seen, loss = [], SpanScores.loss
        with monkeypatch.context() as patch:
            patch.setattr(SpanScores, "loss", lambda *given: seen.append(given[1]) or loss(*given))
            loss_of(model, "?", "cloud", "lake", "lake")
        return [occurrences[:1] for occurrences in seen[0][0][1:3]]

    assert targets(plain) == [(), (Span(1, 4, 8),)]
    assert targets(paper) == [(None,), (Span(0, 13, 17),)]


@pytest.mark.parametrize("all_occurrences", [False, True])
def test_no_span_stands_in_only_for_what_is_out_of_sight(all_occurrences):
    skipping, pointing = (
        plain_model(skip_unaligned=skip, all_occurrences=all_occurrences) for skip in (True, False)
    )
    assert loss_of(pointing, *["lake"] * 4) == loss_of(skipping, *["lake"] * 4)
    # "Ice" is only in the prompt.
    assert loss_of(pointing, *["ice"] * 4) == loss_of(skipping, *"????") > loss_of(skipping, *["ice"] * 4)


def test_the_loss_is_a_mean_per_step_and_half_of_start_plus_end():
    def loss(**settings):
        overrides = {f"model.{key}": value for key, value in settings.items()}
        return loss_of(build_model(PAPER, overrides), "?", "lake", "lake", "-")

    actions = loss(loss_per_step=False, span_loss_weight=0)
    spans = loss(loss_per_step=False, span_loss_weight=1) - actions
    assert min(actions, spans) > 1
    assert loss() == pytest.approx(actions / 3 + spans / 2)


def test_the_action_head_drops_out_before_and_after_its_tanh(paper, plain):
    for model, drops in ((paper, True), (plain, False)):
        model.head_dropout.train()
        layers = [inputs_of(model.action_head[index], model)[0] for index in (0, 2)]
        model.eval()
        assert [bool(torch.any(values == 0)) for values in layers] == [drops, drops]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"span_target": "last"}, '"nearest" or "first"'),
        ({"encoder": {"initial_timestep": "past"}}, '"future" or "current"'),
        ({"encoder": {"question": "where is it"}}, "needs {entity}"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(ConfigurationError, match=message):
        plain_model(**settings)
