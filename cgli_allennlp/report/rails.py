"""Lays a flow chart out as a git graph, in which each mixture runs down a rail until its last use."""

from collections.abc import Sequence
from itertools import count, cycle, islice
from typing import NamedTuple

from cgli_allennlp.report.views import Node

# As many as the style sheet has.
_COLOURS = 6


class Rail(NamedTuple):
    """Gives the column and the colour of one mixture's line in the chart."""

    column: int
    colour: int


class Junction(NamedTuple):
    """Places a node on its rail, with the rails that run into it from above."""

    node: Node
    rail: Rail
    sources: tuple[Rail, ...]
    goes_on: bool


class Row(NamedTuple):
    """Holds what is drawn beside one sentence."""

    # The rails that reach it from above, and those of them that run on past it.
    entering: tuple[Rail, ...]
    passing: tuple[Rail, ...]
    junctions: tuple[Junction, ...]


class Rails(NamedTuple):
    """Holds a chart's layout: a row for each sentence, the rail of each node, and the number of columns."""

    rows: list[Row]
    by_node: list[Rail]
    columns: int


def lay_rails(nodes: Sequence[Node], step_count: int) -> Rails:
    """Gives each node the leftmost rail that ends in it, or else a new one in the first free column."""
    last_use = {source: node.step for node in nodes for source in node.sources}
    by_step: list[list[Node]] = [[] for _ in range(step_count)]
    for node in nodes:
        by_step[node.step].append(node)
    rows, rails, running, colours = [], list[Rail](), list[int](), cycle(range(_COLOURS))
    for step, own in enumerate(by_step):
        entering = tuple(rails[index] for index in running)
        running = [index for index in running if last_use[index] > step]
        passing, junctions = tuple(rails[index] for index in running), []
        taken = {rail.column for rail in entering}
        for node in own:
            ending = [rails[source] for source in node.sources if last_use[source] == step]
            free = next(column for column in count() if column not in taken)
            in_use = {one.colour for one in entering}
            fresh = (colour for colour in islice(colours, _COLOURS) if colour not in in_use)
            rail = min(ending) if ending else Rail(free, next(fresh, free % _COLOURS))
            taken.add(rail.column)
            if goes_on := len(rails) in last_use:
                running.append(len(rails))
            junctions.append(Junction(node, rail, tuple(rails[source] for source in node.sources), goes_on))
            rails.append(rail)
        rows.append(Row(entering, passing, tuple(junctions)))
    return Rails(rows, rails, 1 + max((rail.column for rail in rails), default=0))
