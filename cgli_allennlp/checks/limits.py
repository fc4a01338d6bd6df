"""The widest plausible temperatures and times, by the word that says what they are for."""

from typing import NamedTuple

from cgli_allennlp.text.quantities.quantity import Quantity
from cgli_allennlp.text.quantities.units import Dimension, dimension_of


class Limit(NamedTuple):
    purpose: str
    cue: str
    low: float
    high: float
    unit: str
    # It does not hold where this is said: in the document for a temperature, and in the sentence for a time.
    unless: str = ""

    @property
    def dimension(self) -> Dimension:
        return dimension_of(self.unit)

    def allows(self, quantity: Quantity) -> bool:
        own = quantity.to(self.unit)
        return own.high >= self.low and own.low <= self.high


_VERY_HOT = (
    r"\b(?:wood(?!en)|pizza|tandoor|kiln|furnace|muffle|ash(?:ing|ed)?\b"
    r"|anneal|combust|glassware|clay|self.clean)"
)
_VERY_LOW = (
    r"\b(?:dehydrat|dry(?:ing)? (?:out|in|for|the)|until (?:\w+ )?dr[iy]"
    r"|(?:keep|stay|hold)\w* (?:\w+ ){0,4}warm"
    r"|warming|proo[fv]|prove|slow\b|low(?:est)? (?:oven|temp|setting)"
    r"|meringue|jerky|\d hours|overnight|incubat|dried in|pcr|\w*cycler"
    r"|yog|cure|steril|hybridi)"
)

LIMITS = (
    Limit(
        "for the inside of food",
        r"\b(?:internal|core|thermometer|probe|registers?|reads?)\b",
        0,
        215,
        "celsius",
    ),
    Limit(
        "for an oven", r"\b(?:oven|pre-?heat\w*|bak(?:e|ing)|roast(?:ing)?)\b", 30, 300, "celsius", _VERY_HOT
    ),
    Limit(
        "for baking", r"\b(?:oven|pre-?heat\w*|bak(?:e|ing)|roast(?:ing)?)\b", 105, 1400, "celsius", _VERY_LOW
    ),
    Limit("for hot oil", r"\b(?:oil|fry(?:er|ing)?)\b", 20, 260, "celsius"),
    Limit(
        "for water or milk",
        r"\b(?:water|milk|simmer\w*)\b",
        -2,
        101,
        "celsius",
        r"\b(?:syrup|caramel|candy|sugar|autoclav|pressure)",
    ),
    Limit("for an autoclave", r"\bautoclav\w+", 100, 140, "celsius"),
    Limit("for a freezer", r"\b(?:freez(?:e|er|ing)|frozen)\b", -200, 5, "celsius", r"\b(?:thaw|defrost)"),
    Limit("for a fridge", r"\b(?:fridge|refrigerat\w+)\b", -3, 15, "celsius", r"-(?:20|70|80) ?°"),
    Limit("for storage", r"\bstor(?:e|ed|ing)\b", -200, 60, "celsius"),
    Limit(
        "for growing cells",
        r"\b(?:grow\w*|cultur(?:e|ing)(?= the| cells| at| for| overnight))\b",
        0,
        60,
        "celsius",
        r"thermo(?:phil|coc|to)|\barchae|\bthermus",
    ),
    Limit("for an incubation", r"\b(?:incubat\w+|centrifug\w+|thaw\w*)\b", -200, 150, "celsius"),
    Limit(
        "for baking",
        r"\bbak(?:e|ing)\b",
        0.9,
        7 * 60,
        "minute",
        r"\b(?:more|further|additional|another|dr[iy]|slow|overnight|beans)",
    ),
    Limit(
        "for cooking",
        r"\bcook\b",
        0,
        9 * 60,
        "minute",
        r"\b(?:slow|low|crock|sous|overnight|smok|bones?|broth|stock)",
    ),
    Limit("for roasting", r"\broast\b", 0.3, 16 * 60, "minute"),
    Limit("for frying", r"\b(?:fry|saut[eé]|sear|toast|broil|blanch)\b", 0, 100, "minute"),
    Limit("for a microwave", r"\bmicrowave\b", 0, 55, "minute"),
    Limit("for mixing", r"\b(?:whisk|beat|whip|knead|blend|vortex)\b", 0, 100, "minute"),
    Limit("for boiling", r"\bboil\b", 0, 9 * 60, "minute", r"\b(?:bones?|broth|stock|sap)\b"),
    Limit("for simmering", r"\bsimmer\b", 0, 9 * 60, "minute", r"\b(?:bones?|broth|stock)\b"),
)
