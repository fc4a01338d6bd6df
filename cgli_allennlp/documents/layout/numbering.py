"""Writes the numbers of lists that HTML and Word count by themselves."""

from string import ascii_lowercase

_ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numeral(number: int, style: str) -> str:
    """Writes a number in a style, which is named by its own first numeral: 1, a, A, i or I."""
    if style in ("a", "A") and 0 < number <= len(ascii_lowercase):
        written = ascii_lowercase[number - 1]
    elif style in ("i", "I") and 0 < number < 400:
        written = ""
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            written += letters * count
    else:
        return str(number)
    return written.upper() if style.isupper() else written
