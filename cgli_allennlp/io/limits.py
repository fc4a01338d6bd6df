"""Sizes beyond which an input is refused. Each is far above real use."""

from cgli_allennlp.io.errors import InputError

LINE_CHARACTERS = 10_000_000
JSON_DEPTH = 50
FILE_BYTES = 100_000_000
WORD_XML_BYTES = 30_000_000
# A data set or a prediction file that is read whole.
DATA_FILE_BYTES = 500_000_000
# In one step of an analysis. Each is a word piece at least, and the encoders hold 512 of those.
SENTENCE_WORDS = 500
# The server's limits on one request: the time for its body to arrive, and by default for computing.
UPLOAD_SECONDS = 30
REQUEST_SECONDS = 60
PER_DOCUMENT = {
    "characters": 500_000,
    "characters of markup": 10_000_000,
    "sentences": 2_000,
    "entities": 500,
    "characters in one sentence": 20_000,
}


def check_size(count: int, unit: str) -> None:
    """Refuses a document that has `count` of `unit`, a key of `PER_DOCUMENT`, if that is too many."""
    if count > PER_DOCUMENT[unit]:
        raise InputError(
            f"this has {count:,} {unit}, and the limit is {PER_DOCUMENT[unit]:,}. Split it into parts."
        )
