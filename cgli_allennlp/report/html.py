"""Sections as one page, with no script and no request."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TextIO
from uuid import uuid4

from cgli_allennlp.report.spool import spooled
from cgli_allennlp.report.views import NOTICE_LABELS, Section, percentage


def page(sections: Sequence[Section], form: dict[str, str] | None = None) -> str:
    """`form` puts the server's form on top, with its `text`, `entities` and `error`."""
    return "".join(_render("page.html", sections, prefix="s", form=form))


def write_page(sections: Iterable[Section], file: TextIO) -> None:
    """The same page, with one section in memory at a time."""
    with spooled(sections) as stored:
        file.writelines(_render("page.html", stored, prefix="s"))


def fragment(section: Section) -> str:
    """For a notebook, where several may share a page."""
    return "".join(_render("fragment.html", [section], prefix=f"s{uuid4().hex[:8]}-"))


def _render(template: str, sections: Sequence[Section], **values: Any) -> Iterator[str]:
    steps = (step for section in sections for panel in section.panels for step in panel.steps)
    numbers = {number for step in steps for segment in step.segments for number in segment.evidence}
    yield from (
        _templates().get_template(template).generate(sections=sections, evidence=sorted(numbers), **values)
    )


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("cgli_allennlp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(labels=NOTICE_LABELS, percentage=percentage)
    return environment
