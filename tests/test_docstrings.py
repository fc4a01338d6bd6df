"""`help()` explains all that docs/reference.md and docs/extending.md list, and every registered component."""

import inspect
import re
from enum import Enum
from functools import cached_property
from pkgutil import resolve_name

import typer
from allennlp.common import Registrable

from cgli_allennlp.cli.app import app
from cgli_allennlp.documents.formats import DocumentFormat
from cgli_allennlp.plugin.toolkit import load_plugins
from cgli_allennlp.report.findings.writer import FindingWriter
from cgli_allennlp.report.writer import Writer

# The registered components and their bases are found without being listed.
LISTED = {
    "": "Analyzer Analysis Failure",
    ".checks": "Finding Severity",
    ".pretrained": "model_path",
    ".propara.formats": "read_paragraphs",
    ".trip.formats": "read_examples",
    ".implicit.formats": "read_gaps",
    ".propara.scoring": "score_documents score_sentences",
    ".propara.types": "Paragraph Entity Change Action",
    ".trip.types": "Example Story Entity Reason Contradiction",
    ".implicit.types": "Gap Cloze Candidate FoundGap",
    ".modules.step_encoder": "StepEncoding",
    ".modules.transformer": "Transformer",
    ".text.passage": "Passage",
    ".text.spans": "Span",
    ".io.errors": "InputError",
}
# It opens with a verb, as in "Returns the ...".
SENTENCE = re.compile(r"[A-Z][a-z]*s,? .*[.?]")


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("cgli_allennlp.")


def public_things():
    load_plugins()
    things = [
        resolve_name(f"cgli_allennlp{module}:{name}")
        for module, names in LISTED.items()
        for name in names.split()
    ]
    for base, registered in Registrable._registry.items():
        things += [base, *(component for component, _ in registered.values())]
    for base in (DocumentFormat, Writer, FindingWriter):
        things += [base, *base.__subclasses__()]
    return list(filter(is_ours, dict.fromkeys(things)))


def methods(cls):
    """Yields each of our public methods and properties, with the first docstring that our classes give it."""
    members = {}
    for owner in filter(is_ours, cls.__mro__):
        for name, member in vars(owner).items():
            is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
            if is_method or isinstance(member, property | cached_property):
                members.setdefault(name, []).append(member)
    for name, versions in members.items():
        docstring = next(filter(None, (one.__doc__ for one in versions)), "")
        # For an override with no docstring, `help()` shows the toolkit's.
        is_inherited = not docstring and name != "forward" and inspect.getdoc(getattr(cls, name))
        if (name == "__call__" or not name.startswith("_")) and not is_inherited:
            yield name, getattr(cls, name), docstring


def faults(name, thing, docstring):
    summary = " ".join(docstring.partition("\n\n")[0].split())
    if not SENTENCE.match(summary) or "docs/" in summary:
        yield f"{name} needs a whole sentence that says what it does"
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Enum | Exception)):
        return
    for parameter in inspect.signature(thing).parameters.values():
        is_named = parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if is_named and parameter.name != "self" and not re.search(rf"\b{parameter.name}\b", docstring):
            yield f"{name} does not name {parameter.name}"


def test_public_classes_and_functions_explain_themselves_and_their_parameters():
    things, found = public_things(), []
    assert {"Cgli", "UnusedSupply", "Reranker", "Markdown", "PageWriter"} <= {one.__name__ for one in things}
    for thing in things:
        name = f"{thing.__module__}.{thing.__name__}"
        constructor = thing.__init__.__doc__ if is_ours(thing.__init__) else None
        found += faults(name, thing, f"{thing.__doc__ or ''}\n\n{constructor or ''}")
        for method, member, docstring in methods(thing) if inspect.isclass(thing) else ():
            found += faults(f"{name}.{method}", member, docstring)
    assert not found, "\n".join(found)


def test_commands_explain_themselves_and_their_options():
    commands = typer.main.get_command(app).commands
    assert [name for name, command in commands.items() if not (command.help or "").endswith(".")] == []
    assert [
        (name, one.name) for name, command in commands.items() for one in command.params if not one.help
    ] == []
