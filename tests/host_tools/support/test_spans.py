import numpy as np

from wakelamp.support.spans import first_within, indices_within


def test_a_span_holds_its_start_and_not_its_end():
    starts, ends, times = [1, 2, 1.5, 9], [2, 3, 4, 10], [0.5, 1, 1.5, 3]
    assert [list(span) for span in indices_within(starts, ends, times)] == [[1, 2], [], [2, 3], []]
    np.testing.assert_equal(first_within(starts, ends, times), [1, np.nan, 1.5, np.nan])


def test_with_no_detections_every_span_is_missed():
    assert np.isnan(first_within([0, 1], [1, 2], [])).tolist() == [True, True]
