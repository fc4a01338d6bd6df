"""A list of attributes as JSON, which is the same in a config, in labelled data and in predictions."""

from cgli_allennlp.io.errors import InputError, located
from cgli_allennlp.io.json_lines import JsonObject, string_list
from cgli_allennlp.trip.attributes import ATTRIBUTES, INDEX, Attribute, Attributes

_KEYS = ("name", "values", "default", "clashes")
_SAMPLE = '{"name": "sterility", "values": ["contaminated", "sterile"]}'


def attributes_from_json(items: object) -> Attributes:
    """Reads `items`, of which each is an object or the name of one of TRIP's attributes."""
    if not isinstance(items, list | tuple) or not items:
        raise InputError(f'"attributes" is not a list of one or more. Write it as [{_SAMPLE}].')
    attributes: dict[str, Attribute] = {}
    for number, item in enumerate(items, 1):
        with located(f"attribute {number}"):
            attribute = _attribute(item)
            if attribute.name in attributes:
                raise InputError(f'"{attribute.name}" is listed twice. Give each attribute its own name.')
        attributes[attribute.name] = attribute
    return tuple(attributes.values())


def attributes_json(attributes: Attributes) -> list[JsonObject]:
    """Returns what `attributes_from_json` reads back as `attributes`."""
    return list(map(_attribute_json, attributes))


def value_index(name: str, values: tuple[str, ...], value: object) -> int:
    """Returns the number of `value` among the `values` of the attribute `name`."""
    if value not in values:
        raise InputError(f'{value!r} is not a value of "{name}". Choose from: {", ".join(values)}.')
    return values.index(value) + 1


def _attribute(item: object) -> Attribute:
    if isinstance(item, str) and item in INDEX:
        return ATTRIBUTES[INDEX[item]]
    if not isinstance(item, dict):
        raise InputError(
            f"{item!r} is neither an object nor one of TRIP's names. Write it as {_SAMPLE}, "
            f"or choose from: {', '.join(INDEX)}."
        )
    if strays := item.keys() - set(_KEYS):
        raise InputError(f'"{min(strays)}" is not a key of an attribute. Choose from: {", ".join(_KEYS)}.')
    name, values = item.get("name"), string_list(item, "values")
    # The name is part of its weights' names, which torch divides at dots.
    if not isinstance(name, str) or not name.strip() or "." in name:
        raise InputError(f'"name" is {name!r}. Write a name in quotes, with no dot in it.')
    if len(values) < 2 or len(set(values)) < len(values) or not all(map(str.strip, values)):
        raise InputError(f'the values of "{name}" are {list(values)}. Give two or more different names.')
    default = 0 if item.get("default") is None else value_index(name, values, item["default"])
    clashing = None if item.get("clashes") is None else _clashing(name, values, item["clashes"])
    return Attribute(name, values, default, clashing)


def _clashing(name: str, values: tuple[str, ...], pairs: object) -> frozenset[tuple[int, int]]:
    if not isinstance(pairs, list) or not all(
        isinstance(pair, list) and len(pair) == 2 and pair[0] != pair[1] for pair in pairs
    ):
        raise InputError(
            f'the clashes of "{name}" are malformed. List pairs of an effect and another value that it rules '
            f'out as a precondition, such as [["{values[0]}", "{values[1]}"]].'
        )
    return frozenset(
        (value_index(name, values, effect), value_index(name, values, needed)) for effect, needed in pairs
    )


def _attribute_json(attribute: Attribute) -> JsonObject:
    values = attribute.values
    record: JsonObject = {"name": attribute.name, "values": list(values)}
    if attribute.default:
        record["default"] = values[attribute.default - 1]
    if attribute.clashing is not None:
        record["clashes"] = [[values[value - 1] for value in pair] for pair in sorted(attribute.clashing)]
    return record
