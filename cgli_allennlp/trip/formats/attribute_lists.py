"""A list of attributes as JSON, which is the same in a config, in labelled data and in predictions."""

from typing import Annotated, Any

from more_itertools import duplicates_everseen
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.shapes import UNLESS_NONE, Shape, Strings, parse
from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX, Attribute, Attributes


class ListedAttribute(Shape):
    """One respect in which a thing can change."""

    model_config = ConfigDict(extra="forbid")

    name: str
    values: Strings
    default: Annotated[str | None, UNLESS_NONE] = None
    """The value that goes without saying."""
    clashes: Annotated[tuple[tuple[str, str], ...] | None, UNLESS_NONE] = None
    """Each effect with a precondition that it rules out. By default, any two values clash."""

    @classmethod
    def of(cls, attribute: Attribute) -> "ListedAttribute":
        names: tuple[Any, ...] = (None, *attribute.values)
        pairs = tuple((names[effect], names[needed]) for effect, needed in sorted(attribute.clashing or ()))
        clashes = None if attribute.clashing is None else pairs
        return cls(
            name=attribute.name, values=attribute.values, default=names[attribute.default], clashes=clashes
        )

    def attribute(self) -> Attribute:
        name, values = self.name, self.values
        # The name is part of its weights' names, which torch divides at dots.
        if not name.strip() or "." in name:
            raise InputError(f'the attribute "{name}" needs another name. Write one that has no dot in it.')
        if len(values) < 2 or len(set(values)) < len(values) or not all(map(str.strip, values)):
            raise InputError(f'the values of "{name}" are {list(values)}. Give two or more different names.')
        if any(effect == needed for effect, needed in self.clashes or ()):
            raise InputError(
                f'a value of "{name}" clashes with itself. List pairs of an effect and another value that it '
                f'rules out as a precondition, such as [["{values[0]}", "{values[1]}"]].'
            )
        default = 0 if self.default is None else value_index(name, values, self.default)
        clashing = frozenset(
            (value_index(name, values, effect), value_index(name, values, needed))
            for effect, needed in self.clashes or ()
        )
        return Attribute(name, values, default, None if self.clashes is None else clashing)


def _by_trips_name(given: object) -> object:
    if isinstance(given, str) and given not in INDEX:
        raise InputError(
            f'"{given}" is not one of TRIP\'s names. Write an object with "name" and "values", '
            f"or choose from: {', '.join(INDEX)}."
        )
    return ListedAttribute.of(ATTRIBUTES[INDEX[given]]) if isinstance(given, str) else given


def _distinct(listed: tuple[ListedAttribute, ...]) -> tuple[ListedAttribute, ...]:
    for name in duplicates_everseen(one.name for one in listed):
        raise InputError(f'"{name}" is listed twice. Give each attribute its own name.')
    return listed


AttributeList = Annotated[
    tuple[
        Annotated[
            ListedAttribute, BeforeValidator(_by_trips_name, json_schema_input_type=str | ListedAttribute)
        ],
        ...,
    ],
    Field(min_length=1, examples=[[{"name": "sterility", "values": ["contaminated", "sterile"]}]]),
    AfterValidator(_distinct),
]


def attributes_from_json(items: object) -> Attributes:
    """Reads `items`, of which each is an object or the name of one of TRIP's attributes."""
    return tuple(one.attribute() for one in parse(AttributeList, items, '"attributes"'))


def value_index(name: str, values: Strings, value: str) -> int:
    """Returns the number of `value` among the `values` of the attribute `name`."""
    if value not in values:
        raise InputError(f'{value!r} is not a value of "{name}". Choose from: {", ".join(values)}.')
    return values.index(value) + 1
