from types import SimpleNamespace

import pytest

from pico_allen import read


@pytest.fixture(scope="session")
def read_content(tmp_path_factory):
    """Read text or bytes from a file whose name gives no hint, and collect all that is reported."""
    folder = tmp_path_factory.mktemp("content")

    def read_content(content, name="export", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        problems, warnings, deleted = [], [], []
        records = list(
            read(
                path,
                on_problem=problems.append,
                on_warning=warnings.append,
                on_delete=deleted.append,
                **options,
            )
        )
        return SimpleNamespace(
            records=records,
            problems=problems,
            warnings=warnings,
            deleted=deleted,
            titles=[record.get("title") for record in records],
            abstracts=[record.get("abstract") for record in records],
            problem_places=[problem.place for problem in problems],
            warning_places=[warning.place for warning in warnings],
        )

    return read_content
