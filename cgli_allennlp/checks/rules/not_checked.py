from collections.abc import Iterator

from cgli_allennlp.analysis.finding import NOT_CHECKED, Finding, Severity
from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.checks.rule import Rule
from cgli_allennlp.documents.document import Source


@Rule.register(NOT_CHECKED)
class NotChecked(Rule):
    """Some text was not read, or a rule could not run.

    ```markdown
    Roll out the dough. Fold it in three. Repeat step 1.
    ```

    It also reports text that is not in English, a code fence that is never closed, and a file that was passed
    over. It stays on under `--select`, so that "No findings" always means that everything was checked.
    """

    severity = Severity.SUGGESTION

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for unread in analysis.document.unread:
            # It is at no step or supply, so its range is past them all.
            end = max(part.source.end for part in analysis.document.parts)
            yield self.finding(Source(unread.line, end, end, unread.column), unread.message)
