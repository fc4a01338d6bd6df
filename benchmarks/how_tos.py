"""How right `cgli analyze` is. Run `python benchmarks/how_tos.py REVISIONS.tar [MEASUREMENT...]`.

`how_to_labels.jsonl` is model-labelled, and points into the articles by offset. `contradictions.jsonl` is
original and model-written. Nothing was trained or tuned on either, or on the "measuring" articles.
Real insertions come from `mined.jsonl`, or `$CGLI_MINED`, if `cgli mine` has written it.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from wikihow import articles

from cgli_allennlp import Analyzer
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.documents.reading import from_text
from cgli_allennlp.experiments.entity_fitting import head_word_scores
from cgli_allennlp.host.environment import data_folder
from cgli_allennlp.implicit.coreference import SpacyRules
from cgli_allennlp.implicit.gap_finding import Text
from cgli_allennlp.implicit.rerankers.features import head_of
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.propara.formats import read_paragraphs
from cgli_allennlp.propara.scoring import score_documents
from cgli_allennlp.text.sentences import split_sentences
from cgli_allennlp.text.syntax import parse

HERE = Path(__file__).parent
FLAG_ARTICLES = 30
GAP_ARTICLES, GAP_SENTENCES = 20, 12


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def measuring(archive: Path, count: int) -> Iterator[str]:
    texts = (text for _, text in articles(archive, "measuring"))
    return islice((text for text in texts if from_text(text).texts(Kind.STEP)), count)


def tracking(archive: Path) -> None:
    labels = {record["article"]: record for record in records(HERE / "how_to_labels.jsonl")}
    texts = dict(articles(archive, "measuring", labels))
    analyzer = Analyzer(find_conflicts=False)
    gold, found, own = set(), {"analyze": set(), "the tracker alone": set()}, ([], [])
    for name, record in labels.items():
        sentences = [texts[name][start:end] for start, end in record["steps"]]
        names = [texts[name][slice(*entity["name"])] for entity in record["entities"]]
        gold |= {
            (name, index, *event) for index, one in enumerate(record["entities"]) for event in one["events"]
        }
        grids = {
            "analyze": analyzer.analyze({"sentences": sentences}, entities=names).to_json(),
            "the tracker alone": analyzer.models.predictor("propara").predict(sentences, names),
        }
        for method, grid in grids.items():
            for index, entity in enumerate(grid["entities"]):
                found[method] |= {
                    (name, index, *event) for event in enumerate(entity["actions"]) if event[1] != "NONE"
                }
        own[0].append([entity.name for entity in analyzer.analyze({"sentences": sentences}).entities])
        own[1].append(names)
    for method, events in found.items():
        right = len(events & gold)
        print(f"{method}: {right} right of {len(events)} events found and {len(gold)} labelled")
    print("entities, by head word:", head_word_scores(*own))


def flags(archive: Path) -> None:
    analyzer = Analyzer(find_references=False)
    planted = records(HERE / "contradictions.jsonl")
    right = sum(
        tuple(one["conflict"]) in [flag.sentences for flag in analyzer.analyze(one, entities=[]).conflicts]
        for one in planted
    )
    print(f"{right} of {len(planted)} planted contradictions are found")
    results = [analyzer.analyze(text, entities=[]) for text in measuring(archive, FLAG_ARTICLES)]
    steps = sum(len(result.sentences) for result in results)
    print(f"{sum(bool(one.conflicts) for one in results)} of {len(results)} articles flagged ({steps} steps)")


def deletions(sentences: Sequence[str]) -> Iterator[tuple[int, int, str, str]]:
    """Each sentence's first object or owner that refers back: sentence, offset, the phrase, what is left."""
    later = {mention for chain in SpacyRules().chains(sentences) for mention in chain[1:]}
    for index, sentence in enumerate(sentences):
        for phrase in parse(sentence).noun_phrases:
            noun, start = phrase.token, phrase.start
            is_owner = (
                noun.head.lower_ == "of"
                and noun.head.head.pos_ == "NOUN"
                and sentence[:start].endswith(" of ")
            )
            is_whole = not phrase.is_pronoun and not any(noun.rights) and start > 0
            if (index, start, phrase.end) in later and is_whole and (is_owner or noun.dep_ == "dobj"):
                offset = start - len(" of " if is_owner else " ")
                yield index, offset, phrase.text, sentence[:offset] + sentence[phrase.end :]
                break


def gaps(archive: Path) -> None:
    finder = Analyzer().models.predictor("implicit").finder
    deleted = hits = right = raised = clean = total = 0
    for text in measuring(archive, GAP_ARTICLES):
        sentences = from_text(text[text.find("## Steps") :]).texts(Kind.STEP)[:GAP_SENTENCES]
        cuts = {index: rest for index, *rest in deletions(sentences)}
        parses = [parse(cuts[index][2] if index in cuts else one) for index, one in enumerate(sentences)]
        (found,) = finder.find([Text(parses, "")], Gap.top_k)
        matched = [
            gap for gap in found if gap.sentence in cuts and abs(gap.offset - cuts[gap.sentence][0]) <= 1
        ]
        right += sum(head_of(gap.candidates[0].text) == head_of(cuts[gap.sentence][1]) for gap in matched)
        deleted, hits, raised = deleted + len(cuts), hits + len(matched), raised + len(found)
        clean += len({gap.sentence for gap in found} - set(cuts))
        total += len(sentences) - len(cuts)
    print(
        f"deletions: {hits} of {deleted} are found, {right} with the right thing, among {raised} gaps raised"
    )
    print(f"{clean} of {total} untouched sentences get a gap")
    if (mined := Path(os.environ.get("CGLI_MINED", "mined.jsonl"))).exists():
        hits = raised = 0
        for one in records(mined):
            sentences = [*split_sentences(one["context"])[-3:], one["original"]]
            found = [
                gap
                for gap in finder.find([Text(list(map(parse, sentences)), one.get("title", ""))], Gap.top_k)[
                    0
                ]
                if gap.sentence == len(sentences) - 1
            ]
            hits, raised = (
                hits + any(abs(gap.offset - one["offset"]) <= 1 for gap in found),
                raised + len(found),
            )
        print(f"real insertions: {hits} of {len(records(mined))} are found, among {raised} gaps raised")


def filling(_: Path) -> None:
    gold = read_paragraphs(data_folder() / "propara/grids.v1.dev.tsv")
    analyzers = {fill: Analyzer(kind="process", find_references=fill) for fill in (False, True)}
    for delete in (False, True):
        cut = [{index: left for index, _, _, left in deletions(one.sentences) if delete} for one in gold]
        inputs = [
            {
                "id": one.id,
                "prompt": one.prompt,
                "sentences": [left.get(index, text) for index, text in enumerate(one.sentences)],
            }
            for one, left in zip(gold, cut, strict=True)
        ]
        for fill, analyzer in analyzers.items():
            grids = [
                replace(
                    analyzer.analyze(record, entities=one.passage.entities).paragraph, sentences=one.sentences
                )
                for record, one in zip(inputs, gold, strict=True)
            ]
            f1 = score_documents(grids, gold)["f1"]
            print(f"ProPara dev, {sum(map(len, cut))} deleted, fill={fill}: F1 {f1}")


MEASUREMENTS: dict[str, Callable[[Path], None]] = {
    one.__name__: one for one in (tracking, flags, gaps, filling)
}

if __name__ == "__main__":
    for measurement in sys.argv[2:] or MEASUREMENTS:
        MEASUREMENTS[measurement](Path(sys.argv[1]))
