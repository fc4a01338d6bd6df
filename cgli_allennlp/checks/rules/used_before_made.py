import re
from collections.abc import Iterator

from cgli_allennlp.analysis.finding import Finding, Severity
from cgli_allennlp.analysis.kinds import Answer, DocumentKind
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.things import is_material
from cgli_allennlp.flow.types import ActionKind, Mention, MentionKind
from cgli_allennlp.flow.verbs import has_verb
from cgli_allennlp.text.word_lists import word_list, word_set
from cgli_allennlp.text.words import root

_KEPT = word_set("checks.kept")
_TAKEN_FOR_GRANTED = word_set("checks.unlisted")
_MAKING = word_list("checks.making")
_PARTS = frozenset(map(names.head, word_set("checks.parts")))
_MIXTURES = frozenset(map(names.head, word_set("checks.mixtures")))
_OWNERS = word_set("pronouns.things")
_KEEPING = frozenset(map(root, word_set("checks.keeping")))


@Rule.register("used-before-made")
class UsedBeforeMade(Rule):
    """A result is used before any step makes it or sets it aside.

    ```markdown
    1. Pour the batter into the tin.
    2. Whisk the eggs, sugar and flour to make a batter.
    ```

    It is an error where a later step says that it makes the thing. It is a warning for "the batter" that only
    a later step could mix, and for "the reserved water" if no step has kept any. A text with no list of
    supplies may fairly start from "the dough".
    """

    severity = Severity.ERROR
    needs = (Answer.CONFLICTS,)
    kinds = (DocumentKind.INSTRUCTIONS,)
    least_confidence = 0.5

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        replay = analysis.replay
        # What is gone is missing too, and has a rule of its own.
        reported = {conflict.sentences[1] for conflict in analysis.conflicts}
        for mention in filter(is_material, (analysis.flow and analysis.flow.mentions) or ()):
            if replay is None or mention.span.sentence in reported:
                continue
            text, source = replay.instructions.text(mention.span), analysis.source_at(*mention.span)
            if _is_never_kept(analysis, replay, mention):
                message = f'"{text}" is used, but no earlier step sets any aside. Say where to keep some.'
                yield self.lessened(self.finding(source, message, mention.confidence), Severity.WARNING)
            elif mention.unmade >= self.least_confidence and (maker := _maker(replay, mention)) is not None:
                step = replay.actions[maker].span.sentence
                message = (
                    f'"{text}" is used before {analysis.numbering.name(step)} makes it. Check their order.'
                )
                finding = self.finding(source, message, mention.unmade, [analysis.sources[step]])
                yield (
                    finding if _says_making(replay, maker, text) else self.lessened(finding, Severity.WARNING)
                )
            else:
                continue
            reported.add(mention.span.sentence)


def _is_never_kept(analysis: Analysis, replay: Replay, mention: Mention) -> bool:
    span, sentences = mention.span, replay.instructions.sentences
    words = sentences[span.sentence][: span.end].lower().split()
    if _KEPT.isdisjoint(words[-1 - len(replay.instructions.text(span).split()) :]):
        return False
    before = sentences[span.sentence][: span.start].lower().split()
    earlier = [
        *(note.text for note in analysis.notes),
        *sentences[: span.sentence],
        *(word for word in before if word not in _KEPT),
    ]
    return _KEEPING.isdisjoint(names.stems(" ".join(earlier)))


def _says_making(replay: Replay, action: int, name: str) -> bool:
    sentence = replay.instructions.sentences[replay.actions[action].span.sentence].lower()
    made = re.findall(r"\b(?:(?:make|prepare) (?:an?|the)|(?:forms?|into|have|get) an?) ([\w -]+)", sentence)
    return any(names.head(name) in names.stems(one)[:4] for one in made)


def _makes(replay: Replay, mention: Mention, stems: tuple[str, ...]) -> bool:
    """A step makes "the flour mixture" if it brings in the flour, or if a mixture is its product."""
    name = names.head(replay.instructions.text(mention.span))
    if mention.kind == MentionKind.PRODUCT:
        return name in stems
    return mention.kind == MentionKind.NEW and name in stems[:-1] and stems[-1] in _MIXTURES


def _is_added_to(replay: Replay, later: list[int]) -> bool:
    """Tells "Add water to make a paste", where the steps have nothing else to add it to."""
    for index in later:
        kinds = {one.kind for one in replay.mentions_of(index)}
        if MentionKind.NEW in kinds:
            return has_verb(replay, index, ["add"]) and MentionKind.EQUIPMENT not in kinds
    return False


def _maker(replay: Replay, mention: Mention) -> int | None:
    """Returns a later action that could make it. With none, the writer takes it as given."""
    text = replay.instructions.text(mention.span)
    is_listed = names.is_listed(replay.instructions, text)
    # "Their skins" come with the potatoes.
    before = replay.instructions.sentences[mention.span.sentence][: mention.span.start].lower().split()
    is_owned = not _OWNERS.isdisjoint(before[-1:]) or names.head(text) in _PARTS
    # "For the marinade" and "a salt and pepper mixture" say what this very step makes.
    is_made_here = "for" in before[-2:] or "and" in text.split() or has_verb(replay, mention.action, _MAKING)
    is_at_hand = is_listed or is_owned or text.lower().split()[-1] in _TAKEN_FOR_GRANTED or is_made_here
    if mention.kind != MentionKind.RESULT or text.lower() in names.PRONOUNS or is_at_hand:
        return None
    later = [
        index
        for index in replay.later_actions(mention.action)
        if replay.actions[index].span.sentence > mention.span.sentence
    ]
    if _is_added_to(replay, later):
        return None
    naming = (
        index
        for index in later
        for one in replay.mentions_of(index)
        if _makes(replay, one, names.stems(text))
    )
    # Without a list, "the starter" may be what the reader starts from, so only its name is evidence.
    mixing = (index for index in later if replay.actions[index].kind == ActionKind.COMBINE)
    needs_mixing = replay.instructions.supplies and names.head(text) in _MIXTURES
    return next(naming, next(mixing, None) if needs_mixing else None)
