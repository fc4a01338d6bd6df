"""What the schemas of requests and of responses share."""

from pydantic import BaseModel, ConfigDict

Identifier = str | int | float | None


class Schema(BaseModel):
    """Takes the description of each key from the string below it."""

    # Every command imports this package as a plugin, and only the server needs the schemas built.
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)
