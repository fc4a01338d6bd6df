import pytest

from cgli_allennlp.text.mentions import find_mentions
from cgli_allennlp.text.passage import Passage


@pytest.mark.parametrize(
    ("name", "sentence", "whole", "partial"),
    [
        ("leaf", "😀 Leaves fall.", ["Leaves"], []),
        ("rain ;the water", "Rain is water.", ["Rain", "water"], []),
        ("water vapor", "Water vapor rises, and the vapor cools.", ["Water", "vapor"], ["vapor"]),
        ("ice", "A slice is nice.", [], []),
        ("the", "The end.", [], []),
    ],
)
def test_mentions(name, sentence, whole, partial):
    passage = Passage((sentence,), (name,))
    (found,) = find_mentions(passage)
    assert [[passage.text(span) for span in spans] for spans in found] == [whole, partial]
