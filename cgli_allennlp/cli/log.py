"""Shows logged warnings on standard error."""

import logging

from cgli_allennlp.io.terminal import printable_lines


class _WarningFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable_lines(f"warning: {super().format(record)}")


def show_warnings() -> None:
    """Prints each warning once, with nothing in it that would act on a terminal."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(_WarningFormatter())
    handler.addFilter(_is_not_shown_yet)
    logging.getLogger().addHandler(handler)


def _is_not_shown_yet(record: logging.LogRecord) -> bool:
    """Some libraries, such as the hub's, print a record themselves and still pass it on."""
    logger = logging.getLogger(record.name)
    while logger.parent:
        if any(type(one) is logging.StreamHandler and one.level <= record.levelno for one in logger.handlers):
            return False
        logger = logger.parent
    return True
