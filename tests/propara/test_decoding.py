import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.propara.network.decoding import build_entity, follow_actions
from cgli_allennlp.propara.network.joint_decoding import TransitionScores, decode_jointly
from cgli_allennlp.propara.network.span_head import Answer
from cgli_allennlp.propara.tags import Tag
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT, Span

PASSAGE = Passage(("lake hill",), ("water",), "sky")
SPANS = {"": None, "lake": Span(0, 0, 4), "hill": Span(0, 5, 9), "sky": Span(PROMPT, 0, 3)}


def only(*keys):
    return [[Answer(key, SPANS[key], 0.0)] for key in keys]


def row(tags, answers, marginals=None):
    marginals = marginals or [[1 / 6] * 6] * len(tags)
    return build_entity("water", PASSAGE, follow_actions(tags, answers), marginals)


@given(st.lists(st.tuples(st.sampled_from(Tag), st.sampled_from(list(SPANS))), min_size=1, max_size=8))
def test_any_tags_and_spans_give_a_row_that_the_official_rules_accept(steps):
    tags, keys = zip(*steps, strict=True)
    changes = row(tags, only("lake", *keys)).changes
    for change in changes:
        exists = (change.before != "-", change.after != "-")
        rules = {"CREATE": (False, True), "DESTROY": (True, False), "MOVE": (True, True)}
        assert change.before == change.after if change.action == "NONE" else exists == rules[change.action]
        assert change.action == "NONE" or change.before != change.after
    assert all(first.after == second.before for first, second in itertools.pairwise(changes))


def test_a_place_changes_only_with_an_action():
    tags = [Tag.CREATE, Tag.EXIST, Tag.MOVE, Tag.MOVE, Tag.DESTROY]
    entity = row(tags, only("hill", "lake", "hill", "", "sky", "lake"))
    assert entity.states == ("-", "lake", "lake", "?", "sky", "-")
    assert entity.spans == (None, SPANS["lake"], SPANS["lake"], None, None, None)


def test_a_move_to_the_same_place_is_none():
    elsewhere = [Answer("lake", Span(0, 0, 3), 0.0)]
    entity = row([Tag.MOVE] * 4, [*only("", "", "lake", "lake"), elsewhere])
    assert entity.actions == ("NONE", "MOVE", "NONE", "NONE")


def test_the_confidence_of_none_adds_up_its_three_tags():
    marginals = [[0.1, 0.05, 0.4, 0.15, 0.1, 0.2]] * 2
    assert row([Tag.EXIST, Tag.MOVE], only("", "", "lake"), marginals).confidence == (0.7, 0.15)


@given(st.integers(0, 1000), st.integers(1, 3))
def test_joint_decoding_matches_enumeration(seed, steps):
    torch.manual_seed(seed)
    emissions, places = torch.randn(steps, 6).tolist(), torch.rand(steps + 1, 2).mul(-4).tolist()
    start, between, end = transitions = TransitionScores(
        *(torch.randn(size).tolist() for size in (6, (6, 6), 6))
    )
    scores = [dict(zip(("", "lake"), state, strict=True)) for state in places]

    def total(tags, keys):
        for tag, (before, after) in zip(tags, itertools.pairwise(keys), strict=True):
            if (tag.exists_before, tag.exists_after) != (before is not None, after is not None):
                return -1e9
            if tag in (Tag.EXIST, Tag.MOVE) and (tag == Tag.MOVE) == (before == after):
                return -1e9
        return (
            start[tags[0]]
            + end[tags[-1]]
            + sum(between[first][second] for first, second in itertools.pairwise(tags))
            + sum(step[tag] for step, tag in zip(emissions, tags, strict=True))
            + sum(at[key] - max(at.values()) for at, key in zip(scores, keys, strict=True) if key is not None)
        )

    answers = [
        [Answer(key, SPANS[key], at[key]) for key in sorted(at, key=at.get, reverse=True)] for at in scores
    ]
    tags, track = decode_jointly(emissions, transitions, answers, 1.0)
    every = itertools.product(
        itertools.product(Tag, repeat=steps), itertools.product((None, "", "lake"), repeat=steps + 1)
    )
    assert total(tags, [at and at.key for at in track]) == pytest.approx(max(total(*one) for one in every))
