import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.encoders.windows import plan_windows


@given(st.lists(st.integers(0, 20), min_size=1, max_size=60), st.integers(20, 100), st.integers(1, 12))
def test_windows_fit_and_answer_for_each_step_and_state_once(lengths, capacity, most):
    windows = plan_windows(lengths, capacity, most)
    assert [step for window in windows for step in window.steps] == list(range(len(lengths)))
    assert [state for window in windows for state in window.states] == list(range(len(lengths) + 1))
    for window in windows:
        assert window.steps and set(window.steps) <= set(window.sentences)
        assert len(window.sentences) <= most
        assert sum(lengths[index] for index in window.sentences) <= capacity


def test_steps_have_context_on_both_sides_and_work_is_linear():
    windows = plan_windows([10] * 200, 500, 12)
    assert all(window.steps.start - window.sentences.start >= 2 for window in windows[1:])
    assert all(window.sentences.stop - window.steps.stop >= 2 for window in windows[:-1])
    assert sum(len(window.sentences) for window in windows) <= 300


def test_a_sentence_longer_than_the_encoder_is_refused():
    with pytest.raises(InputError, match="sentence 2 of 2 has 600 word pieces"):
        plan_windows([10, 600], 500, 12)
