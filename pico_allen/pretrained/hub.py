"""Archives in Hugging Face repositories. Only the archive is fetched, never the code beside it."""

import os
import re

from pico_allen.errors import InputError

_REPOSITORY = r"(?P<owner>\w[\w.-]*)/(?P<name>\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?"
_USUAL_FILE = "model.tar.gz"
_FILE_ENDINGS = (".gz", ".tgz", ".tar", ".zip", ".th", ".pt", ".bin", ".json", ".jsonl")


def fetch_if_named(text: str) -> str:
    """
    The local copy of `OWNER/NAME[@REVISION]`, or of `hf://OWNER/NAME[@REVISION][/FILE.tar.gz]`.
    Anything else comes back as it is, and so does what could be a path with a slip in it.
    """
    match = re.fullmatch(rf"hf://{_REPOSITORY}(?:/(?P<file>[^!]+\.tar\.gz))?", text)
    if match is None:
        match = re.fullmatch(_REPOSITORY, text)
        if match is None or os.path.exists(match["owner"]) or text.endswith(_FILE_ENDINGS):
            return text
    from huggingface_hub import hf_hub_download

    repository, file = "{owner}/{name}".format_map(match), match.groupdict().get("file")
    try:
        return hf_hub_download(repository, file or _USUAL_FILE, revision=match["revision"])
    except Exception as error:  # Its errors have no common base but this.
        reason = str(error).strip().partition("\n")[0]
        cause = f"no such file, and Hugging Face gave no {file or _USUAL_FILE} for it ({reason})"
        raise InputError(cause, text) from error
