"""Fits the weights of an archive from an earlier release to today's heads, without changing what they say."""

from torch import Tensor, nn

_LATER_HEADS = ("second_reading.", "successors.", "roles.", "genres.")


def with_later_additions(heads: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    """The heads that such an archive lacks keep their first weights, which have no say."""
    if not any(name.startswith(f"{prefix}successors.") for name in state):
        own = heads.state_dict(prefix=prefix)
        state |= {
            name: weight for name, weight in own.items() if name.removeprefix(prefix).startswith(_LATER_HEADS)
        }
