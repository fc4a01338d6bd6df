"""Refuses a document that no model should be asked to read."""

import re

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import SENTENCE_WORDS
from cgli_allennlp.text.passage import SentenceError, check_text

# A very long word counts as several, as it does for an encoder.
_WORD_OR_MARK = re.compile(r"\w{1,16}|\S")


class CheckLimits(Stage):
    """Refuses a document with no steps, or with too many steps or entities, before it is parsed."""

    name = "limits"

    def run(self, draft: Draft) -> Draft:
        sentences = tuple(step.written for step in draft.document.steps)
        if not sentences:
            raise InputError("there are no steps in this text. Give at least one sentence.")
        check_text(sentences, (*(draft.given_entities or ()), *draft.added_entities))
        for index, step in enumerate(draft.document.steps):
            if (count := len(_WORD_OR_MARK.findall(step.plain.text))) > SENTENCE_WORDS:
                complaint = f"has {count:,} words and marks, and the limit is {SENTENCE_WORDS}."
                raise SentenceError(index, len(sentences), f"{complaint} Split it into shorter sentences.")
        return draft
