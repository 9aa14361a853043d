from pathlib import Path

import pytest

from pico_allen.errors import InputError
from pico_allen.experiments.configs import for_fold, load_config


def test_a_fold_hides_its_own_dev_and_test_from_unlabelled_data():
    reader = {"type": "pubmed_rct", "unlabelled": {"path": "u"}, "exclude": ["./d", "t", "other"]}
    paths = {"train_data_path": "a", "validation_data_path": "d", "test_data_path": "t"}
    config = for_fold(
        {"dataset_reader": reader} | paths, ["X"], train=Path("A"), dev=Path("D"), test=Path("T")
    )
    assert config["dataset_reader"]["exclude"] == ["other", "D", "T"]
    assert config["validation_dataset_reader"] == {"type": "abstracts", "labels": ["X"]}
    assert "test_data_path" not in config
    assert reader["type"] == "pubmed_rct"


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        (None, "", "no such file"),
        ("{a: ", "", "end of file"),
        ("[1]", "", "must be an object"),
        ("{}", "", "no 'dataset_reader'"),
        ("{dataset_reader: {}, model: {}, trainer: {}}", "", "no 'train_data_path'"),
    ],
)
def test_bad_configs(tmp_path, text, overrides, message):
    path = tmp_path / "config.jsonnet"
    if text:
        path.write_text(text)
    with pytest.raises(InputError, match=f"config.jsonnet.*{message}"):
        load_config(path, overrides)
