"""Plants mistakes of each kind in published Markdown documents, and counts those that the rules find.

    python benchmarks/planted_in_documents.py FOLDER --part held-out

Every third file is held out, and the rules were adjusted only to the others. A mistake counts as found if its
own rule gives an error or a warning at its own line or about its own thing, which the unchanged file did not
have.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from tqdm import tqdm

from cgli_allennlp import Analysis, Analyzer
from cgli_allennlp.documents.document import Document, Part
from cgli_allennlp.documents.reading import from_text
from cgli_allennlp.flow.names import stems, supply_name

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
    "Feed the {} to the dog.",
    "Chuck out the {}, which is not needed.",
    "The {} can now be thrown away.",
    "Scrape the {} onto the compost heap.",
)
PANTRY = set(stems("salt pepper water oil ice"))
MEASURED = re.compile(
    r"(\d+(?:/\d)?) ?(g|ml|cups?|tbsp|tsp|oz|tablespoons?|teaspoons?)\b\.? (?:of )?", re.IGNORECASE
)


class Planted(NamedTuple):
    """Puts `words` in place of the characters from `start` to `end`."""

    start: int
    end: int
    words: str
    # Where the finding belongs, if not at the change: offsets in the unchanged text.
    at: tuple[int, ...] = ()


def line_of(text: str, offset: int) -> tuple[int, int]:
    return text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text)


def named(document: Document) -> Iterator[tuple[Part, str, list[re.Match[str]]]]:
    """Yields each supply whose last word the steps have and no other line has, with that word's uses."""
    for supply in document.supplies:
        word = supply_name(supply.plain.text).split()[-1].lower()
        others = stems(" ".join(one.plain.text for one in document.supplies if one is not supply))
        if (
            word.isalpha()
            and "optional" not in supply.text.lower()
            and stems(word)
            and stems(word)[0] not in {*others, *PANTRY}
            and not supply.is_equipment
        ):
            pattern = re.compile(rf"\b(?:the )?{word}\b", re.IGNORECASE)
            if uses := [one for step in document.steps for one in in_part(document, step, pattern)]:
                yield supply, word, uses


def in_part(document: Document, part: Part, pattern: re.Pattern[str] | str) -> Iterator[re.Match[str]]:
    return re.compile(pattern).finditer(document.text, part.source.start, part.source.end)


def in_steps(document: Document, pattern: str) -> Iterator[re.Match[str]]:
    return (one for step in document.steps for one in in_part(document, step, f"(?i){pattern}"))


def in_list(document: Document, other: Document, random: Random) -> Iterator[tuple[str, Planted]]:
    text, own = document.text, set(stems(document.text))
    foreign = [one.text for one in other.supplies if own.isdisjoint(stems(supply_name(one.plain.text)))]
    foreign = [
        one
        for one in foreign
        if re.match(r"\d", one) and not re.search(r"(?i)option|serv|garnish|\bfor\b", one)
    ]
    for supply in (one for one in document.supplies if not one.is_equipment):
        start, end = line_of(text, supply.source.start)
        bullet, at = text[start : supply.source.start], supply.source.start
        yield "duplicate-supply", Planted(end, end, text[start:end])
        if foreign:
            yield "unused-supply", Planted(start, start, f"{bullet}{random.choice(foreign)}\n")
        if amount := MEASURED.match(text, at):
            yield (
                "missing-unit",
                Planted(at, amount.end(), random.choice((f"{amount[1]} ", f"2 1/ {amount[2]} "))),
            )
            if amount[2] in ("g", "ml") and "/" not in amount[1] and "(" not in supply.text:
                ounces = int(amount[1]) / 28.4 * random.choice((0.4, 2, 3))
                wrong = f"{ounces:.1f} {'oz' if amount[2] == 'g' else 'fl oz'}"
                yield "wrong-conversion", Planted(amount.end(2), amount.end(2), f" ({wrong})")
            if re.search(r"(?i)salt|baking (?:soda|powder)", supply.text) and amount[2].lower().startswith(
                "t"
            ):
                yield "implausible-value", Planted(*amount.span(2), "cup")


def across(document: Document, random: Random) -> Iterator[tuple[str, Planted]]:
    for supply, word, uses in named(document):
        yield (
            "unlisted-supply",
            Planted(*line_of(document.text, supply.source.start), "", tuple(one.start() for one in uses)),
        )
        first = uses[0]
        if (
            (amount := MEASURED.match(supply.text))
            and "/" not in amount[1]
            and first[0].lower().startswith("the ")
        ):
            wrong = f"{int(amount[1]) * random.choice((0.5, 2, 3, 10)):g} {amount[2]} of {word}"
            yield "amount-mismatch", Planted(*first.span(), wrong)
        step = next(one for one in document.steps if one.source.end > uses[-1].start())
        if uses[-1][0].lower().startswith("the "):
            yield (
                "used-after-gone",
                Planted(
                    step.source.start,
                    step.source.start,
                    random.choice(DISCARDS).format(word) + " ",
                    (uses[-1].start(),),
                ),
            )


def in_method(document: Document, random: Random) -> Iterator[tuple[str, Planted]]:
    for time in in_steps(document, r"\bfor \d+( min\w*)"):
        yield "missing-unit", Planted(*time.span(1), "")
    for time in in_steps(document, r"\b(?:bake|fry|boil|simmer|cook|roast)\b[^.]*? for \d\d (min\w*)"):
        yield "implausible-value", Planted(*time.span(1), "hours")
    for heat in in_steps(document, r"\b([12]\d\d|[34]\d\d) ?[°º]? ?([CF])\b(?![ /(]+\d)"):
        is_celsius = heat[2].upper() == "C"
        yield (
            "implausible-value",
            Planted(*heat.span(), f"{heat[1]}{random.choice((' °F', '0 °C')) if is_celsius else ' °C'}"),
        )
        wrong = int(heat[1]) * 1.8 + 32 + 60 if is_celsius else (int(heat[1]) - 32) / 1.8 - 40
        yield (
            "wrong-conversion",
            Planted(heat.end(), heat.end(), f" ({round(wrong, -1):.0f} °{'F' if is_celsius else 'C'})"),
        )
    numbered = [
        step for step in document.steps if (step.source.label or "").isdigit() and step.text.endswith(".")
    ]
    for step in numbered[1:]:
        last = max(int(one.source.label) for one in numbered)
        wrong = (
            f"Repeat step {last + 3}.",
            f"Repeat steps 1-{last + 4}.",
            f"Add the mixture from step {last + 5}.",
        )
        yield "bad-step-reference", Planted(step.source.end, step.source.end, f" {random.choice(wrong)}")


def is_found(rule: str, planted: Planted, before: Analysis, after: Analysis) -> bool:
    shift = len(planted.words) - (planted.end - planted.start)
    offsets = [one + shift * (one >= planted.end) for one in planted.at] or [planted.start]
    lines = {after.document.text.count("\n", 0, one) + 1 for one in offsets}
    old, new = (
        [one for one in analysis.findings if one.rule == rule and one.severity != "suggestion"]
        for analysis in (before, after)
    )
    # A dropped line may be missed first under another of its words.
    dropped = (
        set(stems(before.document.text[planted.start : planted.end])) if rule == "unlisted-supply" else set()
    )
    added = [one for one in new if one.message not in {other.message for other in old}]
    is_named = any(dropped.intersection(stems(one.message.split('"')[1])) for one in added if dropped)
    return len(new) > len(old) and (is_named or any(one.line in lines for one in new))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("working", "held-out"), default="working")
    parser.add_argument("--each", type=int, default=40, help="The most mistakes of one kind.")
    parser.add_argument("--flow-model", type=Path)
    parser.add_argument(
        "--show", action="store_true", help="Print each miss, and each finding of the unchanged files."
    )
    options = parser.parse_args()
    files = sorted(filter(Path.is_file, options.folder.rglob("*")))
    files = [
        one
        for at, one in enumerate(files)
        if (at % 3 == 2) == (options.part == "held-out") and one.suffix == ".md"
    ]
    documents = {file: from_text(file.read_text(encoding="utf-8")) for file in files}
    analyzer, random = Analyzer(flow_model=options.flow_model), Random(SEED)
    tried, found, unchanged = Counter(), Counter(), Counter()
    for file in tqdm(random.sample(files, len(files)), disable=None):
        document = documents[file]
        if not document.steps:
            continue
        before = analyzer.analyze(document.text)
        unchanged.update(f"{one.severity} [{one.rule}]" for one in before.findings)
        for one in before.findings if options.show else ():
            print(f"{file.name}:{one.line} {one.severity} [{one.rule}] {one.message}")
        possible = [
            *in_list(document, documents[random.choice(files)], random),
            *across(document, random),
            *in_method(document, random),
        ]
        for rule, planted in dict(random.sample(possible, len(possible))).items():
            if tried[rule] < options.each:
                after = analyzer.analyze(
                    document.text[: planted.start] + planted.words + document.text[planted.end :]
                )
                tried[rule] += 1
                found[rule] += (is_hit := is_found(rule, planted, before, after))
                if options.show and not is_hit:
                    text, at = after.document.text, planted.start
                    print(
                        f"MISSED {rule} {file.name}: {document.text[at : planted.end]!r} "
                        f"-> {text[slice(*line_of(text, at))]!r}"
                    )
    for rule, count in sorted(tried.items()):
        print(f"{rule:20} {found[rule]:3} of {count:3}  {found[rule] / count:.0%}")
    print(f"In {len(files)} unchanged documents:", dict(sorted(unchanged.items())))


if __name__ == "__main__":
    main()
