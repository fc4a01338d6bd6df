"""Places where a sentence's syntax has room for a reference that is not there."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cgli_allennlp.text.syntax import Parsed
from cgli_allennlp.text.word_lists import word_set

_COMPLEMENTS = {"dobj", "dative", "ccomp", "xcomp", "attr", "oprd", "nsubjpass", "auxpass", "csubjpass"}
# The parser seldom sees that "in" belongs to the verb in "Stir in the flour".
_TAKE_IN = word_set("verbs.with_particle_in")
_OPENS_PHRASE = {"DET", "PRON", "NOUN", "PROPN", "NUM"}
_CAUSATIVES = word_set("verbs.causative")
_OPENS_CLAUSE = word_set("grammar.clause_openers")


class Slot(NamedTuple):
    # Where the word that lacks something ends.
    end: int
    word: str
    # "of" for a noun's owner, and nothing for a verb's object.
    link: str = ""
    is_command: bool = True


def open_slots(parsed: Parsed) -> list[Slot]:
    return sorted([*_missing_objects(parsed), *_missing_owners(parsed)])


def _missing_objects(parsed: Parsed) -> Iterator[Slot]:
    for verb in parsed.tokens:
        if verb.pos_ != "VERB" or verb.tag_ == "VBN" or not verb.is_alpha:
            continue
        # The gap of "Let cool" is after "let".
        if verb.i and verb.nbor(-1).lemma_ in _CAUSATIVES:
            continue
        ahead = verb.doc[verb.i + 1 : verb.i + 3]
        if ahead and (
            ahead[0].pos_ in _OPENS_PHRASE or ahead[0].text in '-:"' or ahead[0].lower_ in _OPENS_CLAUSE
        ):
            continue
        is_causative = (
            verb.lemma_ in _CAUSATIVES and len(ahead) > 0 and ahead[0].pos_ in ("VERB", "ADJ", "PART", "AUX")
        )
        if is_causative or (_is_main(verb) and not _has_complement(verb)):
            yield Slot(parsed.end(verb), verb.lemma_.lower(), is_command=_is_done_by_reader(verb))


def _is_main(verb: Any) -> bool:
    """Not as in "the pan that you use" or "easy to clean", whose objects stand before them."""
    while verb.dep_ == "conj":
        verb = verb.head
    return verb.dep_ == "ROOT" or (
        verb.dep_ in ("advcl", "dep", "ccomp") and verb.tag_ == "VB" and not any(verb.lefts)
    )


def _has_complement(verb: Any) -> bool:
    ahead = verb.doc[verb.i + 1 : verb.i + 4]
    if (
        ahead
        and ahead[0].lower_ == "in"
        and verb.lemma_ in _TAKE_IN
        and not any(word.lower_ == "a" for word in ahead)
    ):
        return True
    # A purpose is no object: "Stir to combine".
    if any(
        child.dep_ in _COMPLEMENTS and child.i > verb.i - 9 and (child.dep_ != "ccomp" or child.i > verb.i)
        for child in verb.children
    ):
        return True
    # "Wash and dry the apples" has one object for both.
    return any(
        child.dep_ == "conj" and child.i <= verb.i + 3 and _is_joined(verb, child) for child in verb.rights
    )


def _is_joined(verb: Any, other: Any) -> bool:
    return all(word.pos_ in ("CCONJ", "PUNCT") for word in verb.doc[verb.i + 1 : other.i])


def _is_done_by_reader(verb: Any) -> bool:
    subjects = (child for one in (verb, *verb.ancestors) for child in one.children if child.dep_ == "nsubj")
    return all(subject.lower_ == "you" for subject in subjects if subject.head == verb or verb.dep_ == "conj")


def _missing_owners(parsed: Parsed) -> Iterator[Slot]:
    for phrase in parsed.noun_phrases:
        noun = phrase.token
        is_bare = phrase.determiner == "the" and phrase.compound == noun.text and noun.pos_ == "NOUN"
        following = noun.doc[noun.i + 1 : noun.i + 2].text.lower()
        is_described = any(child.dep_ in ("relcl", "acl", "case") for child in noun.rights)
        if is_bare and not is_described and following not in ("of", "-") and not _shares_owner(noun):
            yield Slot(phrase.end, noun.lower_, "of")


def _shares_owner(noun: Any) -> bool:
    """As in "the top and sides of the jar"."""
    return any(child.lower_ == "of" for other in noun.conjuncts for child in other.rights)
