"""Plants one mistake at a time in the labelled recipes and protocols, and counts what `cgli check` finds.

    cgli data flow
    python benchmarks/planted_mistakes.py recipes.dev

A mistake counts as found if its own rule reports it at its own line.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from tqdm import tqdm

from cgli_allennlp import Analyzer
from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.types import Flow, MentionKind
from cgli_allennlp.flow.variations import early_moves, foreign_supplies
from cgli_allennlp.host.environment import data_folder

SEED = 13
DISCARDS = (
    "Discard the {}.",
    "Throw away the {}.",
    "Throw the {} out.",
    "Dispose of the {}.",
    "Get rid of the {}.",
    "Tip the {} into the bin.",
    "Toss the {} in the trash.",
    "Pour the {} down the drain.",
)


class Case(NamedTuple):
    rule: str
    supplies: list[str]
    sentences: list[str]
    # Where the finding belongs: any of these lines of the list, or of these sentences.
    at_supplies: tuple[int, ...] = ()
    at_sentences: tuple[int, ...] = ()


def added_supplies(flow: Flow, others: list[Flow], random: Random) -> Iterator[Case]:
    supplies, sentences = list(flow.instructions.supplies), list(flow.instructions.sentences)
    for line in foreign_supplies(flow, random.choice(others)) if supplies else ():
        at = random.randint(0, len(supplies))
        yield Case("unused-supply", [*supplies[:at], line, *supplies[at:]], sentences, at_supplies=(at,))


def dropped_supplies(flow: Flow) -> Iterator[Case]:
    """A line that the steps name only as one of a group leaves no trace, so it is not dropped."""
    supplies, sentences = list(flow.instructions.supplies), list(flow.instructions.sentences)
    for index in range(len(supplies)):
        named = tuple(one.span.sentence for one in flow.mentions or () if one.supplies == (index,))
        if named:
            yield Case(
                "unlisted-supply", supplies[:index] + supplies[index + 1 :], sentences, at_sentences=named
            )


def discards(flow: Flow, random: Random) -> Iterator[Case]:
    """The discard comes after the thing is at hand, and up to three steps before its next use."""
    supplies, sentences = list(flow.instructions.supplies), list(flow.instructions.sentences)
    last_named: dict[str, int] = {}
    for mention in flow.mentions or ():
        text, use = flow.instructions.text(mention.span), mention.span.sentence
        previous = last_named.get(names.head(text), -1 if len(mention.supplies) == 1 else None)
        last_named[names.head(text)] = use
        is_same_one = mention.kind != MentionKind.NEW or previous == -1
        is_thing = (
            mention.kind not in (MentionKind.EQUIPMENT, MentionKind.PRODUCT)
            and text.lower() not in names.PRONOUNS
        )
        if previous is not None and previous < use and use and is_same_one and is_thing:
            at = random.randint(max(previous + 1, use - 2, 1), use)
            planted = [*sentences[:at], random.choice(DISCARDS).format(text), *sentences[at:]]
            yield Case("used-after-gone", supplies, planted, at_sentences=tuple(range(at + 1, use + 2)))


def moved_steps(flow: Flow) -> Iterator[Case]:
    for sentence, position in early_moves(flow):
        sentences = list(flow.instructions.sentences)
        sentences.insert(position, sentences.pop(sentence))
        yield Case("used-before-made", list(flow.instructions.supplies), sentences, at_sentences=(position,))


def markdown(title: str, case: Case) -> tuple[str, set[int]]:
    """Returns the document, and the lines at which the finding belongs."""
    lines = [f"# {title}", "", *(("## Ingredients", "") if case.supplies else ())]
    expected = {len(lines) + 1 + index for index in case.at_supplies}
    lines += [*(f"- {supply}" for supply in case.supplies), "", "## Steps", ""]
    expected |= {len(lines) + 1 + index for index in case.at_sentences}
    return "\n".join(
        [*lines, *(f"{number}. {step}" for number, step in enumerate(case.sentences, 1))]
    ), expected


def cases_of(flow: Flow, flows: list[Flow], random: Random) -> Iterator[Case]:
    """Yields the untouched procedure, and one mistake of each kind that it has room for."""
    yield Case("", list(flow.instructions.supplies), list(flow.instructions.sentences))
    kinds = (
        added_supplies(flow, flows, random),
        dropped_supplies(flow),
        discards(flow, random),
        moved_steps(flow),
    )
    yield from (random.choice(options) for options in map(list, kinds) if options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", help="Such as recipes.dev or protocols.test.")
    parser.add_argument("--flow-model", type=Path)
    parser.add_argument("--untouched", action="store_true", help="Plant nothing.")
    parser.add_argument("--show", action="store_true", help="Print each miss and each false alarm.")
    options = parser.parse_args()
    flows, random = read_flows(f"{data_folder()}/flow#{options.part}"), Random(SEED)
    analyzer = Analyzer(kind="instructions", flow_model=options.flow_model)
    tried, right = Counter(), Counter()
    cases = [(flow, case) for flow in flows for case in cases_of(flow, flows, random)]
    cases = [(flow, case) for flow, case in cases if not (options.untouched and case.rule)]
    for flow, case in tqdm(cases, disable=None):
        text, lines = markdown(flow.instructions.title, case)
        findings = analyzer.analyze(text).findings
        outcomes = {case.rule: any(one.rule == case.rule and one.line in lines for one in findings)}
        if not case.rule:
            outcomes = {
                f"untouched, with no {level}": all(one.severity != level for one in findings)
                for level in ("error", "warning")
            }
        tried.update(outcomes.keys())
        right.update(name for name, is_right in outcomes.items() if is_right)
        if options.show and not all(outcomes.values()):
            shown = [text.splitlines()[line - 1] for line in sorted(lines)[:3]]
            print(flow.id, case.rule, shown, [(one.line, one.message) for one in findings])
    for name, count in tried.items():
        print(f"{name:28} {right[name]:3} of {count:3}  {right[name] / count:.0%}")


if __name__ == "__main__":
    main()
