"""The bullets and numbers that open the items of a list."""

import re

_BULLET = r"[-*+\u2022\u25e6\u25aa\u2013\u00b7]"
_NUMBER = r"\(?\d{1,3}(?:\.\d{1,3})*[.)]|\(?[a-z][.)]|step\s+\d{1,3}\s*[:.)\u2013\u2014-]"
# With any check box after it. "E. coli" is a name.
LIST_MARKER = re.compile(rf"\s*(?!(?-i:[A-Z]\. [a-z]))(?:{_BULLET}|{_NUMBER})(?:\s+\[[ x]\])?(?:\s+|$)", re.I)


def without_marker(line: str) -> str:
    marker = LIST_MARKER.match(line)
    return (line[marker.end() :] if marker else line).strip()
