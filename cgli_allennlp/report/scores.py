"""ProPara's scores as tables in the terminal."""

from collections.abc import Iterator, Mapping

from rich.table import Table

from cgli_allennlp.propara.scoring.document import QUESTIONS

_SENTENCE_LEVEL = {"cat1": "Cat-1", "cat2": "Cat-2", "cat3": "Cat-3", "macro": "Macro", "micro": "Micro"}


def score_tables(scores: Mapping[str, float]) -> Iterator[Table]:
    documents = Table("", "Precision", "Recall", "F1", title="Document level")
    for label, prefix in [*((question, f"{question}_") for question in QUESTIONS), ("overall", "")]:
        documents.add_row(label, *(f"{scores[prefix + name]:.3f}" for name in ("precision", "recall", "f1")))
    yield documents
    if "cat1" in scores:
        sentences = Table(*_SENTENCE_LEVEL.values(), title="Sentence level")
        sentences.add_row(*(f"{scores[name]:.4f}" for name in _SENTENCE_LEVEL))
        yield sentences
