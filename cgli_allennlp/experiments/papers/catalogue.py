"""Lists the tables and figures that can be computed. It loads no model, so that the list is quick."""

from typing import NamedTuple


class Exhibit(NamedTuple):
    description: str
    # The function that makes it, under this package.
    maker: str
    # The files that it reads, under the data folder.
    files: tuple[str, ...]
    needs: str


_PROPARA = tuple(f"propara/grids.v1.{split}.tsv" for split in ("train", "dev", "test"))
_SILVER = (*_PROPARA, "propara/silver.json")
_TRIP = tuple(f"trip/{split}.json" for split in ("train", "dev", "test"))
_GAPS = ("implicit_references/CODI_dataset.tsv", "wikihow/dev_files.txt", "wikihow/test_files.txt")
_CROWD = "propara/sentence_level/gold_labels.test.tsv"

EXHIBITS = {
    "cgli-table-1": Exhibit("ProPara's test scores", "cgli:test_scores", (*_SILVER, _CROWD), "2 configs"),
    "cgli-table-2": Exhibit(
        "The sizes of the data sets", "cgli:statistics", (*_PROPARA, *_TRIP), "no training"
    ),
    "cgli-table-3": Exhibit("The ablations on ProPara", "cgli:ablations", _SILVER, "8 configs"),
    "cgli-table-4": Exhibit("TRIP's test scores", "cgli:stories", _TRIP, "2 configs"),
    "cgli-table-5": Exhibit("Right conflicts with wrong states", "cgli:unverifiable", _TRIP, "1 config"),
    "cgli-figure-4": Exhibit("Precision and recall by question", "cgli:questions", _PROPARA, "1 config"),
    "cgli-figure-5": Exhibit("Three models on one paragraph", "cgli:side_by_side", _PROPARA, "3 configs"),
    "cgli-section-6.3": Exhibit("States from plausible stories", "cgli:plausible_only", _TRIP, "2 configs"),
    "implicit-table-2": Exhibit("The lengths of references", "implicit:lengths", _GAPS, "no training"),
    "implicit-table-3": Exhibit("GPT's recall", "implicit:recall", _GAPS, "a language model"),
    "implicit-table-4": Exhibit("All the methods", "implicit:methods", _GAPS, "1 config"),
    "implicit-table-5": Exhibit("Three rankings side by side", "implicit:rankings", _GAPS, "1 config"),
    "implicit-figure-1": Exhibit("How far back an antecedent is", "implicit:distances", _GAPS, "no training"),
    "implicit-section-6.1": Exhibit(
        "Candidates that repeat the context", "implicit:repeats", _GAPS, "1 config"
    ),
}
