"""Fits the weights of an archive from an earlier release to today's heads, without changing what they say."""

from torch import Tensor, nn

_LATER_HEADS = ("second_reading.", "successors.", "roles.", "genres.", "fillers.from_graph.")


def with_later_additions(heads: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    """The heads that such an archive lacks keep their first weights, and new features have no say."""
    if any(name.startswith(f"{prefix}successors.") for name in state):
        return
    for name, weight in heads.state_dict(prefix=prefix).items():
        if name.removeprefix(prefix).startswith(_LATER_HEADS):
            state[name] = weight
        elif name.endswith(("features.weight", "direct.weight")) and name in state:
            state[name] = nn.functional.pad(state[name], (0, max(weight.size(1) - state[name].size(1), 0)))
