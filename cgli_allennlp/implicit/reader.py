"""Turns files of gaps into instances."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from cgli_allennlp.implicit.coreference import SpacyRules
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.mining.deletions import deleted_references
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.plugin.data_paths import each_path, local_path
from cgli_allennlp.plugin.input_field import InputField
from cgli_allennlp.text.sentences import split_sentences


@DatasetReader.register("implicit_references")
class ImplicitReferenceReader(DatasetReader):
    """Reads the paper's TSV, mined JSON Lines or CLAIRE. A path may end in `#train`, `#dev` or `#test`."""

    data_set = "implicit_references"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs)

    def text_to_instance(self, gap: Gap) -> Instance:
        instance = unlabelled_instance(gap)
        if gap.answers or gap.is_rated:
            instance.add_field("is_labelled", MetadataField(True))
        return instance

    def gaps(self, file_path: Any) -> list[Gap]:
        """Returns the gaps in `file_path`. Override this to read another format."""
        return read_gaps(local_path(str(file_path), self.data_set))

    def _read(self, file_path: Any) -> Iterator[Instance]:
        gaps = [gap for path in each_path(file_path) for gap in self.gaps(path)]
        return map(self.text_to_instance, self.shard_iterable(gaps))


@DatasetReader.register("claire")
class ClaireReader(ImplicitReferenceReader):
    """Reads CLAIRE's rated fillers, and can make more gaps by deleting references from its text.

    # Parameters

    patterns : Keeps only these of CLAIRE's four kinds of gap. By default all are kept.
    deletions : Adds so many gaps with known answers, by deleting references from the text around CLAIRE's.
    deletion_patterns : Deletes only from the text of these kinds of gap. By default, from all.
    unnamed_share : The share of deletions whose thing the text has not named before.
    length_share : The share of deletions that give the reference's length.

    The data path may be `{"rated": path, "text": path}`, to delete from another file's text.
    """

    data_set = "claire"

    def __init__(
        self,
        patterns: Sequence[str] = (),
        deletions: int = 0,
        deletion_patterns: Sequence[str] = (),
        unnamed_share: float = 0.0,
        length_share: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._patterns, self._deletion_patterns = patterns, deletion_patterns
        self._deletions, self._unnamed_share, self._length_share = deletions, unnamed_share, length_share

    def gaps(self, file_path: Any) -> list[Gap]:
        paths = file_path if isinstance(file_path, Mapping) else {"rated": file_path, "text": file_path}
        if set(paths) != {"rated", "text"}:
            raise ConfigurationError('A mixed data path needs exactly "rated" and "text".')
        kept = _of_patterns(super().gaps(paths["rated"]), self._patterns)
        text = _of_patterns(super().gaps(paths["text"]), self._deletion_patterns) if self._deletions else []
        return kept + list(islice(_deletions(text, self._unnamed_share, self._length_share), self._deletions))


def unlabelled_instance(gap: Gap) -> Instance:
    return Instance({"gap": InputField(gap)})


def _of_patterns(gaps: list[Gap], patterns: Sequence[str]) -> list[Gap]:
    return [gap for gap in gaps if not patterns or gap.pattern in (*map(str.upper, patterns), None)]


def _deletions(gaps: list[Gap], unnamed_share: float, length_share: float) -> Iterator[Gap]:
    random, coreference = Random(0), SpacyRules()
    for gap in gaps:
        if gap.answers:
            text = gap.text
            sentences = [
                *split_sentences(text.context),
                text.filled(gap.answers[0]),
                *split_sentences(text.after),
            ]
            deleted = deleted_references(sentences, text.title, coreference, random.random() < unnamed_share)
            found = [one for one in deleted if one[0].context]
            # "You" and "your" are most mentions in a how-to, and teach little, so they come up less often.
            if found:
                weights = [0.25 if reference.lower() in ("you", "your") else 1 for _, reference in found]
                ((cloze, reference),) = random.choices(found, weights)
                if random.random() < length_share:
                    cloze = replace(cloze, length=len(reference.split()))
                yield Gap(f"deleted from {gap.id}", cloze, reference=reference)
