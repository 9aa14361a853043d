"""Everything in the released interface is still there. `interface.py` made the list."""

import json
import runpy
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from pico_allen.released import MOVED

HERE = Path(__file__).parent
RELEASED = json.loads((HERE.parent / "fixtures/released_interface.json").read_text())


@pytest.fixture(scope="module")
def today():
    return runpy.run_path(str(HERE / "interface.py"))["interface"]()


def test_no_name_flag_route_key_or_column_is_lost(today):
    lost = {kind: set(names) - set(today[kind]) for kind, names in RELEASED.items()}
    assert {kind: names for kind, names in lost.items() if names and kind != "modules"} == {}


def test_released_modules_can_be_imported():
    assert [name for name in RELEASED["modules"] if find_spec(name) is None] == []


@pytest.mark.parametrize("old", sorted(MOVED.keys() - {"formats.writers"}))
def test_an_old_path_gives_the_very_objects_of_its_new_homes(old):
    module = import_module(f"pico_allen.{old}")
    homes = [import_module(f"pico_allen.{home}") for home in MOVED[old].split()]
    assert module.__all__
    for name in module.__all__:
        assert any(getattr(home, name, module) is getattr(module, name) for home in homes)
    assert not hasattr(module, "no_such_name")
