"""A rule for a house style, in which a temperature always has its scale."""

import re
from collections.abc import Iterator

from cgli_allennlp import Analysis
from cgli_allennlp.checks import Finding, Rule, Severity

_BARE_TEMPERATURE = re.compile(r"\d+ ?(?:°|degrees\b)(?! ?(?:C|F|Celsius|Fahrenheit)\b)")


@Rule.register("missing-scale")
class MissingScale(Rule):
    """Reports each temperature that could be in either Celsius or Fahrenheit."""

    severity = Severity.WARNING

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for sentence, source in zip(analysis.sentences, analysis.sources, strict=True):
            for temperature in _BARE_TEMPERATURE.findall(sentence):
                yield self.finding(source, f'"{temperature}" has no scale. Add C or F.')
