"""Turns labelled or unlabelled instructions into instances."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance

from cgli_allennlp.flow.formats import read_flows
from cgli_allennlp.flow.types import Flow
from cgli_allennlp.flow.variations import varied
from cgli_allennlp.plugin.data_paths import local_path
from cgli_allennlp.plugin.input_field import InputField


@DatasetReader.register("flow")
class FlowReader(DatasetReader):
    """Reads JSON Lines in the predictor's layout, or a part of the data sets: `data/flow#recipes.train`.

    The data path is one of those, or a list of them. In a list, `{"path": …, "share": 0.5}` takes a random
    share of a file's procedures.

    # Parameters

    varied_share : The share of procedures that are varied, as by dropping a line from the list.
        To draw anew in every epoch, use the data loader `rereading`.
    variants : How many variations of one procedure there are. A frozen encoder reads each only once.
    """

    def __init__(self, varied_share: float = 0.0, variants: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not 0 <= varied_share <= 1:
            raise ConfigurationError("varied_share must be from 0 to 1.")
        if variants < 1:
            raise ConfigurationError("variants must be at least 1.")
        self._varied_share, self._variants = varied_share, variants
        self._read_before: dict[str, list[Flow]] = {}
        self._passes = 0

    def text_to_instance(self, flow: Flow) -> Instance:
        """Returns the instance for one procedure, `flow`."""
        return Instance({"flow": InputField(flow)})

    def flows(self, file_path: str) -> list[Flow]:
        """Returns the procedures at `file_path`. Override this to read another format."""
        return read_flows(local_path(file_path, "flow"))

    def _read(self, file_path: Any) -> Iterator[Instance]:
        # Every worker must draw the same procedures, since each then takes its own share of them.
        self._passes += 1
        for number, source in enumerate(file_path if isinstance(file_path, list) else [file_path]):
            random = Random(f"{self._passes} {number}")
            path, share = (
                (source["path"], source.get("share", 1)) if isinstance(source, Mapping) else (str(source), 1)
            )
            if path not in self._read_before:
                self._read_before[path] = self.flows(path)
            read = self._read_before[path]
            for flow in read if share == 1 else random.sample(read, round(share * len(read))):
                is_varied = random.random() < self._varied_share
                variant = Random(f"{flow.instructions.sentences} {random.randrange(self._variants)}")
                yield self.text_to_instance(varied(flow, read, variant) if is_varied else flow)
