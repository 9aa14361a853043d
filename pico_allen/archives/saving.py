"""Turn a training folder into an archive."""

import glob
import json
import logging
import os
from pathlib import Path

from allennlp.common.checks import ConfigurationError

from pico_allen.archives import container, provenance
from pico_allen.archives.carried_models import entries_for
from pico_allen.errors import InputError
from pico_allen.files import PathLike

logger = logging.getLogger(__name__)

_SAVED_NAMES = ["config.json", "weights.th", "best.th", "meta.json", "vocabulary"]
_SAVED_NAMES += [container.MANIFEST_NAME, "hub"]


def verify_include_in_archive(include_in_archive: list[str] | None = None) -> None:
    """Refuse an extra file that would take the name of one of the archive's own."""
    if any(name in _SAVED_NAMES for name in include_in_archive or []):
        raise ConfigurationError(
            f"{', '.join(_SAVED_NAMES)} are saved names and cannot be used for include_in_archive."
        )


def archive_model(
    serialization_dir: PathLike,
    weights: str = "best.th",
    archive_path: PathLike | None = None,
    include_in_archive: list[str] | None = None,
) -> str:
    """Write a self-contained archive, and return its path. The arguments are AllenNLP's."""
    folder = Path(serialization_dir)
    for kind, path in (("weights", folder / weights), ("config", folder / "config.json")):
        if not path.exists():
            raise InputError(f"{kind} file '{path}' does not exist, unable to archive model")
    target = serialization_dir if archive_path is None else archive_path
    if os.path.isdir(target):
        target = os.path.join(target, "model.tar.gz")

    logger.info("archiving weights and vocabulary to %s", target)
    entries = entries_for(container.read_json(folder / "config.json"))
    entries["weights.th"] = folder / weights
    entries["vocabulary"] = folder / "vocabulary"
    if (folder / "meta.json").exists():
        entries["meta.json"] = folder / "meta.json"
    else:
        logger.warning("meta file %s does not exist", folder / "meta.json")
    entries[provenance.NAME] = json.dumps(provenance.of_run(folder), indent=4).encode()
    for pattern in include_in_archive or []:
        for name in sorted(glob.glob(pattern, root_dir=folder)):
            entries.setdefault(name, folder / name)
    container.write(target, entries)
    return str(target)
