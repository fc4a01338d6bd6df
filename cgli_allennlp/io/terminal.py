"""Messages for a terminal, which a file's name or content must not be able to control."""

import re
import sys

# Control characters, line separators, and the marks that make a terminal reorder what follows them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Puts a space for each character that would act on a terminal, so that columns stay as they were."""
    return _UNSAFE.sub(" ", text)


def printable_lines(text: str) -> str:
    """Is `printable` for a message of several lines."""
    return "\n".join(map(printable, text.split("\n")))


def tell(message: str) -> None:
    """Prints a message on standard error."""
    print(printable_lines(message), file=sys.stderr)
