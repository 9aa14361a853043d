"""The training configs that come with the package. Importing this module does not import torch."""

import difflib
import os
import posixpath
import re
from itertools import takewhile
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.files import PathLike

# A wheel has the folder inside the package, and a checkout has it beside the package.
_INSIDE = Path(__file__).with_name("training_configs")
FOLDER = _INSIDE if _INSIDE.is_dir() else Path(__file__).parent.with_name("training_configs")

_IMPORT = re.compile(r"""(\bimport(?:str)?\s*['"])([^'"]+)""")


def names() -> list[str]:
    """Every config's name, such as "nicta/light"."""
    return sorted(f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("*/*.jsonnet"))


def resolve(name_or_path: PathLike) -> PathLike:
    """The file of the config of that name. A file that exists, and a URL, stay as they are."""
    text = os.fspath(name_or_path)
    if os.path.isfile(text):
        return name_or_path
    name = text.removeprefix("training_configs/").removesuffix(".jsonnet")
    if name in names():
        return str(FOLDER / f"{name}.jsonnet")
    if re.fullmatch(r"\w+(/\w+)?", text):
        raise _unknown(text, "is neither a file nor a shipped config")
    return name_or_path


def _unknown(name: str, cause: str) -> InputError:
    near = difflib.get_close_matches(name, names(), n=1)
    advice = f"did you mean {near[0]!r}?" if near else "`allennlp configs` lists them"
    return InputError(f"{cause}; {advice}", name)


def _source(name: str) -> str:
    if name not in names():
        raise _unknown(name, "is not a shipped config")
    return (FOLDER / f"{name}.jsonnet").read_text(encoding="utf-8")


def description(name: str) -> str:
    """The first sentence of the comment that opens a config, if one does."""
    lines = takewhile(lambda line: line.startswith("//"), _source(name).splitlines())
    return re.split(r"(?<=\.)(?<! al\.) ", " ".join(line.lstrip("/ ") for line in lines))[0]


def portable_source(name: str) -> str:
    """A config's text, with imports that work from any folder."""

    def from_the_top(match: re.Match[str]) -> str:
        return match[1] + posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))

    return _IMPORT.sub(from_the_top, _source(name))
