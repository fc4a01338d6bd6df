"""The files that `cgli analyze` and `cgli check` read, for the guard on their outputs."""

from collections.abc import Iterator
from pathlib import Path

from cgli_allennlp.cli.guard import Arguments, Reads, paths_in
from cgli_allennlp.io.overwriting import files_under, identity, model_files
from cgli_allennlp.io.text_files import STANDARD_INPUT
from cgli_allennlp.pretrained import model_path


def _listed_documents(arguments: Arguments) -> Iterator[Path]:
    """Yields standard input if no file is named, and any document in a named folder that is the output."""
    paths = paths_in(arguments["files"])
    if not paths:
        yield STANDARD_INPUT
    output = arguments["output"] and identity(arguments["output"])
    for folder in filter(Path.is_dir, paths if output else ()):
        # Only these are opened, to see whether they are documents.
        same = (file for file in files_under(folder) if identity(file) == output)
        yield from (file for file in same if _is_document(file, arguments["packages"]))


def _is_document(file: Path, packages: list[str] | None) -> bool:
    from cgli_allennlp.documents.folders import RECORD_SUFFIXES, is_own_output, suffix_of
    from cgli_allennlp.documents.formats import DocumentFormat

    if not file.stat().st_size or is_own_output(file):
        return False
    if packages:
        from cgli_allennlp.plugin.toolkit import toolkit

        # A plugin may add a format.
        with toolkit(packages):
            pass
    return suffix_of(file) in {*DocumentFormat.by_suffix(), *RECORD_SUFFIXES}


def _discovered_configs(arguments: Arguments) -> Iterator[Path]:
    from cgli_allennlp.checks.config import absolute
    from cgli_allennlp.checks.discovery import CONFIG_NAMES

    files = (file for path in paths_in(arguments["files"]) for file in files_under(path))
    folders = {folder for file in (STANDARD_INPUT, *files) for folder in absolute(file).parents}
    return (folder / name for folder in folders for name in CONFIG_NAMES)


READS_DOCUMENTS = Reads(lambda path: [path], _listed_documents)
READS_LINTER_CONFIG = Reads(implied=_discovered_configs)
# Naming one model leaves the other bundled ones in use.
READS_ANALYSIS_MODEL = Reads(model_files, lambda _: files_under(model_path("").parent))
