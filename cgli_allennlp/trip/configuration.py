"""The `attributes` key of a config, which the reader and the model both take."""

from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.trip.attributes import ATTRIBUTES, Attributes
from cgli_allennlp.trip.formats.attribute_lists import attributes_from_json


def configured_attributes(items: list[Any] | None) -> Attributes:
    """Returns the attributes that a config lists as `items`, or TRIP's if it lists none."""
    if items is None:
        return ATTRIBUTES
    if isinstance(items, list):
        # AllenNLP wraps each object of a list.
        items = [item.as_dict(quiet=True) if isinstance(item, Params) else item for item in items]
    try:
        return attributes_from_json(items)
    except InputError as error:
        raise ConfigurationError(str(error)) from None
