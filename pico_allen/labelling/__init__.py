"""The labelling job: from exports to labelled records. Importing this does not import torch."""

from pico_allen.labelling.counts import Counts
from pico_allen.labelling.stream import label_records

__all__ = ["Counts", "label_records"]
