"""A batch gives what its gaps give alone, in fewer passes and with few waits for the device."""

from collections import Counter
from unittest import mock

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.predictors import Predictor
from torch.overrides import TorchFunctionMode

from cgli_allennlp.implicit import gap_finding
from cgli_allennlp.implicit.formats.json_records import to_json
from cgli_allennlp.implicit.reader import ImplicitReferenceReader
from cgli_allennlp.implicit.types import Candidate, Cloze, Gap
from cgli_allennlp.io.errors import InputError
from tests.support import TINY, approximately

CONTEXT = "Put the dough in a bowl. Oil a tray."
GAPS = [
    Gap("a", Cloze("Cover ", " with a towel.", CONTEXT, length=2), reference="the bowl"),
    Gap("b", Cloze("Then warm ", ".", CONTEXT, length=1), reference="it"),
    Gap("c", Cloze("", " rises.", CONTEXT, "Bread"), reference="The dough"),
    Gap(
        "d", Cloze("Shake ", " well.", CONTEXT), (Candidate("it", None, 1.0), Candidate("a shoe", None, 0.0))
    ),
]
KINDS = ["paper", "separate_texts", "masked", "scorer", "bundled"]


def build(kind, bases, **options):
    language, encoder = ({"name": bases[key]} | options for key in ("transformer", "encoder"))
    paper = {"transformer": language, "generator": {"type": "language_model", "count": 4}}
    combination = {
        "transformer": language,
        "reranker": {"type": "combination", "shortlist": 4},
        "fine_tune": None,
    }
    settings = {
        "paper": paper,
        "separate_texts": paper | {"transformer": language | {"share_context": False}},
        "masked": combination
        | {"generator": "context", "masked_transformer": {"name": TINY, "load_weights": False} | options},
        "scorer": {
            "encoder": encoder,
            "scorer": {"frozen_layers": 1},
            "generator": "context",
            "reranker": "scorer",
        },
        "bundled": combination | {"encoder": encoder, "generator": {"type": "context", "generated": 2}},
    }[kind]
    torch.manual_seed(0)
    model = Model.from_params(Params({"type": "implicit_reference_lm", **settings}), vocab=Vocabulary())
    # These start at zero, which would give every candidate the same score.
    for name, weight in model.named_parameters():
        if name.startswith(("reranker.", "scorer.")):
            torch.nn.init.normal_(weight, std=0.3)
    return model.eval()


class Watch(TorchFunctionMode):
    """Counts the passes through a model's networks, and the values that are fetched from tensors."""

    def __init__(self, model):
        super().__init__()
        self.counts = Counter()
        for part in model.pretrained_parts.values():
            first = next(one for one in part.modules() if type(one).__name__.endswith(("Block", "Layer")))
            first.register_forward_hook(lambda *_: self.counts.update(["passes"]))

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function.__name__ in ("item", "tolist", "cpu", "__float__", "__int__", "__bool__"):
            self.counts["fetches"] += 1
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("kind", KINDS)
def test_padding_changes_no_answer_and_no_loss(kind, tiny_bases):
    unpadded = build(kind, tiny_bases, batch_pieces=1)
    alone = [unpadded([gap], [True]) for gap in GAPS]
    # However much padding it takes.
    with mock.patch("cgli_allennlp.modules.batching._MOST_PADDING", 1):
        together = build(kind, tiny_bases)(GAPS, [True] * len(GAPS))
    expected = [to_json(one["prediction"][0]) for one in alone]
    assert all(len({candidate["score"] for candidate in one["candidates"]}) > 1 for one in expected)
    assert list(map(to_json, together["prediction"])) == approximately(expected)
    assert together["loss"].item() == pytest.approx(
        sum(one["loss"].item() for one in alone) / len(GAPS), 1e-4
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_training", [False, True])
def test_eight_gaps_take_as_many_passes_as_one(kind, is_training, tiny_bases):
    def passes(count):
        model = build(kind, tiny_bases, batch_pieces=10**5).train(is_training)
        gaps = [
            Gap(str(at), Cloze("Cover ", " well" + "." * at, CONTEXT, length=2), reference="the bowl")
            for at in range(1, count + 1)
        ]
        watch = Watch(model)
        with mock.patch("cgli_allennlp.modules.batching._MOST_PADDING", 1):
            model(gaps, [True] * count if is_training else None)
        return watch.counts["passes"]

    assert 0 < passes(8) == passes(1) < 12


def test_the_papers_method_fetches_values_by_the_step_and_not_by_the_candidate(tiny_bases):
    model = build("paper", tiny_bases)
    model.generator = type(model.generator)(count=100)
    assert model.language_model.word_pieces
    with torch.no_grad(), Watch(model) as watch:
        assert len(model.rank_all(model.choices([model.view(GAPS[0].text)], [()]))[0]) > 50
    assert 0 < watch.counts["fetches"] < 20


@pytest.mark.parametrize("kind", ["paper", "bundled"])
def test_bfloat16_changes_scores_only_by_rounding(kind, tiny_bases):
    exact, rounded = (
        {
            one.text: one.score
            for one in build(kind, tiny_bases, bfloat16=flag)(GAPS[3:])["prediction"][0].candidates
        }
        for flag in (False, True)
    )
    assert rounded == pytest.approx(exact, abs=0.1)
    assert (rounded != exact) == (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def test_a_batch_names_its_bad_gap(tiny_bases):
    with pytest.raises(InputError, match='gap "long": the candidate'):
        build("paper", tiny_bases)([GAPS[1], Gap("long", GAPS[0].cloze, (Candidate("very " * 200),))])


def test_texts_and_marked_gaps_share_a_batch(tiny_bases):
    inputs = [
        {"id": 1, "text": "Fill a jar. Shake well. Wipe the top.", "top_k": 1},
        {"id": 2, "sentence": "Cover ______.", "context": CONTEXT},
        {"id": 3, "text": "Knead the dough. Oil a tray. Bake for an hour."},
    ]
    predictor = Predictor.by_name("implicit_references")(
        build("bundled", tiny_bases), ImplicitReferenceReader()
    )
    # A random model passes no real threshold.
    predictor.finder = gap_finding.GapFinder(
        predictor._model, gap_finding.Thresholds(0, 0, -999, -999, -999, 0)
    )
    first, _, last = together = predictor.predict_batch_json(inputs)
    assert together == approximately(list(map(predictor.predict_json, inputs)))
    assert {len(gap["candidates"]) for gap in first["implicit_references"]} == {1}
    assert [(gap["sentence"], gap["offset"]) for gap in last["implicit_references"]] == [(2, 5)]
