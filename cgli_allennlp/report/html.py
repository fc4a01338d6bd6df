"""Sections as one page, with no script and no request."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TextIO
from uuid import uuid4

from cgli_allennlp.report.rails import lay_rails
from cgli_allennlp.report.spool import spooled
from cgli_allennlp.report.views import NOTICE_LABELS, Overview, Section, is_doubtful, percentage


def page(sections: Sequence[Section]) -> str:
    """Returns the `sections` as one HTML page."""
    return "".join(render("page.html", sections))


def write_page(sections: Iterable[Section], file: TextIO, overview: Overview | None = None) -> None:
    """Writes the same page, with one section in memory at a time."""
    with spooled(sections) as stored:
        file.writelines(render("page.html", stored, overview=overview))


def fragment(section: Section) -> str:
    """Returns a section for a notebook, where several may share a page."""
    return "".join(render("fragment.html", [section], prefix=f"s{uuid4().hex[:8]}-"))


def render(template: str, sections: Sequence[Section], **values: Any) -> Iterator[str]:
    """Yields the pieces of a template that shows the sections."""
    steps = (step for section in sections for panel in section.panels for step in panel.steps)
    numbers = {number for step in steps for segment in step.segments for number in segment.evidence}
    defaults = {"sections": sections, "evidence": sorted(numbers), "prefix": "s", "overview": None}
    yield from _templates().get_template(template).generate(defaults | values)


def asset(name: str) -> str:
    """Returns a file from beside the templates as it stands."""
    return str(_templates().loader.get_source(_templates(), name)[0])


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
    environment.globals.update(
        labels=NOTICE_LABELS, percentage=percentage, is_doubtful=is_doubtful, lay_rails=lay_rails
    )
    return environment
