import inspect
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import allennlp
import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.models import archival

from pico_allen.plugin import REPLACEMENTS

SOURCES = {
    path.relative_to(Path(allennlp.__file__).parent).as_posix(): path.read_text(encoding="utf-8")
    for path in Path(allennlp.__file__).parent.rglob("*.py")
}

ALONE = """
import sys
sys.modules["pico_allen"] = None  # Importing it now fails.
from allennlp.commands.train import train_model_from_file
from allennlp.predictors import Predictor
train_model_from_file(sys.argv[1], "run")
print(*Predictor.from_path("run/model.tar.gz", "sentence_tagger").predict("dogs run")["tags"])
"""


def test_allennlp_trains_and_predicts_without_pico_allen(config, tmp_path):
    command = [sys.executable, "-c", ALONE, config]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1] == "N V"


def test_allennlp_has_no_import_of_pico_allen():
    statement = re.compile(r"^\s*(from|import) pico_allen", re.M)
    assert "hooks.py" in SOURCES
    assert [name for name, text in SOURCES.items() if statement.search(text)] == []


def test_every_hook_has_one_replacement():
    names = re.findall(r'replaceable\("(\w+)"\)', "".join(SOURCES.values()))
    assert sorted(names) == sorted(REPLACEMENTS)
    assert all(callable(pkgutil.resolve_name(target)) for target in REPLACEMENTS.values())


@pytest.mark.parametrize("name", ["archive_model", "load_archive", "extracted_archive"])
def test_our_archive_functions_take_allennlps_arguments(name):
    def defaults(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert defaults(pkgutil.resolve_name(REPLACEMENTS[name])) == defaults(getattr(archival, name))


def test_the_names_of_our_format_are_reserved():
    with pytest.raises(ConfigurationError, match="are saved names"):
        archival.verify_include_in_archive(["notes.txt", "hub"])


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("commands.spawning", "spawn"),
        ("common.host", "InputError console_level import_components resolve_archive whole_file"),
        ("common.hub_files", "locate fetch lacks_weights files_of TYPES_NEEDING_WEIGHTS"),
        ("common.scratch", "scratch_folder"),
        ("models.archive_files", "write extract read_json read_manifest FORMAT MANIFEST_NAME"),
        ("models.self_contained", "objects_in carried_models use_carried_models entries_for"),
    ],
)
def test_a_released_import_path_gives_the_moved_module_itself(path, names):
    module = import_module(f"allennlp.{path}")
    assert module.__name__.startswith("pico_allen.") and sys.modules[module.__name__] is module
    assert [name for name in names.split() if not hasattr(module, name)] == []
