"""What docs/reference.md and docs/extending.md promise. Add to this file, and take nothing out."""

import json
import os
import pkgutil
import sys
import tarfile
from pathlib import Path

import pytest
import typer
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.predictors import Predictor

from cgli_allennlp.host.features.archives import ARCHIVE_VERSION, VERSION_FILE
from cgli_allennlp.tasks import TASKS
from tests.support import (
    ARCHIVES,
    FIXTURES,
    RELEASED_MODELS,
    RELEASED_OPTIONS,
    TINY,
    approximately,
    build_model,
    call,
    read_jsonl,
)

OUTPUTS = FIXTURES / "outputs/v1"
TEXT = "# Soup\n\n1. Put the leek in a pot.\n2. Move the pot to a rack.\n"

MODELS = "--propara-model --trip-model --implicit-model --include-package"
OPTIONS = {
    "setup": "",
    "doctor": "",
    "init": "",
    "analyze": "--format --output -o --entity --add-entity --no-references --no-fill --no-conflicts "
    f"--ray {MODELS}",
    "report": "--gold --output -o",
    "serve": f"--host --port --max-bytes --max-seconds --queue {MODELS}",
    "data": "--from --to --mirror",
    "model": "",
    "export": "",
    "score": "--sentence-level --single-story --json",
    "mine": "-o --splits --coreference --workers --include-package",
    "methods": "--model --fine-tuned --archive --documents --coreference --json --include-package",
    "self-train": "-s --student --held-out -o --include-package",
    "seeds": "-s --seeds --test -o --json --include-package",
    "bundle": "-o --include-package",
}
REGISTERED = {
    "allennlp.data:DatasetReader": "propara trip implicit_references claire",
    "allennlp.predictors:Predictor": "propara trip implicit_references",
    "allennlp.models:Model": "cgli cgli_story implicit_reference_lm",
    "allennlp.training:TrainerCallback": "count_transitions calibrate_plausibility",
    "allennlp.data.samplers:BatchSampler": "story_families",
    "cgli_allennlp.modules.step_encoder:StepEncoder": "timestep_views shared_pass mention_pooling",
    "cgli_allennlp.trip.network.judges:StoryJudge": "separate_heads one_softmax",
    "cgli_allennlp.trip.network.decoding:StoryDecoder": "separate joint",
    "cgli_allennlp.implicit.generators:CandidateGenerator": (
        "language_model context most_frequent closest_ref tf_idf"
    ),
    "cgli_allennlp.implicit.rerankers:Reranker": "none perplexity combination",
    "cgli_allennlp.implicit.coreference:Coreference": "spacy_rules allennlp_models",
    "cgli_allennlp.modules.entity_finder:EntityFinder": "participants all_things",
}


@pytest.fixture(scope="module")
def analyzer():
    from cgli_allennlp import Analyzer

    switches = {"find_references": True, "fill_references": True, "find_conflicts": True}
    return Analyzer(**RELEASED_MODELS, **switches, entity_finder=None, cuda_device=-1)


def part_of(now, then):
    """`now` without the keys that were added since `then`."""
    if isinstance(then, dict):
        return {key: part_of(now[key], value) for key, value in then.items()}
    return [part_of(*both) for both in zip(now, then, strict=True)] if isinstance(then, list) else now


def test_commands_keep_their_options():
    from cgli_allennlp.cli.app import app

    commands = typer.main.get_command(app).commands
    for name, options in OPTIONS.items():
        offered = {flag for one in commands[name].params for flag in (*one.opts, *one.secondary_opts)}
        assert set(options.split()) <= offered, name


def test_registered_names():
    for base, names in REGISTERED.items():
        assert set(names.split()) <= set(pkgutil.resolve_name(base).list_available()), base


def test_installed_pth_files_find_the_hook():
    import cgli_allennlp.host.hook

    cgli_allennlp.host.hook.install()
    assert sum(type(finder).__module__ == "cgli_allennlp.host.hook" for finder in sys.meta_path) == 1


def test_bundled_models():
    from cgli_allennlp.pretrained import model_path

    for task in ("propara", "trip", "implicit"):
        assert Path(call("cgli", "model", task).stdout.strip()) == model_path(task)
        assert model_path(task).is_file()


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
@pytest.mark.parametrize("version", range(1, ARCHIVE_VERSION + 1))
def test_there_is_a_tiny_archive_of_every_version_and_task(version, task):
    path = FIXTURES / f"archives/v{version}/{task.predictor}.tar.gz"
    with tarfile.open(path) as archive:
        assert json.load(archive.extractfile(VERSION_FILE)) == {"format_version": version}
    predictor = Predictor.from_path(path, import_plugins=False)
    assert type(predictor) is Predictor.by_name(task.predictor)
    (then,) = read_jsonl(path.with_name(f"{task.predictor}.jsonl"))
    now = predictor.predict_json(read_jsonl(FIXTURES / task.predictor / "unseen.jsonl")[0])
    if task.predictor == "propara":
        # It used to say MOVE between equal states, which is never right.
        then = {
            "entities": [{key: one[key] for key in ("name", "states", "spans")} for one in then["entities"]]
        }
    if task.predictor == "flow":
        # A gap's words now come from the graph.
        then["implicit_references"] = [
            {key: gap[key] for key in ("sentence", "offset")} for gap in then["implicit_references"]
        ]
    assert part_of(now, then) == approximately(then)


def test_the_analyzer(analyzer):
    from cgli_allennlp import Analysis, Failure
    from cgli_allennlp.io.errors import InputError

    analysis = analyzer.analyze(TEXT, entities=["leek"], add_entities=["pot"])
    assert (analysis.id, analysis.title) == (None, "Soup")
    assert analysis.sentences == ("Put the leek in a pot.", "Move the pot to a rack.")
    assert [(one.line, one.start, one.end) for one in analysis.sources] == [(3, 11, 33), (4, 37, 60)]
    assert [(one.name, len(one.states)) for one in analysis.entities] == [("leek", 3), ("pot", 3)]
    assert Analysis.from_json(analysis.to_json()) == analysis
    good, bad = analyzer.analyze_many(
        [{"id": 1, "sentences": ["Boil."], "title": "Tea"}, {"id": 2}], entities=["tea"], batch_size=2
    )
    assert (good.id, good.title, type(bad), bad.id) == (1, "Tea", Failure, 2)
    assert bad.to_json() == {"format_version": 1, "id": 2, "error": bad.error}
    with pytest.raises(InputError) as raised:
        analyzer.analyze("")
    assert isinstance(raised.value, ValueError)


def test_a_stored_analysis_opens():
    from cgli_allennlp import Analysis
    from cgli_allennlp.implicit.types import FoundGap
    from cgli_allennlp.trip.types import Contradiction, Reason

    (record,) = read_jsonl(OUTPUTS / "analysis.jsonl")
    analysis = Analysis.from_json(record)
    names = [entity.name for entity in analysis.entities]
    (conflict,), (gap,) = analysis.conflicts, analysis.implicit_references
    message = 'step 5 leaves "oven" without power, but step 6 needs it powered'
    assert part_of(analysis.to_json(), record) == record
    assert conflict == Contradiction(
        (4, 5), Reason(names.index("oven"), "power", "unpowered", "powered"), conflict.confidence
    )
    assert analysis.explain(conflict) == message
    assert (type(gap), gap.sentence, gap.offset, gap.candidates[0].text) == (FoundGap, 5, 5, "the dough")
    assert [names[index] for index in analysis.summary.outputs] == ["bread"]
    title = analysis.notes[0]
    assert (title.kind, title.text, title.source.line, title.source.start) == ("title", "Simple bread", 1, 2)
    row = analysis.to_rows()[5 * len(names)]
    assert row.items() >= {"step": 6, "line": 16, "unsaid": "the dough", "conflict": message}.items()
    assert row.keys() >= {"document", "sentence", "entity", "action", "before", "after", "confidence"}
    assert "but step 6 needs it powered" in analysis.to_html()
    assert "but step 6 needs it powered" in analysis._repr_html_()
    assert message in call("cgli", "report", OUTPUTS / "analysis.jsonl").stdout


@pytest.mark.parametrize(
    ("task", "name"), [("propara", "propara"), ("trip", "trip"), ("implicit", "implicit_references")]
)
def test_stored_predictions_are_scored_and_reported(task, name, tmp_path):
    predictions, gold = OUTPUTS / f"{name}.jsonl", FIXTURES / name / "dev.jsonl"
    then = json.loads((OUTPUTS / "scores.json").read_text())[task]
    now = json.loads(call("cgli", "score", task, predictions, gold, "--json").stdout)
    assert part_of(now, then) == pytest.approx(then)
    call("cgli", "report", predictions, "--gold", gold, "-o", tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().count("<section ") == len(read_jsonl(predictions))


def test_each_output_format(tmp_path):
    (tmp_path / "soup.md").write_text(TEXT)
    options = [
        tmp_path / "soup.md",
        *RELEASED_OPTIONS,
        "--no-references",
        "--no-conflicts",
        "--entity",
        "leek",
    ]
    marks = {"table": "What happens", "json": '"sources"', "html": "<!DOCTYPE", "csv": "document,step,line"}
    for name, mark in marks.items():
        assert mark in call("cgli", "analyze", *options, "--format", name).stdout


def test_routes(monkeypatch):
    uvicorn = pytest.importorskip("uvicorn")
    apps = []
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, _: apps.append(server.config.app))
    call("cgli", "serve", "--port", "0", *RELEASED_OPTIONS)
    routes = {
        f"{method} {route.path}" for route in apps[0].routes for method in getattr(route, "methods", ())
    }
    predictors = (f"POST /predict/{name}" for name in ("propara", "trip", "implicit_references"))
    assert routes >= {"GET /", "POST /analyze", "GET /health", "GET /docs", "GET /openapi.json", *predictors}


def test_propara():
    from cgli_allennlp.propara.formats import read_paragraphs
    from cgli_allennlp.propara.predictor import ProParaPredictor
    from cgli_allennlp.propara.scoring import score_documents, score_sentences
    from cgli_allennlp.propara.types import Action, Change, Entity, Paragraph

    rain = Paragraph("1", ("Rain falls.",), (Entity.from_states("rain", ("sky", "hill")),), prompt="Why?")
    assert rain.entities[0].changes == (Change(Action.MOVE, "sky", "hill"),)
    gold = read_paragraphs(FIXTURES / "propara/dev.jsonl")
    assert score_documents(gold, gold)["f1"] == 1
    with pytest.raises(ValueError, match="no-such-folder"):
        score_sentences(gold, Path("no-such-folder"))
    predictor = Predictor.from_path(
        ARCHIVES / "propara.tar.gz", import_plugins=False, int8=True, entity_finder="all_things"
    )
    assert isinstance(predictor, ProParaPredictor)
    found = predictor.predict(["The rain falls on the hill."], entities=None, prompt="Why?")
    assert [entity["name"] for entity in found["entities"]] == ["rain", "hill"]


def test_readers_take_other_formats():
    from cgli_allennlp.implicit.formats import read_gaps
    from cgli_allennlp.implicit.reader import ImplicitReferenceReader
    from cgli_allennlp.implicit.types import Candidate, Cloze, Gap
    from cgli_allennlp.propara.reader import ProParaReader
    from cgli_allennlp.propara.types import Entity as Participant
    from cgli_allennlp.propara.types import Paragraph
    from cgli_allennlp.trip.formats import read_examples
    from cgli_allennlp.trip.reader import TripReader
    from cgli_allennlp.trip.types import Entity, Example, Story

    paragraph = Paragraph("1", ("Rain falls.",), (Participant("rain"),))
    example = Example("2", (Story(("Ann ate the pie.", "Ann cut the pie."), (Entity("pie"),)),))
    gap = Gap("3", Cloze("Cover ", " well."), (Candidate("the pan"),))
    for base, method, field, item in (
        (ProParaReader, "paragraphs", "paragraph", paragraph),
        (TripReader, "examples", "example", example),
        (ImplicitReferenceReader, "gaps", "gap", gap),
    ):
        reader = type("Reader", (base,), {method: lambda self, path, item=item: [item]})()
        assert [instance[field].metadata for instance in reader.read(os.devnull)] == [item]
    assert {type(one) for one in read_examples(FIXTURES / "trip/dev.jsonl")} == {Example}
    assert {type(one) for one in read_gaps(FIXTURES / "implicit_references/dev.jsonl")} == {Gap}


def test_a_step_encoder_of_ones_own():
    import torch

    from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
    from cgli_allennlp.modules.transformer import Transformer
    from cgli_allennlp.propara.reader import ProParaReader
    from cgli_allennlp.propara.types import Entity, Paragraph
    from cgli_allennlp.text.passage import Passage
    from cgli_allennlp.text.spans import Span

    @StepEncoder.register("one_vector", exist_ok=True)
    class OneVector(StepEncoder):
        def forward(self, passage):
            transformer = self.transformer
            ids, spans = transformer.split(passage)
            pair = transformer.pair(ids, transformer.piece_ids(passage.entities[0]))
            text, types = torch.tensor([[pair.ids], [pair.type_ids]], device=transformer.device)
            hidden = transformer.network(text, **transformer.type_arguments(types))[0][0, : 1 + len(ids)]
            pieces = hidden.expand(1, len(passage.sentences) + 1, -1, transformer.hidden_size)
            return StepEncoding(pieces[:, :, 0], pieces, torch.ones(pieces.shape[1:3], dtype=bool), spans)

    model = build_model(overrides={"model.encoder": {"type": "one_vector"}})
    instance = ProParaReader().text_to_instance(Paragraph("1", ("Rain falls.",), (Entity("rain"),)))
    assert len(model.forward_on_instance(instance)["prediction"]["entities"][0]["states"]) == 2
    passage = Passage(("Rain falls.",), ("rain",), prompt="")
    _, spans = Transformer(TINY, load_weights=False).split(passage)
    assert passage.text(Span(0, spans[0].start, spans[-1].end)) == "Rain falls."


def test_an_entity_finder_of_ones_own():
    from cgli_allennlp import Analyzer
    from cgli_allennlp.modules.entity_finder import EntityFinder

    class LastWords(EntityFinder):
        def __call__(self, sentences, prompt=""):
            return [prompt, *(sentence.split()[-1].strip(".") for sentence in sentences)]

    analyzer = Analyzer(
        **RELEASED_MODELS, find_references=False, find_conflicts=False, entity_finder=LastWords()
    )
    assert [entity.name for entity in analyzer.analyze(TEXT).entities] == ["Soup", "pot", "rack"]
    assert EntityFinder.by_name("all_things")()(["Put the leek in a pot."], "") == ["leek", "pot"]


def test_a_generator_and_a_reranker_of_ones_own():
    from cgli_allennlp.implicit.generators import CandidateGenerator
    from cgli_allennlp.implicit.reader import ImplicitReferenceReader
    from cgli_allennlp.implicit.rerankers import Reranker
    from cgli_allennlp.implicit.types import Candidate

    @CandidateGenerator.register("context_words", exist_ok=True)
    class ContextWords(CandidateGenerator):
        def __call__(self, view):
            return dict.fromkeys(view.cloze.context.strip(".").split(), 0.0)

    @Reranker.register("longest", exist_ok=True)
    class Longest(Reranker):
        def forward(self, view, proposals, given):
            return [Candidate(text, len(text), 0.5) for text in given or proposals]

    settings = {"type": "implicit_reference_lm", "generator": "context_words", "reranker": "longest"}
    model = Model.from_params(Params(settings), vocab=Vocabulary()).eval()
    predictor = Predictor.by_name("implicit_references")(model, ImplicitReferenceReader())
    found = predictor.predict_json({"context": "Fry an onion.", "sentence": "Salt ______ well."})
    assert [candidate["text"] for candidate in found["candidates"]] == ["onion", "Fry", "an"]


def test_coreference():
    from cgli_allennlp.implicit.coreference import Coreference
    from cgli_allennlp.text.spans import Span

    class Given(Coreference):
        def chains(self, sentences):
            return [[Span(0, 4, 12), Span(1, 5, 14)]]

    sentences = ["Fry an onion.", "Salt the onion."]
    assert Coreference.by_name("spacy_rules")().chains(sentences) == Given().chains(sentences)
    assert Given().antecedents(sentences, Span(1, 5, 14)) == [Span(0, 4, 12)]
