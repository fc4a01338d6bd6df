"""The patch that ends a stock command with one message where the user can mend the cause."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from functools import wraps
from traceback import walk_tb
from typing import Any

from cgli_allennlp.host.registry import patch
from cgli_allennlp.io.errors import InputError

# As a shell reports SIGPIPE, which Windows does not have.
_CLOSED_PIPE = 141
_CONFIG_READERS = ("allennlp.common.params", f"{__package__}.integration")
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A distributed worker's error arrives as the text of its traceback.
_WORKER_MISTAKE = re.compile(
    r"^[\w.]+\.(?:InputError|ConfigurationError): ((?:(?!^Traceback).)*)\Z", re.M | re.S
)


@patch("allennlp.commands")
def plain_errors(module: Any) -> Iterator[None]:
    """Fault: bad input, a mistake in a config, a full disk or a closed pipe ends in a traceback."""
    yield
    main = module.main

    @wraps(main)
    def main_with_plain_errors(*args: Any, **kwargs: Any) -> None:
        try:
            main(*args, **kwargs)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would flush again at exit, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_CLOSED_PIPE)
        except Exception as error:
            if message := _message_for_user(error):
                sys.exit(f"error: {message}")
            raise

    module.main = main_with_plain_errors


def _message_for_user(error: Exception) -> str | None:
    """Returns None for a fault in the code, which keeps its traceback."""
    from allennlp.common.checks import ConfigurationError
    from torch.multiprocessing import ProcessRaisedException

    if isinstance(error, ConfigurationError) and str(error).startswith("Experiment specified"):
        # AllenNLP's own advice fits only a config for one process.
        return (
            f"{str(error).partition(';')[0].rstrip('.')}. For the CPU, set CGLI_DEVICE=cpu, and put -1 "
            "wherever --cuda-device, trainer.cuda_device or distributed.cuda_devices names a GPU."
        )
    if isinstance(error, InputError | ConfigurationError):
        return str(error).strip()
    if isinstance(error, ProcessRaisedException) and (mistake := _WORKER_MISTAKE.search(error.msg)):
        return mistake[1].strip()
    if isinstance(error, FileNotFoundError):
        return f"{error}. Check the path."
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        return f"{error}. Free some space, and run the command again."
    # Jsonnet's errors, and an override that matches no key, have no class of their own.
    *_, (frame, _) = walk_tb(error.__traceback__)
    if isinstance(error, RuntimeError | ValueError) and frame.f_globals["__name__"] in _CONFIG_READERS:
        return f"the config or its overrides cannot be read. Mend this:\n{str(error).strip()}"
    return None
