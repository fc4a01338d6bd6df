"""The last version of each article in a tar of wikiHow revision histories."""

import html
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from cgli_allennlp.implicit.mining.histories import revisions
from cgli_allennlp.implicit.mining.sources import History, tasks


def articles(archive: Path, part: str, only: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Name and Markdown of the half of the articles that is for "tuning", or the half for "measuring"."""
    for history in tasks(archive):
        assert isinstance(history, History)
        name = Path(history.source).name.removesuffix(".txt.bz2")
        if ("tuning", "measuring")[zlib.crc32(name.encode()) % 2] == part and (not only or name in only):
            *_, last = revisions(history.lines())
            text = html.unescape(
                re.sub(r"</?a\b[^<>]*>|Section::::.*|\[\[Image:.*?\]\]", "", "\n".join(last))
            )
            yield name, f"# How to {name.replace('_', ' ')}\n\n{text}"
