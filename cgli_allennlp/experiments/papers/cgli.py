"""The tables and figures of Ma et al. (2022). Every published figure here is from that paper."""

from itertools import islice
from statistics import mean

from cgli_allennlp.experiments.papers.workshop import Workshop, beside, table
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.scoring import score_documents, score_sentences
from cgli_allennlp.propara.scoring.document import QUESTIONS
from cgli_allennlp.trip.formats import read_examples
from cgli_allennlp.trip.scoring import Tier, pair_up, tier

_GRIDS, _STORIES = "propara/grids.v1.test.tsv", "trip/test.json"
_DOCUMENT_SCORES = ("precision", "recall", "f1")
_STATE_SCORES = ("precondition_f1", "effect_f1")
_EXAMPLES = 5


def test_scores(workshop: Workshop) -> str:
    published = {
        "paper": (80.3, 60.5, 48.3, 63.0, 62.7, 74.9, 70.0, 72.4),
        "paper_augmented": (80.8, 60.7, 46.8, 62.8, 62.4, 75.7, 70.0, 72.7),
    }
    names, rows = ("cat1", "cat2", "cat3", "macro", "micro", *_DOCUMENT_SCORES), []
    for config, figures in published.items():
        grids = read_paragraphs(workshop.best_predictions("propara", config, _GRIDS))
        scores = score_documents(grids, read_paragraphs(workshop.data(_GRIDS)))
        scores |= score_sentences(grids, workshop.data("propara/sentence_level"))
        rows.append([config, *map(beside, map(scores.__getitem__, names), figures)])
    return table(("Config, by its best run on dev", *names), rows)


def statistics(workshop: Workshop) -> str:
    published = {
        "ProPara": ((391, 3.8, 6.7), (43, 4.1, 6.7), (54, 4.4, 6.9)),
        "TRIP": ((1169, 7.0, 5.1), (474, 8.1, 5.0), (504, 8.3, 5.1)),
    }
    rows = []
    for name, figures in published.items():
        for split, (count, entities, sentences) in zip(("train", "dev", "test"), figures, strict=True):
            if name == "ProPara":
                texts = [
                    one.passage for one in read_paragraphs(workshop.data(f"propara/grids.v1.{split}.tsv"))
                ]
            else:
                pairs = read_examples(workshop.data(f"trip/{split}.json"))
                texts = [story.passage for story in {story for pair in pairs for story in pair.stories}]
            sizes = (mean(len(one.entities) for one in texts), mean(len(one.sentences) for one in texts))
            rows.append(
                [
                    name,
                    split,
                    f"{len(texts)} [{count}]",
                    f"{sizes[0]:.1f} [{entities}]",
                    f"{sizes[1]:.1f} [{sentences}]",
                ]
            )
    return table(("Data set", "Split", "Texts", "Entities in each", "Sentences in each"), rows)


def ablations(workshop: Workshop) -> str:
    published = {
        "paper": (77.3, 75.5, 76.4, 73.0, 69.8, 71.3),
        "paper_augmented": (78.5, 76.1, 77.3, 75.2, 68.8, 71.9),
        "no_squad": (76.5, 75.4, 75.9, 72.5, 68.0, 70.1),
        "no_prior": (75.6, 76.6, 76.1, 72.0, 68.1, 70.0),
        "no_go": (75.7, 76.1, 75.9, 70.2, 67.3, 68.7),
        "no_gc": (75.5, 73.2, 74.3, 73.2, 66.7, 69.8),
        "no_t": (82.3, 59.7, 69.2, 77.2, 54.3, 63.8),
        "no_e": (84.5, 48.6, 61.7, 84.9, 40.8, 55.1),
    }
    if workshop.is_small:
        # The small encoder never learned SQuAD, so this row would repeat the first.
        del published["no_squad"]
    configs = {
        name: workshop.config("propara", f"ablations/{name}" if name.startswith("no_") else name)
        for name in published
    }
    found = workshop.rows("propara", configs, _GRIDS)
    columns = [(split, score) for split in ("dev", "test") for score in _DOCUMENT_SCORES]
    rows = (
        [name, *map(beside, (found[name, split][score] for split, score in columns), figures)]
        for name, figures in published.items()
    )
    return table(("Config", *map(" ".join, columns)), rows)


def stories(workshop: Workshop) -> str:
    published = {"paper": (93.4, 76.3, 24.8, 70.8, 74.9), "paper_no_crf": (94.1, 77.3, 28.0, 72.1, 75.6)}
    found = workshop.rows("trip", {name: workshop.config("trip", name) for name in published}, _STORIES)
    names = ("accuracy", "consistency", "verifiability", *_STATE_SCORES)
    rows = (
        [name, *map(beside, (found[name, "test"][one] for one in names), published[name])]
        for name in published
    )
    baseline = ["TRIP's own baseline, not run", *(f"[{one}]" for one in (73.2, 19.1, 9.1, 51.3, 49.3))]
    return table(("Config", *names), [baseline, *rows])


def plausible_only(workshop: Workshop) -> str:
    configs = {
        "plausible_only": workshop.config("trip", "plausible_only"),
        "plausible_only_no_crf": workshop.config("trip", "plausible_only", {"model.use_crf": False}),
    }
    found = workshop.rows("trip", configs, _STORIES)
    return table(
        ("Config", *_STATE_SCORES),
        ([name, *(beside(found[name, "test"][one]) for one in _STATE_SCORES)] for name in configs),
    )


def unverifiable(workshop: Workshop) -> str:
    predictions = read_examples(workshop.best_predictions("trip", "paper_no_crf", _STORIES))
    pairs = pair_up(predictions, read_examples(workshop.data(_STORIES)))
    consistent = (pair for pair in pairs if tier(*pair) == Tier.CONSISTENCY)
    rows = []
    for predicted, gold in islice(consistent, _EXAMPLES):
        accused = 1 - (gold.plausible_story or 0)
        story, (first, second) = gold.stories[accused], gold.conflict or (0, 0)
        wrong = (
            f"{entity.name}, {attribute.name}: {('unknown', *attribute.values)[ours]}, "
            f"not {('unknown', *attribute.values)[right]}"
            for answer, entity in zip(predicted.stories[accused].entities, story.entities, strict=True)
            for states in (
                (answer.effects[first], entity.effects[first]),
                (answer.preconditions[second], entity.preconditions[second]),
            )
            for attribute, ours, right in zip(gold.attributes, *states, strict=True)
            if ours and ours != right
        )
        rows.append(
            [gold.id, story.sentences[first], story.sentences[second], "; ".join(wrong) or "none claimed"]
        )
    return table(("Pair", "Earlier sentence", "Later sentence", "Wrong states"), rows)


def questions(workshop: Workshop) -> str:
    grids = read_paragraphs(workshop.best_predictions("propara", "paper", _GRIDS))
    scores = score_documents(grids, read_paragraphs(workshop.data(_GRIDS)))
    shares = {
        f"{one} {side}": scores[f"{one}_{side}"] for one in QUESTIONS for side in ("precision", "recall")
    }
    shown = table(("Question", "Score"), ((name, beside(share)) for name, share in shares.items()))
    return f"{shown}\n\n{workshop.bar_chart('cgli-figure-4', shares)}"


def side_by_side(workshop: Workshop) -> str:
    """The paper sets its model beside TSLM and KOALA. Two ablations lack what those two lack."""
    gold = read_paragraphs(workshop.data(_GRIDS))
    paragraph = next((one for one in gold if "exhaust" in one.passage.entities), gold[0])
    grids = {"gold": paragraph}
    for name in ("paper", "ablations/no_go", "ablations/no_t"):
        predictions = read_paragraphs(workshop.best_predictions("propara", name, _GRIDS))
        grids[name] = next(one for one in predictions if str(one.id) == str(paragraph.id))
    return "\n\n".join(
        table(
            (entity.name, *grids),
            zip(
                ("At the start", *paragraph.sentences),
                *(one.entities[index].states for one in grids.values()),
                strict=True,
            ),
        )
        for index, entity in enumerate(paragraph.entities)
    )
