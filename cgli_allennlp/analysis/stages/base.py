"""The base of the stages."""

from typing import ClassVar

from cgli_allennlp.analysis.kinds import Answer
from cgli_allennlp.analysis.models import Models
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.analysis.settings import Settings
from cgli_allennlp.text.syntax import Parsed, parse


class Stage:
    """Fills in one answer of each analysis. It asks `models` only for what a document needs.

    If a batch fails, each of its analyses is passed again alone, so a second call must do no harm.
    """

    needs: ClassVar[tuple[Answer, ...]] = ()
    assigns: ClassVar[Answer]

    def __init__(self, models: Models, settings: Settings) -> None:
        self.models, self.settings = models, settings

    def __call__(self, analyses: list[Analysis]) -> None:
        """Override this if a batch can share work, and `run` otherwise."""
        for analysis in analyses:
            self.run(analysis)

    def run(self, analysis: Analysis) -> None:
        raise NotImplementedError


def parses_of(analysis: Analysis) -> tuple[Parsed, ...]:
    """Parses the writer's own steps when a stage first asks, since most recipes need no parser."""
    if not analysis.parses:
        analysis.parses = tuple(parse(step.plain.text) for step in analysis.document.steps)
    return analysis.parses


def filled_parses_of(analysis: Analysis) -> list[Parsed]:
    return [
        parsed if parsed.text == sentence.text else parse(sentence.text)
        for sentence, parsed in zip(analysis.filled_steps, parses_of(analysis), strict=True)
    ]
