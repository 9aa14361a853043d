import pytest

from pico_allen.experiments.calibration import calibration_bins, expected_calibration_error


def test_bins_are_weighted_by_their_size():
    error = expected_calibration_error([0.9, 0.9, 0.9, 0.5], [True, True, False, True])
    assert error == pytest.approx(3 / 4 * (0.9 - 2 / 3) + 1 / 4 * 0.5)


def test_edges_belong_to_the_bin_below():
    bins = calibration_bins([0.0, 0.1, 0.3, 0.31, 1.0], [True] * 5, bins=10)
    assert [(found.high, found.size) for found in bins] == [(0.1, 2), (0.3, 1), (0.4, 1), (1, 1)]


def test_no_predictions_is_not_perfect_calibration():
    with pytest.raises(ValueError, match="at least one"):
        expected_calibration_error([], [])
