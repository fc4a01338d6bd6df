"""Tells a line that has lost its unit, such as "3/4 yogurt", from one that counts things."""

import re
from difflib import get_close_matches

from cgli_allennlp.analysis.supplies.lines import Line, bare_noun, name_of, using
from cgli_allennlp.modules.word_knowledge import WordKnowledge
from cgli_allennlp.text.quantities.quantity import folded
from cgli_allennlp.text.quantities.units import spellings

SURELY_MEASURED = 0.7
_ENTAILED = 0.8
# One may take a whole one of these, though most lists weigh them.
_WHOLES = ("a vegetable", "fruit", "meat", "fish", "bread")
# Nobody counts out more of a thing that they name in the singular.
_MOST_COUNTED = 20


def lacks_unit(line: Line, words: WordKnowledge) -> bool:
    amounts, noun, name = line.read.amounts, bare_noun(line.read), folded(line.read.name or "")
    if line.part.is_equipment or not noun or len(amounts) != 1 or amounts[0].unit:
        return False
    is_plural, has_misspelt_unit = (
        re.search(r"[^su]s\b", name),
        get_close_matches(name.split()[0], spellings(), 1, 0.85),
    )
    if is_plural or has_misspelt_unit or name_of(noun) != name_of(name)[-1:]:
        return False
    if amounts[0].low >= _MOST_COUNTED:
        return not re.search(r"\d", name) and words.supply(noun) > max(words.tool(noun), 0.5)
    if len(name_of(name)) > 2 or words.measured(noun) < SURELY_MEASURED:
        return False
    return max(words.entailment((using(noun), using(whole)) for whole in _WHOLES).values()) < _ENTAILED
