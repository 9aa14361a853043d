"""The names that were released as `allennlp.common.host`."""

from pico_allen.errors import InputError
from pico_allen.files import whole_file
from pico_allen.log_level import console_level, wants_tracebacks
from pico_allen.plugin import import_components
from pico_allen.plugin.config_files import OPTIONAL_VARIABLE_PREFIX
from pico_allen.pretrained import resolve as resolve_archive

__all__ = [
    "OPTIONAL_VARIABLE_PREFIX",
    "InputError",
    "console_level",
    "import_components",
    "resolve_archive",
    "wants_tracebacks",
    "whole_file",
]
