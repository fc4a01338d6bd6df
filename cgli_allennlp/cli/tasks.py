"""The tasks that commands take as their first argument."""

from enum import StrEnum
from typing import TYPE_CHECKING, TypeAlias

from cgli_allennlp.tasks import EXPORTS, TASKS

# Typer takes its choices from an enum, and type checkers cannot read one that is made from a table.
if TYPE_CHECKING:
    TaskName: TypeAlias = str
    ScorerName: TypeAlias = str
    ExportedTask: TypeAlias = str
    Layout: TypeAlias = str
else:
    TaskName = StrEnum("TaskName", list(TASKS))
    ScorerName = StrEnum("ScorerName", [name for task in TASKS.values() for name in task.scorers])
    ExportedTask = StrEnum("ExportedTask", list(EXPORTS))
    Layout = StrEnum("Layout", [name for row in EXPORTS.values() for name in row.layouts])
