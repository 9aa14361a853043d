from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import gold_phrases


def test_offsets_that_a_table_saved_as_floats_are_whole_numbers():
    record = {"text": "Pain fell.", "phrases": [{"label": "O", "start": 0.0, "end": 4.0}]}
    (phrase,) = gold_phrases(Abstract.from_record(record), ["O"])
    assert record["text"][phrase.start : phrase.end] == "Pain"
