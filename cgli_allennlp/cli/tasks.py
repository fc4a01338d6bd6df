"""The tasks that commands take as their first argument."""

from enum import StrEnum
from typing import TYPE_CHECKING, TypeAlias

from cgli_allennlp.tasks import TASKS

# Typer takes its choices from an enum, and type checkers cannot read one that is made from a table.
if TYPE_CHECKING:
    TaskName: TypeAlias = str
    ScorerName: TypeAlias = str
else:
    TaskName = StrEnum("TaskName", list(TASKS))
    ScorerName = StrEnum("ScorerName", [name for task in TASKS.values() for name in task.scorers])


class ExportedTask(StrEnum):
    PROPARA = "propara"
