"""Refuses a document that no model should be asked to read."""

from cgli_allennlp.analysis.draft import Draft
from cgli_allennlp.analysis.stage import Stage
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.text.passage import check_text


class CheckLimits(Stage):
    """Refuses a document with no steps, or with too many steps or entities, before it is parsed."""

    name = "limits"

    def run(self, draft: Draft) -> Draft:
        sentences = tuple(step.written for step in draft.document.steps)
        if not sentences:
            raise InputError("there are no steps in this text. Give at least one sentence.")
        check_text(sentences, (*(draft.given_entities or ()), *draft.added_entities))
        return draft
