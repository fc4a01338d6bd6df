"""The toolkit's gradients, interpreters and captured internals, with each of our step encoders."""

import json

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.interpret.saliency_interpreters import SaliencyInterpreter
from allennlp.predictors import Predictor

from cgli_allennlp.modules.piece_probe import PieceProbe
from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.text.passage import Passage
from tests.support import FIXTURES, build_model

SENTENCES = ["Ann broke the cup.", "Rain falls.", "Ann drank from the cup."]
INPUTS = {
    "propara": {"sentences": SENTENCES, "entities": ["cup", "rain"], "prompt": "Why?"},
    "trip": {"stories": [{"sentences": one, "entities": ["cup"]} for one in (SENTENCES, SENTENCES[::-1])]},
}
FAST = {"layers": 2, "frozen_layers": 1, "adapter_rank": 2, "size": 8}
ENCODERS = {
    "timestep_views": {},
    "shared_pass": FAST | {"entity_layers": 1},
    "mention_pooling": FAST,
}
CASES = [("propara", "timestep_views"), ("propara", "shared_pass"), ("trip", "timestep_views")]
CASES += [("trip", "mention_pooling")]


def predictor_for(task, encoder, **arguments):
    # Small windows and batches, so that a word is read in several rows and calls.
    settings = {"model.encoder": {"type": encoder} | ENCODERS[encoder], "model.window_sentences": 2}
    # The story model's 40 CRFs would take most of these tests' time.
    settings["model.use_crf"] = task == "propara"
    model = build_model(FIXTURES / task / "experiment.jsonnet", settings)
    model.encoder.transformer.batch_pieces = 100
    return Predictor.by_name(task)(model, ProParaReader(), **arguments)


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request):
    return predictor_for(*request.param), INPUTS[request.param[0]]


def test_a_gradient_says_how_the_loss_follows_a_word_everywhere(case):
    predictor, inputs = case
    model, instance = predictor._model, predictor.json_to_labeled_instances(inputs)[0]
    learning = [weight.requires_grad for weight in model.parameters()]
    gradients, output = predictor.get_gradients([instance])
    (gradient,), (tokens,) = torch.tensor(gradients["grad_input_1"]), output["tokens"]
    assert output["prediction"] == [predictor.predict_json(inputs)]
    assert "".join(SENTENCES).replace(" ", "") in "".join(tokens)
    assert len(gradient) == len(tokens) and gradient.any(-1).all()
    assert [weight.requires_grad for weight in model.parameters()] == learning
    assert all(weight.grad is None for weight in model.parameters())

    # The same by another way: whatever reaches any position that holds the last piece of "broke".
    transformer, reached = model.encoder.transformer, []
    ids = torch.tensor([piece for text in predictor._pieces(instance) for piece in text.ids])
    piece = transformer.piece_ids(" broke")[-1]
    table, norm = transformer.network.get_input_embeddings(), transformer.network.embeddings.LayerNorm
    extra = torch.zeros(gradient.size(1), requires_grad=True)
    with (
        table.register_forward_pre_hook(lambda _, rows: reached.append(rows[0] == piece)),
        norm.register_forward_hook(lambda _, __, hidden: hidden + reached[-1].unsqueeze(-1) * extra),
    ):
        loss = model(**Batch([instance]).as_tensor_dict())["loss"]
    expected = torch.autograd.grad(loss, extra)[0]
    assert torch.allclose(gradient[ids == piece].sum(0), expected, atol=1e-3 * expected.abs().max())


@pytest.mark.parametrize(
    ("task", "encoder", "name"),
    [
        ("propara", "timestep_views", "integrated-gradient"),
        ("propara", "shared_pass", "smooth-gradient"),
        ("trip", "timestep_views", "simple-gradient"),
        ("trip", "mention_pooling", "integrated-gradient"),
    ],
)
def test_each_interpreter_scores_every_word(task, encoder, name):
    predictor, is_story = predictor_for(task, encoder), task == "trip"
    short = {"sentences": ["Ann broke it.", "It fell."], "entities": ["it"]}
    (answer,) = predictor.explain({"stories": [short]} if is_story else short, name)
    assert [word["text"] for word in answer["words"]] == ["Ann", "broke", "it", ".", "It", "fell", "."]
    assert answer["words"][5]["span"] == [1, 3, 7] and ("stories" if is_story else "states") in answer
    scores = [word["score"] for word in answer["words"]]
    assert sum(scores) == pytest.approx(1, abs=1e-4) and len(set(scores)) == len(scores)


def test_simple_gradient_is_each_pieces_gradient_times_its_own_embedding():
    predictor, inputs = predictor_for("propara", "shared_pass"), INPUTS["propara"]
    found = SaliencyInterpreter.by_name("simple-gradient")(predictor).saliency_interpret_from_json(inputs)
    instances = predictor.json_to_labeled_instances(inputs)
    embeddings = PieceProbe(predictor._model.encoder.transformer, predictor._pieces(instances[0])).embeddings
    products = (
        (torch.tensor(predictor.get_gradients(instances)[0]["grad_input_1"]) * embeddings).sum(-1).abs()
    )
    scores = torch.tensor([found[key]["grad_input_1"] for key in ("instance_1", "instance_2")])
    assert torch.allclose(scores, products / products.sum(1, keepdim=True), atol=1e-5)
    assert not torch.allclose(*scores, atol=1e-4)


def test_a_repeated_sentence_has_a_gradient_of_its_own_and_a_repeated_window_shares_one():
    transformer = build_model().encoder.transformer
    pieces = transformer.split(Passage(("a", "b", "a", "c", "a", "b"), ()))
    probe, ids = PieceProbe(transformer, [pieces]), torch.tensor(pieces.ids)
    sentences = torch.tensor([span.sentence for span in pieces.spans])
    for read, expected in (([2, 3], [0, 0, 1, 1, 0, 0]), ([4, 5], [0.5, 0.5, 0, 0, 0.5, 0.5])):
        row = transformer.pair([], ids[torch.isin(sentences, torch.tensor(read))].tolist()).ids
        embeddings = probe.embeddings.clone().requires_grad_()
        with probe.replaced_by(embeddings):
            transformer.network.embeddings(torch.tensor([row])).sum().backward()
        assert embeddings.grad[:, 0].tolist() == [expected[index] for index in sentences]


def test_internals_have_every_call(case):
    predictor, inputs = case
    with predictor.capture_model_internals() as internals:
        captured = predictor.predict_json(inputs)
    by_path = {one["path"]: one for one in internals.values()}
    encodings = by_path["encoder.encodings"]
    assert len(encodings["outputs"]) == (4 if "stories" in inputs else 2) and encodings["output"]["states"]
    assert json.dumps(by_path["encoder.transformer.network.embeddings"])
    assert predictor.predict_json(inputs) == captured and len(encodings["outputs"]) <= 4


def test_gradients_need_labels_and_pass_int8_by():
    predictor = predictor_for("propara", "shared_pass")
    with pytest.raises(ConfigurationError, match="needs labels"):
        predictor.get_gradients([predictor.parse(INPUTS["propara"])])
    assert predictor_for("propara", "shared_pass", int8=True).explain(INPUTS["propara"])[0]["words"]
