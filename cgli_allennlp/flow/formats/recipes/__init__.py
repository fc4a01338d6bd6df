"""Joins CURD, RISeC and CookDial, which label the same recipes, under RISeC's split."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from cgli_allennlp.flow.formats.recipes import cookdial, curd, risec
from cgli_allennlp.flow.formats.recipes.graph import RecipeGraph
from cgli_allennlp.flow.scoring import OPEN
from cgli_allennlp.flow.types import AnswerKey, Flow, Instructions
from cgli_allennlp.io.errors import InputError


def read(folder: Path, split: str) -> list[Flow]:
    """Returns the recipes of one `split` from the data sets' `folder`."""
    commands = {curd.letters(path.name.partition(".rcp")[0]): path for path in folder.glob("curd/*.xml")}
    graphs = {path.name.partition("_")[0]: path for path in folder.glob("cookdial/*.json")}
    flows = []
    for path in sorted(folder.glob(f"risec/{split}/*.txt")):
        number, _, title = path.stem.replace("_", " ").partition(" ")
        if curd.letters(title) not in commands or number not in graphs:
            raise InputError(f"{folder}: curd/ or cookdial/ lacks {title}. Run `cgli data flow`.")
        flows.append(_flow(path, title, curd.read(commands[curd.letters(title)]), graphs[number]))
    if not flows:
        raise InputError(f"{folder}: there are no recipes in risec/{split}/. Run `cgli data flow`.")
    return flows


def _flow(path: Path, title: str, recipe: curd.Recipe, links: Path) -> Flow:
    sentences, verbs = risec.read(path)
    instructions = Instructions(sentences, tuple(recipe.supplies), title)
    graph = RecipeGraph(instructions, recipe, cookdial.read(links))
    labelled: dict[int, curd.Sentence] = {}
    for steps, counterparts, is_same in _aligned(sentences, recipe.sentences):
        graph.add([verb for verb in verbs if verb.span.sentence in steps], counterparts)
        if is_same:
            labelled[steps[0]] = counterparts[0]
    cells = [labelled.get(step) for step in range(len(sentences))]
    supplies = range(len(recipe.supplies))
    key = AnswerKey(
        tuple(verb.span for verb in verbs),
        {verb.span: tuple(verb.fillers) for verb in verbs if verb.fillers is not None},
        tuple(
            tuple(None if not cell or supply in cell.unsure else supply in cell.handled for cell in cells)
            for supply in supplies
        ),
        tuple(tuple(cell.places[supply] if cell else OPEN for cell in cells) for supply in supplies),
    )
    return graph.flow(path.stem, key)


def _aligned(
    steps: tuple[str, ...], sentences: list[curd.Sentence]
) -> Iterator[tuple[range, list[curd.Sentence], bool]]:
    """Yields RISeC's steps with CURD's sentences: one for one, or in runs where the two split differently."""
    texts = [curd.letters(sentence.text) for sentence in sentences]
    matcher = SequenceMatcher(None, list(map(curd.letters, steps)), texts, autojunk=False)
    for change, start, stop, first, last in matcher.get_opcodes():
        if change == "equal":
            for step, sentence in zip(range(start, stop), sentences[first:last], strict=True):
                yield range(step, step + 1), [sentence], True
        else:
            yield range(start, stop), sentences[first:last], False
