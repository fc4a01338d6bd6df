"""Settles which lines of the list each phrase of the steps names: by its words, and then by their meaning."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.supplies.catch_alls import catch_alls, is_excepted
from cgli_allennlp.analysis.supplies.counting import lacks_unit
from cgli_allennlp.analysis.supplies.lines import (
    Fit,
    Line,
    is_kind_word,
    is_same_word,
    listed_stems,
    name_of,
    stems,
    using,
)
from cgli_allennlp.analysis.supplies.pantry import is_in_pantry
from cgli_allennlp.analysis.supplies.phrases import Phrase, phrases_in
from cgli_allennlp.analysis.supplies.types import SupplyUses, Use
from cgli_allennlp.documents.document import Kind
from cgli_allennlp.flow.types import ActionKind, Genre, MentionKind
from cgli_allennlp.flow.verbs import is_hedged
from cgli_allennlp.modules.word_knowledge import WordKnowledge
from cgli_allennlp.text.quantities.quantity import folded
from cgli_allennlp.text.quantities.units import Dimension
from cgli_allennlp.text.spans import Span

SURELY_A_SUPPLY = 0.85
MAYBE_A_TOOL = 0.3
_MAYBE_A_SUPPLY = 0.5
_SURELY_A_TOOL, _LABWARE = 0.8, 0.75
_ENTAILED = 0.8
# A word that the model does not know seems to entail many others. A line that has its use needs more proof.
_SURELY_ENTAILED = 0.985
_LEAST_CONFIDENCE, _SURELY_TAGGED = 0.25, 0.7
_ALIKE = 0.27

_VAGUE = listed_stems("supplies.vague")
_NO_SUPPLY = listed_stems("amounts.regions", "supplies.needs_no_line")
_BLENDS = frozenset(stems("mix seasoning spice"))
_MIXTURES = listed_stems("checks.mixtures")
# More than this is not for greasing or seasoning.
_MOST_IMPLIED_MILLILITRES = 50
# A line with one of these says what it is for, or that it can be left out.
_NEEDS_NO_STEP = re.compile(
    r"\b(?:optional\w*|garnish\w*|toppings?|accompaniments?|if|as (?:needed"
    r"|desired|required)|to (?:serve|decorate|taste)"
    r"|(?:for|to) (?:the )?(?:\w+ing|fry|grease|dust|brush|coat|top|decoration|pan|tin)|serving)\b"
)
# The lines under such a heading are suggestions.
_CHOICE = re.compile(r"\b(?:choices?|choose|any of|one of|options|suggest\w*|recommend\w*)\b")
_OFFERED = re.compile(
    r"\b(?:serve[ds]?|serving|enjoy|eat|pairs?|goes|such as|like|e\.g|optional\w*"
    r"|instead of|without|no(?! more| longer))\b"
)
_NEXT_CLAUSE = re.compile(r"[,;] (?:and|then) (?=\w+ )")
# Each of these verbs takes its things without naming them.
_IMPLIED = {
    "season": ("salt", "pepper"),
    "greas": ("oil", "butter", "spray"),
    "fri": ("oil",),
    "boil": ("water",),
}


def match_supplies(analysis: Analysis, words: WordKnowledge) -> SupplyUses:
    found, document = SupplyUses(), analysis.document
    lines = [Line.of(index, part, document.synonyms) for index, part in enumerate(document.supplies)]
    listed = dict.fromkeys(line.part.source.section for line in lines)
    for section in listed:
        own = [line for line in lines if line.part.source.section == section]
        _Section(analysis, section, own, words).add_to(found)
    found.measured = [line.index for line in lines if lacks_unit(line, words)]
    return found


class _Section:
    def __init__(self, analysis: Analysis, section: int, lines: list[Line], words: WordKnowledge) -> None:
        self._analysis, self._lines, self._words = analysis, lines, words
        steps = enumerate(analysis.document.steps)
        self._steps = {index: step for index, step in steps if step.source.section == section}
        self._notes = [one for one in analysis.notes if one.source.section == section]
        self._phrases = list(phrases_in(analysis, section))

    def add_to(self, found: SupplyUses) -> None:
        if not self._steps:
            return
        self._match_by_words()
        self._match_by_meaning()
        uses = [one.use for one in self._phrases if one.lines and not is_excepted(one.before)]
        named = {line for use in uses for line in use.lines}
        uses += [use for line in self._lines if line.index not in named for use in self._untagged(line)]
        named = {line for use in uses for line in use.lines}
        unnamed = [line for line in self._lines if line.index not in named]
        taking = list(catch_alls(self._steps, self._phrases, unnamed))
        unnamed = [line for line in unnamed if not self._needs_no_step(line, named)]
        taking = [
            replace(use, lines=tuple(line.index for line in unnamed if line.index in use.lines))
            for use in taking
        ]
        taken = {line for use in taking for line in use.lines}
        unused = [line for line in unnamed if line.index not in taken and not self._is_tool(line)]
        unlisted = self._unlisted()
        found.uses += sorted(uses, key=lambda use: use.span)
        found.catch_alls += taking
        found.unused += [line.index for line in unused]
        found.unlisted += [phrase.use for phrase in unlisted]
        found.confusions += [
            (line.index, one.use) for line in unused for one in unlisted if self._alike(line, one)
        ]

    def _match_by_words(self) -> None:
        for phrase in self._phrases:
            fits = {line.index: self._fit(line, phrase) for line in self._lines}
            phrase.fit = max(fits.values())
            # "The onion mixture" has the onions in it.
            if phrase.fit >= (Fit.MODIFIER if phrase.is_new else Fit.DERIVED):
                phrase.lines = [index for index, fit in fits.items() if fit == phrase.fit]
        claimed = {line for one in self._phrases if one.fit == Fit.EXACT and one.is_new for line in one.lines}
        for phrase in self._phrases:
            if (
                phrase.is_new
                and phrase.lines
                and claimed.issuperset(phrase.lines)
                and self._is_another(phrase)
            ):
                phrase.fit, phrase.lines = Fit.RIVAL, []

    def _fit(self, line: Line, phrase: Phrase) -> Fit:
        fit = line.fit(phrase.text)
        # A "baking tin" has nothing to do with baking powder.
        if phrase.mention.kind == MentionKind.EQUIPMENT and not _within_line(stems(phrase.text)[-1], line):
            fit = min(fit, Fit.RIVAL)
        is_with_salt = re.search(r"\bsalt\W+(?:and )?$", phrase.before) or re.match(
            r"\W+(?:and )?salt\b", phrase.after
        )
        is_seasoning = is_with_salt and name_of(phrase.text) == name_of("pepper")
        is_vegetable = line.read.amounts and not line.read.unit
        return Fit.NONE if is_seasoning and is_vegetable else fit

    def _is_another(self, phrase: Phrase) -> bool:
        """Tells "sesame oil" from "the oil" that another step took, and "garlic" from "garlic powder"."""
        if phrase.fit == Fit.MODIFIER:
            return not phrase.mention.supplies
        lines = [line for line in self._lines if line.index in phrase.lines]
        is_piece = all(
            name_of(phrase.text)[-1:] != name_of(one)[-1:] for line in lines for one in line.phrases
        )
        return phrase.fit == Fit.NARROWER and not is_piece and not is_in_pantry(phrase.text)

    def _match_by_meaning(self) -> None:
        """Asks first of the lines that nothing has named, since each question takes time."""
        named = {line for one in self._phrases if not is_excepted(one.before) for line in one.lines}
        free = [line for line in self._lines if line.index not in named]
        # Such a line is no likelier to be meant for having no use yet.
        named |= {line.index for line in free if _NEEDS_NO_STEP.search(folded(line.part.plain.text))}
        free = [line for line in free if line.index not in named]
        # "The fruit" may be the bananas, though it shares a word with the fruit preserves.
        loose = (
            one
            for one in self._phrases
            if not one.lines or (one.fit <= Fit.MODIFIER and " " not in one.words)
        )
        doubtful = list(filter(self._may_name_a_line, loose))
        self._ask(((phrase, line) for phrase in doubtful for line in free), is_free=True)
        unmatched = self._unlisted()
        others = [line for line in self._lines if line.index in named]
        self._ask(
            ((phrase, line) for phrase in unmatched if phrase in doubtful for line in others), is_free=False
        )

    def _may_name_a_line(self, phrase: Phrase) -> bool:
        name = name_of(phrase.text)
        is_vague = not name or (len(name) == 1 and name[0] in _VAGUE) or name[-1] == stems("mixture")[0]
        return not is_vague and phrase.mention.kind != MentionKind.EQUIPMENT and not is_in_pantry(phrase.text)

    def _ask(self, candidates: Iterable[tuple[Phrase, Line]], is_free: bool) -> None:
        questions = [(phrase, line, list(_questions(phrase, line, is_free))) for phrase, line in candidates]
        answers = self._words.entailment(pair for *_, pairs in questions for pair in pairs)
        for phrase, line, pairs in questions:
            if any(answers[pair] >= (_ENTAILED if is_free else _SURELY_ENTAILED) for pair in pairs):
                phrase.lines.append(line.index)

    def _untagged(self, line: Line) -> Iterator[Use]:
        """The tagger may miss a name, or it may be a verb, as in "Butter the tin"."""
        heads = {name[-1] for name in map(name_of, line.main) if name}
        settled = [one.span for one in self._phrases if one.lines or one.is_new]
        for index, step in self._steps.items():
            for word in re.finditer(r"\w+", step.plain.text):
                is_settled = any(
                    one.sentence == index and one.start <= word.start() < one.end for one in settled
                )
                # "Garlic-ginger" has both.
                is_settled &= not step.plain.text.startswith("-", word.end())
                is_settled |= is_excepted(folded(step.plain.text[: word.start()]))
                if not is_settled and any(
                    is_same_word(own, head) for own in stems(word[0]) for head in heads
                ):
                    yield Use(Span(index, *word.span()), word[0], (line.index,), is_new=True, is_literal=True)

    def _needs_no_step(self, line: Line, named: set[int]) -> bool:
        part = line.part
        if part.is_equipment or part.taken_by is not None or not line.main:
            return True
        said = {stem for step in self._steps.values() for stem in stems(step.plain.text)}
        implied = {name_of(one) for verb, things in _IMPLIED.items() if verb in said for one in things}
        # "Fry" does not take the olive oil where the steps heat coconut oil.
        implied -= {name_of(one.text)[-1:] for one in self._phrases if one.is_new and not one.lines}
        volumes = (one.to("millilitre").low for one in line.read.amounts if one.dimension == Dimension.VOLUME)
        if max(volumes, default=0) > _MOST_IMPLIED_MILLILITRES and "fri" not in said:
            implied = set()
        names = [name for name in map(name_of, line.main) if name]
        group = [one.index for one in self._lines if one.part.group == part.group]
        # "Prepare the batter" uses all that is listed under "Batter".
        is_taken_whole = (
            not said.isdisjoint(stems(part.group)) and len(named.intersection(group)) < len(group) / 2
        )
        remarks = {stem for note in self._notes if note.kind == Kind.NOTE for stem in stems(note.plain.text)}
        return (
            bool(_NEEDS_NO_STEP.search(folded(f"{part.group}: {part.plain.text}")))
            or bool(_CHOICE.search(folded(part.group)))
            or any(
                name[-1:] in implied for name in names if is_in_pantry(" ".join(name)) or name[-1] != "pepper"
            )
            or is_taken_whole
            or any(remarks.issuperset(name) for name in names)
        )

    def _is_tool(self, line: Line) -> bool:
        """Steps seldom name their tools. A part is none if the tools are listed apart."""
        name = folded(line.read.name or line.main[0]).split()
        # A lab lists its tubes and flasks among the materials, with their sizes before or after them.
        is_protocol = self._analysis.flow and self._analysis.flow.genre == Genre.PROTOCOL
        if is_protocol and any(self._words.tool(word) >= _LABWARE for word in name if word.isalpha()):
            return True
        if _is_measured(line) or any(one.part.is_equipment for one in self._lines):
            return False
        is_among_foods = sum(map(_is_measured, self._lines)) >= len(self._lines) / 3
        return self._words.tool(name[-1]) >= (_SURELY_A_TOOL if is_among_foods else MAYBE_A_TOOL)

    def _unlisted(self) -> list[Phrase]:
        firsts: dict[tuple[str, ...], Phrase] = {}
        for phrase in self._phrases:
            firsts.setdefault(name_of(phrase.text), phrase)
        return [phrase for phrase in firsts.values() if not phrase.lines and self._is_a_supply(phrase)]

    def _is_a_supply(self, phrase: Phrase) -> bool:
        """Leaves out alternatives, asides, serving suggestions, pieces of things, and what steps make."""
        name, before, replay = name_of(phrase.text), phrase.before, self._analysis.replay
        assert replay
        if not name or not self._is_brought_in(phrase) or self._is_vague(phrase):
            return False
        is_usual = self._words.supply(phrase.words.split()[-1]) >= _MAYBE_A_SUPPLY
        if (phrase.mention.confidence or 1) < (_LEAST_CONFIDENCE if is_usual else _SURELY_TAGGED):
            return False
        # What is taken out of something is a part of that, such as the seeds.
        if replay.actions[phrase.mention.action].kind in (ActionKind.SEPARATE, ActionKind.DISCARD):
            return False
        is_aside = (
            before.count("(") > before.count(")")
            or re.search(r"(?:\bor|/) ?(?:\w+ )?$", before)
            or re.match(r" ?(?:or\b|/)", phrase.after)
        )
        is_offered = (
            _OFFERED.search(before)
            or is_hedged(replay, phrase.mention.action)
            or re.search(r"\b(?:optional\w*|if (?:desired|you))\b", _NEXT_CLAUSE.split(phrase.after)[0])
        )
        headings = [one for one in self._notes if one.kind == Kind.HEADING]
        # What is brought in under "Mashed potatoes" is not yet that dish.
        start = self._steps[phrase.span.sentence].source.start
        own = [one for one in headings if one.source.start < start][-1:]
        headings = [one for one in headings if one not in own]
        earlier = (one for at in range(phrase.mention.action) for one in replay.mentions_of(at))
        made = [*(one.plain.text for one in headings), *(line.part.group for line in self._lines)]
        made += [replay.instructions.text(one.span) for one in earlier if one.kind == MentionKind.PRODUCT]
        is_made = any(name[-1:] == stems(text)[-1:] for text in made)
        return not (is_aside or is_offered or is_made or phrase.after.startswith((" of ", " from ")))

    def _is_vague(self, phrase: Phrase) -> bool:
        """Tells "the spices" and "the noodle spices" from "poultry seasoning", which one buys."""
        *kind, noun = name_of(phrase.text)
        if noun in _BLENDS and kind:
            return any(set(kind).intersection(stems(line.read.text)) for line in self._lines)
        return noun in _VAGUE | _NO_SUPPLY or (not kind and noun in _MIXTURES)

    def _is_brought_in(self, phrase: Phrase) -> bool:
        """The tagger takes "the chocolate" for a result if the list has none, so the noun has a say too."""
        noun = phrase.words.split()[-1]
        if phrase.is_new:
            return is_kind_word(noun)
        # "The purée" may follow "Purée the peas".
        earlier = (self._analysis.title, *self._analysis.sentences[: phrase.span.sentence], phrase.before)
        is_known = not set(stems(noun)).isdisjoint(stems(" ".join(earlier)))
        return (
            phrase.mention.kind != MentionKind.EQUIPMENT
            and not (is_known and phrase.mention.kind == MentionKind.RESULT)
            and self._words.supply(noun) >= SURELY_A_SUPPLY
        )

    def _alike(self, line: Line, phrase: Phrase) -> bool:
        if line.fit(phrase.text) > Fit.NONE:
            return True
        nouns = (text.split()[-1] for text in (line.main[0], phrase.words))
        return not is_in_pantry(phrase.text) and self._words.likeness(*nouns) >= _ALIKE


def _within_line(stem: str, line: Line) -> bool:
    return any(is_same_word(stem, own) for own in stems(" ".join((line.read.text, *line.phrases))))


def _is_measured(line: Line) -> bool:
    return bool(line.read.unit) and line.read.amounts[0].start < 4


def _questions(phrase: Phrase, line: Line, is_free: bool) -> Iterator[tuple[str, str]]:
    """Either may be the wider word: "the cheese" for a listed cheddar, or "parmesan" for a listed cheese."""
    if _differ_in_size(phrase.text, line.read.text):
        return
    for listed in line.main[:3]:
        yield using(listed), using(phrase.words)
        if is_free and phrase.is_new and phrase.fit == Fit.NONE and not is_in_pantry(listed):
            yield using(phrase.words), using(listed)


def _differ_in_size(first: str, second: str) -> bool:
    sizes = [
        {stem for stem in stems(text) if re.fullmatch(r"m[\d.]+(?:x\d+)?", stem)} for text in (first, second)
    ]
    return all(sizes) and not any(
        one.startswith(other) or other.startswith(one) for one in sizes[0] for other in sizes[1]
    )
