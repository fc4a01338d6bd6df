"""The tasks that commands take as their first argument."""

from enum import StrEnum


class Task(StrEnum):
    PROPARA = "propara"
