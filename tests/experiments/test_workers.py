import pytest
import torch

from pico_allen.experiments.workers import Workers


@pytest.mark.parametrize(
    ("workers", "gpus", "configured", "expected"),
    [
        (Workers(), 2, None, [None]),
        (Workers(3), 2, None, [0, 1, 0]),
        (Workers(2), 2, -1, [None, None]),
        (Workers(2), 0, None, [None, None]),
        (Workers(cuda_devices=[1, -1]), 2, 0, [1, -1]),
    ],
)
def test_devices_are_dealt_in_turn(monkeypatch, workers, gpus, configured, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert workers._devices(configured) == expected
