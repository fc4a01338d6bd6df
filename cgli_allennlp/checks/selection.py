"""Chooses the rules that run, and their severities."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from cgli_allennlp.analysis.finding import NOT_CHECKED, Severity
from cgli_allennlp.analysis.supplies.types import DEFAULT_PANTRY
from cgli_allennlp.checks.rule import Rule, registered_rules
from cgli_allennlp.io.errors import InputError

OFF = "off"
# Users' configs may still turn these off, which asks for nothing that is missing.
_REMOVED = frozenset({"unused-result"})


@dataclass(frozen=True)
class Selection:
    """Holds a user's choice of rules, and what the rules should know of the user's words."""

    # None stands for the rules that are on by default, and those that are given a severity.
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    severities: Mapping[str, Severity] = field(default_factory=dict)
    pantry: tuple[str, ...] = DEFAULT_PANTRY
    # Each group holds names for one thing.
    synonyms: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(
        cls, select: Iterable[str] | None, ignore: Iterable[str], severities: Mapping[str, str]
    ) -> "Selection":
        """Checks the names and the severities. To turn a rule "off" is to ignore it."""
        levels = {rule_name(name): severity_named(level) for name, level in severities.items()}
        select = select if select is None else rule_names(select)
        if removed := _REMOVED & {*(select or ()), *(name for name, level in levels.items() if level)}:
            raise InputError(f'the rule "{min(removed)}" has been removed. Leave it out.')
        return cls(
            select,
            rule_names(ignore) | {name for name, level in levels.items() if level is None},
            {name: level for name, level in levels.items() if level},
        )

    def without(self, names: Iterable[str]) -> "Selection":
        """Returns the same choice, with the rules of these `names` ignored too."""
        return replace(self, ignore=self.ignore.union(names))

    def overridden(self, other: "Selection") -> "Selection":
        """Lays the command line over a config. As in ruff, a rule that it selects is no longer ignored."""
        if other.select is None:
            return self.without(other.ignore)
        return replace(self, select=other.select, ignore=other.ignore)

    def rules(self) -> list[Rule]:
        """Returns the rules that run, each with the severity that the user gave it."""
        rules = list(filter(self._includes, registered_rules()))
        for rule in rules:
            rule.severity = self.severities.get(rule.name, rule.severity)
            rule.pantry = self.pantry
        return rules

    @property
    def not_checked_severity(self) -> Severity | None:
        """Returns None if that rule is off."""
        is_off = NOT_CHECKED in self.ignore or self.select == frozenset()
        return None if is_off else self.severities.get(NOT_CHECKED, Severity.SUGGESTION)

    def _includes(self, rule: Rule) -> bool:
        is_on = rule.is_default or rule.name in self.severities
        # Whatever is selected, a clean result must mean that it was checked.
        is_selected = (
            is_on if self.select is None else bool(self.select) and rule.name in {*self.select, NOT_CHECKED}
        )
        return is_selected and rule.name not in self.ignore


def rule_name(name: str) -> str:
    """Returns the name if a rule has it, and raises `InputError` if none has."""
    if not Rule.is_built_in(name) and name not in _REMOVED:
        Rule.by_name(name)
    return name


def rule_names(names: Iterable[str]) -> frozenset[str]:
    """Returns the `names` as a set, and raises `InputError` for one that no rule has."""
    return frozenset(map(rule_name, [names] if isinstance(names, str) else names))


def severity_named(level: object) -> Severity | None:
    """Returns the severity that `level` names, or None for "off"."""
    if level not in (*Severity, OFF):
        raise InputError(f'there is no severity "{level}". Choose from: {", ".join((*Severity, OFF))}.')
    return None if level == OFF else Severity(str(level))
