"""Tells whether a line is an instruction. Grammar decides where it can, and spaCy where it cannot.

Case is folded first, so that capitals change no answer. Loading spaCy takes seconds, so callers ask last.
"""

import re
from functools import lru_cache
from itertools import dropwhile

from cgli_allennlp.text.english import dictionary, english, is_finite
from cgli_allennlp.text.word_lists import word_set

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|[,:]")
_STOP = re.compile(r"[.!]\W{0,6}$")
_INFLECTED = re.compile(r"(?:ing|ed|s)$")
# "Shred", "proceed" and "string" are verbs.
_NO_VERB = re.compile(r"\d|.{3}[^e]ed$|.{4}ing$")
_OPENING_CHARACTERS = 200
# How many words the tagger sees, from the one that may be a verb.
_TAGGED_WORDS = 7


def is_imperative(text: str) -> bool:
    """Takes "Mix well", "Then gently fold it in" and "In a bowl, beat the eggs" for instructions."""
    words = tuple(_WORD.findall(text[:_OPENING_CHARACTERS].lower().replace("\u2019", "'")))
    clauses, is_sentence = [_after_adverbs(words)], bool(_STOP.search(text[-8:]))
    if clauses[0] and clauses[0][0] in word_set("imperatives.clause_openers"):
        clauses = [_after_adverbs(words[index:]) for index, word in enumerate(words) if word in ",:"]
    elif is_sentence and words[1:2] == (":",):
        clauses = [_after_adverbs(words[1:])]
    clauses = [clause for clause in clauses if clause and _could_be_verb(clause)]
    return any(map(_has_object, clauses)) or any(_is_tagged_so(one, is_sentence) for one in clauses)


def is_plainly_imperative(text: str) -> bool:
    """Says whether a line opens as only an instruction can, as "Butter the tin" does. It needs no tagger."""
    words = _after_adverbs(tuple(_WORD.findall(text[:_OPENING_CHARACTERS].lower())))
    return bool(words) and _could_be_verb(words) and _has_object(words)


def _after_adverbs(words: tuple[str, ...]) -> tuple[str, ...]:
    def is_adverb(word: str) -> bool:
        return word in word_set("imperatives.adverbs") or word in ",:" or bool(re.search("[^p]ly$", word))

    return tuple(dropwhile(is_adverb, words))


def _could_be_verb(words: tuple[str, ...]) -> bool:
    """Rules out function words, amounts, participles, and labels such as "Glaze: 2 eggs"."""
    is_label = words[1:2] == (":",) and len(words) > 2
    is_closed = words[0] in word_set("grammar.function_words", "imperatives.clause_openers")
    return not (is_label or is_closed or _NO_VERB.search(words[0]))


def _has_object(words: tuple[str, ...]) -> bool:
    if words[0] == "don't" or words[:2] == ("do", "not"):
        return True
    return len(words) > 1 and words[1] in word_set("imperatives.objects") and not _INFLECTED.search(words[0])


@lru_cache(maxsize=10_000)
def _is_tagged_so(words: tuple[str, ...], is_sentence: bool) -> bool:
    """The tagger learned from news, and seldom expects a command. Words before it make it likelier."""
    word = re.sub("^(?:pre|re|par)-", "", words[0])
    is_verb, is_noun = word in dictionary("verb"), words[0] in dictionary("noun")
    # The dictionary lacks "resuspend" and "vortex", so a whole sentence may open with any plain word.
    if not is_verb and (not is_sentence or _INFLECTED.search(word)):
        return False
    if is_verb and not is_noun and word not in dictionary("adj"):
        return True
    first, second = _tags("Then", words)
    if is_verb and first == "VB":
        # A word on its own is more often a name: "Butter", "Batter:".
        return is_sentence or words[1:] not in ((), (":",)) or _tags("", words)[0] == "VB"
    goes_on_as_verb = second in ("IN", "RP", "RB", "DT", "CD") and words[1] != "of"
    if not is_sentence:
        return goes_on_as_verb and second != "CD"
    return (is_verb or goes_on_as_verb) and _tags("You should", words)[0] == "VB" and not _has_subject(words)


def _tags(opening: str, words: tuple[str, ...]) -> tuple[str, str]:
    """Returns the tags of the first two words, as read after the `opening`. VBP counts as VB."""
    tagger = english()
    tagged = tagger.make_doc(" ".join([*opening.split(), *words[:_TAGGED_WORDS]]).replace("-", ""))
    tagged = tagger.get_pipe("tagger")(tagger.get_pipe("tok2vec")(tagged))
    first, second, *_ = [*(token.tag_ for token in tagged[len(opening.split()) :]), ""]
    return first.replace("VBP", "VB"), second


def _has_subject(words: tuple[str, ...]) -> bool:
    """Says whether the first word belongs to a subject, as in "Water from the sea evaporates"."""
    parsed = english()(" ".join(words).capitalize() + ".")
    return any(
        token.dep_ in ("nsubj", "nsubjpass") and token.left_edge.i == 0 and is_finite(token.head)
        for token in parsed
    )
