"""Parses one sentence, and lists its noun phrases."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cgli_allennlp.text.english import english, is_finite
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

# The parser learned from news, and takes "Place dough in bowl" for a noun phrase. A subject mends that.
_SUBJECT = "You should "
_NEVER_VERBS = {"DET", "PRON", "NUM", "ADP", "SCONJ", "CCONJ", "PUNCT", "SYM", "PART", "AUX"}
_PLURAL_PRONOUNS = word_set("pronouns.plural")


@dataclass(frozen=True)
class Parsed:
    """Holds one sentence's parse. Whoever needs it twice keeps it, since parsing is slow."""

    text: str
    # spaCy's tokens, less any that were put in front.
    tokens: Any
    shift: int = 0

    def start(self, token: Any) -> int:
        """Returns the offset of a `token` in the sentence."""
        return int(token.idx) - self.shift

    def end(self, token: Any) -> int:
        """Returns the offset just after a `token` in the sentence."""
        return self.start(token) + len(token)

    @cached_property
    def noun_phrases(self) -> tuple["NounPhrase", ...]:
        """Returns each noun with the words before it, and each pronoun, in the order in which they end."""
        return tuple(_phrase(self, token) for token in self.tokens if _is_head(token))


@dataclass(frozen=True)
class NounPhrase:
    """Holds a noun with the words before it, or a pronoun, and its range in its sentence."""

    start: int
    end: int
    text: str
    # Its article, demonstrative or possessive pronoun, in lower case.
    determiner: str
    # From the first word that describes the head, without determiners and amounts.
    core: str
    # The head and the nouns that are joined to it: "olive oil" of "some good olive oil".
    compound: str
    # The stem of the head word.
    head: str
    is_plural: bool
    is_pronoun: bool
    token: Any


def nearest_verb(token: Any, kinds: tuple[str, ...] = ("VERB",)) -> Any:
    """Returns the first verb above `token` in the dependency tree, or None."""
    return next((one for one in token.ancestors if one.pos_ in kinds), None)


def parse(sentence: str) -> Parsed:
    """Returns spaCy's parse of one `sentence`, corrected where it misreads a command."""
    # Typographic apostrophes and line ends confuse the parser. Each becomes one character, so offsets hold.
    plain = sentence.translate(
        {0x2019: "'", 0x2018: "'", 0x201C: '"', 0x201D: '"', 10: " ", 13: " ", 9: " ", 0xA0: " "}
    )
    document = english()(plain)
    if _may_be_misread_command(document):
        other = english()(_SUBJECT + plain[0].lower()[0] + plain[1:])
        tokens = other[len(_SUBJECT.split()) :]
        if tokens[0].tag_ == "VB" or (tokens[0].pos_ == "ADV" and tokens[0].head.tag_ == "VB"):
            return Parsed(sentence, tokens, len(_SUBJECT))
    _mend_final_verb(document)
    return Parsed(sentence, document[:])


def _mend_final_verb(document: Any) -> None:
    """The parser takes "The ice melts." for a plural noun."""
    if (
        len(document) < 3
        or document[-1].text != "."
        or any(token.pos_ in ("VERB", "AUX") for token in document)
    ):
        return
    subject, verb = document[-3], document[-2]
    if (verb.dep_, verb.tag_, subject.dep_) == ("ROOT", "NNS", "compound"):
        for word in [word for word in verb.lefts if word != subject]:
            word.head = subject
        subject.dep_, verb.pos_, verb.tag_ = "nsubj", "VERB", "VBZ"


def _may_be_misread_command(document: Any) -> bool:
    if not len(document) or document[0].pos_ in _NEVER_VERBS or document[0].tag_ in ("NNS", "VBG"):
        return False
    return not any(
        token.dep_ in ("nsubj", "nsubjpass") and token.head.dep_ == "ROOT" and is_finite(token.head)
        for token in document
    )


def _is_head(token: Any) -> bool:
    if token.tag_ in ("PRP", "PRP$"):
        return True
    return (
        token.pos_ in ("NOUN", "PROPN")
        and token.dep_ not in ("compound", "amod", "nmod")
        and token.text[0].isalpha()
    )


def _phrase(parsed: Parsed, head: Any) -> NounPhrase:
    first = head.i
    for child in reversed(list(head.lefts)):
        if child.dep_ not in ("det", "poss", "amod", "compound", "nummod", "nmod", "predet", "punct"):
            break
        if child.dep_ != "punct":
            first = max(child.left_edge.i, parsed.tokens.start)
    words = head.doc[first : head.i + 1]

    def text_from(kept: set[str]) -> str:
        start = head.i
        while start > first and (
            head.doc[start - 1].dep_ in kept or "-" in (head.doc[start - 1].text, head.doc[start].text)
        ):
            start -= 1
        return parsed.text[parsed.start(head.doc[start]) : parsed.end(head)]

    start, end = parsed.start(words[0]), parsed.end(head)
    return NounPhrase(
        start,
        end,
        parsed.text[start:end],
        determiner=next((word.lower_ for word in words[:-1] if word.tag_ in ("DT", "PRP$")), ""),
        core=text_from({"compound", "amod", "nmod"}),
        compound=text_from({"compound"}),
        head=head.lower_ if head.pos_ == "PRON" else root(head.lower_),
        is_plural=head.tag_ in ("NNS", "NNPS") or head.lower_ in _PLURAL_PRONOUNS,
        is_pronoun=head.tag_ in ("PRP", "PRP$"),
        token=head,
    )
