from hypothesis import given
from hypothesis import strategies as st

from qcross.reduction.shrink_choices import reduce_choices
from qcross.runtime.api.choices import Choices


def generate_rows(seed, replayed):
    choices = Choices(seed, replayed)
    rows = choices.sample_list(lambda: choices.sample_list(lambda: choices.sample_integer(0, 9), 0, 4), 1, 5)
    return rows, choices.record


@given(st.text())
def test_recorded_choices_regenerate_the_value(seed):
    rows, record = generate_rows(seed, {})
    assert generate_rows(None, record) == (rows, record)


@given(st.integers())
def test_reduction_keeps_only_the_item_that_a_failure_needs(seed):
    def try_choices(candidate):
        rows, record = generate_rows(None, candidate)
        return record if any(7 in row for row in rows) else None

    if failing_record := try_choices(generate_rows(str(seed), {})[1]):
        rows, _ = generate_rows(None, reduce_choices(failing_record, try_choices, max_attempts=1000))
        assert [item for row in rows for item in row] == [7]
