"""A data loader for a reader that draws other procedures each time that it reads."""

from collections import deque
from collections.abc import Iterator

from allennlp.data import DataLoader, TensorDict
from allennlp.data.data_loaders import MultiProcessDataLoader


@DataLoader.register("rereading")
class RereadingDataLoader(MultiProcessDataLoader):
    """Reads the data anew for each epoch, and takes the keys of the toolkit's default loader.

    The toolkit's own way to read anew, `max_instances_in_memory`, leaves the loader with no length. Then a
    schedule cannot count its steps, and a dry run reads nothing.
    """

    _is_used = False

    def __iter__(self) -> Iterator[TensorDict]:
        if self._is_used:
            self._instances = None
            deque(self.iter_instances(), maxlen=0)
        self._is_used = True
        return super().__iter__()
