"""The one field that our instances have."""

from allennlp.data.fields import MetadataField


class InputField(MetadataField):
    """The model owns the tokenizer, so text reaches it as text."""

    __slots__ = ()

    def __len__(self) -> int:
        """A length for bucket samplers."""
        return int(self.metadata.characters)

    def __str__(self) -> str:
        return f"InputField with {self.metadata.label}"
