"""The tasks that commands take as their first argument."""

from enum import StrEnum


class Task(StrEnum):
    PROPARA = "propara"
    TRIP = "trip"
    IMPLICIT = "implicit"


class ScoredTask(StrEnum):
    PROPARA = "propara"
    TRIP = "trip"
    IMPLICIT = "implicit"
    CLAIRE = "claire"


class ExportedTask(StrEnum):
    PROPARA = "propara"
