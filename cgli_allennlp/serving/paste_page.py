"""The page that a user pastes text into. It is an ordinary form, which its script only improves on."""

import json
import logging
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from cgli_allennlp.analysis.result import Analysis
from cgli_allennlp.documents.document import Document, Failure
from cgli_allennlp.documents.reading import documents_in
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.report.analysis import analysis_section
from cgli_allennlp.report.html import asset, page, render
from cgli_allennlp.report.views import Section
from cgli_allennlp.serving.worker import Refusal, Worker
from cgli_allennlp.text.spelling import upper_first

if TYPE_CHECKING:
    from cgli_allennlp.analyzer import Analyzer

logger = logging.getLogger(__name__)

# The walnuts are never used, so that the example has a finding.
EXAMPLE = """# Pear and ginger muffins

## Ingredients

- 2 cups flour
- 2 teaspoons baking powder
- 1 teaspoon ground ginger
- 2 eggs
- 1/2 cup sugar
- 3/4 cup milk
- 2 pears, diced
- 1/2 cup walnuts

## Method

1. Preheat the oven to 190°C.
2. Sift the flour, baking powder and ginger into a small bowl.
3. Beat the eggs and sugar in a large bowl. Whisk in the milk.
4. Stir the flour mixture into the egg mixture. Fold in the pears.
5. Spoon the batter into a muffin pan.
6. Bake for 20 minutes. Cool on a rack.
"""

# A form sends a line end as the six bytes "%0D%0A", and no byte of the text as more.
_ENCODED_BYTES = 6
# A text that is over the limit is still read, up to this much more, so that it can be handed back.
_SPARE_BYTES = 5_000_000
# Most of a Word or PDF file is not text, so a file has its own limit.
_UPLOAD_BYTES = 10_000_000


class Form(NamedTuple):
    text: str = ""
    entities: str = ""
    # A chosen file takes the place of the text.
    file_name: str = ""
    file: bytes = b""

    @classmethod
    async def from_body(cls, body: bytes, scope: Any) -> "Form":
        from starlette.exceptions import HTTPException
        from starlette.requests import Request

        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": body}

        try:
            async with Request(scope, receive).form(max_files=1, max_part_size=len(body)) as fields:
                text, entities = (
                    str(fields.get(name, "")).replace("\r\n", "\n") for name in ("text", "entities")
                )
                if isinstance(upload := fields.get("file", ""), str) or not upload.filename:
                    return cls(text, entities)
                return cls(text, entities, upload.filename, await upload.read())
        except (HTTPException, ValueError):
            raise Refusal(400, "the form could not be read. Send it again.") from None


class Download(NamedTuple):
    label: str
    name: str
    # The file itself is in the address, since the server keeps nothing.
    address: str


class PastePage:
    """Answers `GET /` and `POST /`. Every answer has the form, with the user's text still in it."""

    def __init__(self, worker: Worker, max_bytes: int) -> None:
        self._worker, self._max_bytes = worker, max_bytes

    def first(self, with_example: bool) -> str:
        return _page(Form(EXAMPLE if with_example else ""), self._max_bytes)

    async def answer(self, request: Any) -> tuple[str, int, dict[str, str] | None]:
        """Returns the page for a submitted form, with its status and headers."""
        form, limit = Form(), f"the limit is {self._max_bytes:,}. Shorten it, or send it in parts."
        try:
            most = _ENCODED_BYTES * self._max_bytes + _SPARE_BYTES + _UPLOAD_BYTES
            complaint = (
                "the text or the file has far too many bytes: for a text "
                f"{limit} If the box is empty, go back a page."
            )
            form = await Form.from_body(await self._worker.read(request, most, complaint), request.scope)
            for name, value in (("text", form.text), ("list of things", form.entities)):
                if (size := len(value.encode())) > self._max_bytes:
                    raise Refusal(413, f"the {name} has {size:,} bytes, and {limit}")
            if len(form.file) > _UPLOAD_BYTES:
                raise Refusal(
                    413,
                    f"the file is over {_UPLOAD_BYTES // 10**6} MB. Remove its pictures, or paste its text.",
                )
            return await self._worker.run(request, partial(_analysed, form, self._max_bytes)), 200, None
        except Refusal as error:
            refusal = error
        except Exception:
            logger.exception("the analysis of a pasted text failed.")
            refusal = Refusal(500, "the analysis failed, and the server's log says why.")
        return _page(form, self._max_bytes, error=upper_first(str(refusal))), refusal.status, refusal.headers


def _analysed(form: Form, max_bytes: int, analyzer: "Analyzer") -> str:
    names = [name.strip() for name in form.entities.split(",") if name.strip()]
    if form.file_name:
        analysis = _uploaded(form, max_bytes, analyzer, names or None)
    elif form.text.strip():
        analysis = analyzer.analyze(form.text, entities=names or None)
    else:
        raise InputError("there is nothing to analyse. Paste a text, or choose a file.")
    sections = [analysis_section(analysis)]
    stem = "-".join(re.findall(r"\w+", analysis.title.lower()))[:60] or "report"
    record = json.dumps(analysis.to_json(), ensure_ascii=False) + "\n"
    downloads = [
        Download("Download the report", f"{stem}.html", _data_address("text/html", page(sections))),
        Download("Download the data as JSON", f"{stem}.json", _data_address("application/json", record)),
    ]
    return _page(form, max_bytes, sections, downloads)


def _uploaded(form: Form, max_bytes: int, analyzer: "Analyzer", names: list[str] | None) -> Analysis:
    document, *others = islice(documents_in(form.file, form.file_name), 2)
    if others:
        raise InputError(f"{form.file_name} holds several documents. Send one, or run `cgli analyze`.")
    if (
        isinstance(document, Document)
        and (size := sum(len(one.text.encode()) for one in document.parts)) > max_bytes
    ):
        raise InputError(
            f"the file's text has {size:,} bytes, and the limit is {max_bytes:,}. Send it in parts."
        )
    (analysis,) = analyzer.analyze_many([document], entities=names)
    if isinstance(analysis, Failure):
        raise InputError(analysis.error)
    return analysis


def _page(
    form: Form,
    max_bytes: int,
    sections: Sequence[Section] = (),
    downloads: Sequence[Download] = (),
    error: str = "",
) -> str:
    script = asset("paste.js")
    return "".join(
        render(
            "paste.html",
            sections,
            form=form,
            downloads=downloads,
            error=error,
            max_bytes=max_bytes,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _data_address(media_type: str, content: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{b64encode(content.encode()).decode()}"
