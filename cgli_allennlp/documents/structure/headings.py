"""What a heading, or a line that stands for one, says about the text under it."""

import re
from enum import Enum, auto
from functools import lru_cache

from cgli_allennlp.text.imperatives import is_plainly_imperative
from cgli_allennlp.text.word_lists import word_set


class Topic(Enum):
    """Says what stands under a heading."""

    NOTES = auto()
    STEPS = auto()
    SUPPLIES = auto()


# In order of precedence: "Problems and solutions" lists no supplies, and "Materials and methods" has steps.
_LISTS = {
    Topic.NOTES: ("sections.note_headings", "sections.aside_labels"),
    Topic.STEPS: ("sections.step_headings",),
    Topic.SUPPLIES: ("sections.supply_headings", "sections.equipment_headings"),
}
_HEADING_CHARACTERS = 100
_QUALIFIER = re.compile(r"\([^()]*\)|(?:\sfor\s|:|\s[-\u2013\u2014]\s).*|\b(?:needed|required|used)\b")
_CONJUNCTION = re.compile(r"\band\b|\s&\s|[,/]")
_ACTIVITY = re.compile(r"\w+ing (?:the|your|an?)\b|preparation of\b|how to\b")
_STOP = re.compile(r"[.!?\u2026][^\w.!?\u2026]{0,6}$")


def has_stop(text: str) -> bool:
    """Says whether `text` ends as a sentence does."""
    return bool(_STOP.search(text.rstrip()[-8:]))


@lru_cache(maxsize=1000)
def named_topic(text: str) -> Topic | None:
    """Returns the topic of a line that has nothing but section names, as "Tools and materials" has."""
    phrases = _phrases(text)
    topics = [_topic_of(phrase) for phrase in phrases]
    return _first(topics) if all(topics) else None


@lru_cache(maxsize=1000)
def heading_topic(text: str) -> Topic | None:
    """Returns the topic of a known heading, which may have other words too, as "Dry ingredients" has."""
    if topic := named_topic(text):
        return topic
    phrases = _phrases(text)
    if phrases and phrases[0].partition(" ")[0] in word_set("sections.note_openers"):
        return Topic.NOTES
    topic = _first([_topic_of(one) or _topic_of(_last_name(one)) for one in phrases])
    return None if _ACTIVITY.match(text.lower()) or is_plainly_imperative(text) else topic


def names_equipment(text: str) -> bool:
    """Says whether a heading announces tools, and no other supplies."""
    names = {_without_list(_last_name(phrase)) for phrase in _phrases(text)}
    names |= {f"{name}s" for name in names}
    has_tools = not names.isdisjoint(word_set("sections.equipment_headings"))
    return has_tools and names.isdisjoint(word_set("sections.supply_headings"))


def is_aside_label(text: str) -> bool:
    """Says whether `text` is a label that opens an aside, as "Note" is."""
    return " ".join(_phrases(text)) in word_set("sections.aside_labels")


def is_remark(text: str) -> bool:
    """Says whether a block is a tip or a fact about the procedure, such as "Note: …" or "Serves 4"."""
    opening = text[:_HEADING_CHARACTERS].lower()
    if labelled := re.match(r"\W*([\w.' ]{1,30}?)\W{0,3}[:\]]", opening):
        words = labelled[1].split()
        return bool(words) and any(
            words[-1] in word_set(name) for name in ("sections.aside_labels", "sections.fact_labels")
        )
    if flagged := re.match(r"\W*(\w+)(?:!|(?<=nb) )", opening):
        return flagged[1] in word_set("sections.aside_labels")
    if re.fullmatch(r"\W*\d[\d\W]*(?:to \d+ )?(?:servings?|portions?|people|persons)\W*", opening):
        return True
    counted = re.match(r"\W*(?:(?:prep|cook|total)\w* )?(\w+) (?:about |up to )?\d[^.]{0,40}\.?$", opening)
    return counted is not None and counted[1] in word_set("sections.fact_labels")


def _phrases(text: str) -> list[str]:
    if len(text) > _HEADING_CHARACTERS:
        return []
    bare = _QUALIFIER.sub(" ", " ".join(text.lower().replace("\u2019", "'").split()))
    phrases = (" ".join(re.findall(r"\w+(?:['&.]\w+)?", one)) for one in _CONJUNCTION.split(bare))
    return [phrase for phrase in phrases if phrase]


def _last_name(phrase: str) -> str:
    return " ".join(phrase.split()[-2 if phrase != _without_list(phrase) else -1 :])


def _without_list(phrase: str) -> str:
    return re.sub(r" (?:check)?list$", "", phrase)


def _topic_of(phrase: str) -> Topic | None:
    # "Reagent list" names what "Reagents" does.
    listed = _without_list(phrase)
    forms = {phrase} if listed == phrase else {phrase, listed, f"{listed}s"}
    return next((topic for topic, names in _LISTS.items() if not forms.isdisjoint(word_set(*names))), None)


def _first(topics: list[Topic | None]) -> Topic | None:
    return next((topic for topic in _LISTS if topic in topics), None)
