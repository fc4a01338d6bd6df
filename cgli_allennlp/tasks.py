"""The table of tasks, which `cgli score`, `cgli model`, `cgli report` and `cgli serve` all read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from cgli_allennlp.io.json_lines import JsonObject


@dataclass(frozen=True)
class Function:
    """Names a function as "module:name", and imports it when it is called, so that commands start quickly."""

    path: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        function: Callable[..., Any] = resolve_name(f"cgli_allennlp.{self.path}")
        return function(*arguments, **options)


@dataclass(frozen=True)
class Task:
    """Tells the commands what they need to know of one task. An item is one paragraph, example or gap."""

    # Its predictor's registered name, which is also its route under /predict.
    predictor: str
    # The field in which an instance has its item.
    field: str
    # An input that the server's documentation offers.
    example: JsonObject
    # Takes a path, and returns the items of a file of predictions or of gold.
    read: Function
    # Takes one object of the predictor's output, and returns its item.
    from_json: Function
    # For each name under `cgli score`, what takes the rules and the options, and returns a `Grader`.
    scorers: Mapping[str, Function]
    # Takes the predicted items, and the gold's or None, and returns a report's sections.
    sections: Function
    # Takes the same with the gold's items, and returns the scores of them all and a legend for the marks.
    overview: Function
    # A stored object is this task's if its "task" says so, or else if it has one of these keys.
    keys: tuple[str, ...] = ()
    # The options of `cgli score` that its scorers take, as keywords.
    score_options: tuple[str, ...] = ()
    # These take the scores, or a file's path, and return tables that suit the terminal better than the usual.
    score_tables: Function | None = None
    file_tables: Function | None = None


@dataclass(frozen=True)
class Export:
    """Tells `cgli export` what it can write of one kind of predictions."""

    # Takes the predictions' path, a layout, the output's suffix and the gold's path or None. Returns bytes.
    write: Function
    # The layouts for official scorers, and those for people. The first of each is a default.
    official: tuple[str, ...]
    spreadsheets: tuple[str, ...] = ()
    # The layouts that take names or numbers from the gold.
    takes_gold: tuple[str, ...] = ()

    @property
    def layouts(self) -> tuple[str, ...]:
        """Returns the values that --format takes."""
        return self.official + self.spreadsheets


# The key of a row is also the name of the task's folder, here and in `pretrained`.
TASKS = {
    "propara": Task(
        predictor="propara",
        field="paragraph",
        example={"id": "1", "sentences": ["Rain falls on the hill."], "entities": ["rain"]},
        read=Function("propara.files:read_grids"),
        from_json=Function("propara.files:grid_from_json"),
        scorers={"propara": Function("propara.grader:ProParaGrader")},
        sections=Function("report.tasks.propara:paragraph_sections"),
        overview=Function("report.tasks.propara:overview"),
        score_options=("sentence_level",),
        score_tables=Function("report.scores:propara_tables"),
        file_tables=Function("report.tasks.propara:grid_tables"),
    ),
    "trip": Task(
        predictor="trip",
        field="example",
        example={
            "id": "2",
            "stories": [
                {
                    "sentences": ["Ann unplugged the oven.", "Ann baked a pie in the oven."],
                    "entities": ["oven"],
                }
            ],
        },
        read=Function("trip.formats:read_examples"),
        from_json=Function("trip.formats.json_records:from_json"),
        scorers={"trip": Function("trip.grader:TripGrader")},
        sections=Function("report.tasks.trip:story_sections"),
        overview=Function("report.tasks.trip:overview"),
        keys=("stories", "plausible"),
        score_options=("single_story",),
    ),
    "implicit": Task(
        predictor="implicit_references",
        field="gap",
        example={"id": "3", "context": "Put the dough in a bowl.", "sentence": "Cover ______ well."},
        read=Function("implicit.formats:read_gaps"),
        from_json=Function("implicit.formats.json_records:from_json"),
        scorers={
            "implicit": Function("implicit.grader:RecallGrader"),
            "claire": Function("implicit.claire_grader:ClaireGrader"),
        },
        sections=Function("report.tasks.implicit:gap_sections"),
        overview=Function("report.tasks.implicit:overview"),
        keys=("candidates", "sentence"),
    ),
    "flow": Task(
        predictor="flow",
        field="flow",
        example={
            "id": "4",
            "supplies": ["2 eggs", "1 cup flour"],
            "sentences": ["Beat the eggs in a bowl.", "Stir in the flour.", "Pour into a pan."],
        },
        read=Function("flow.formats:read_flows"),
        from_json=Function("flow.formats.json_records:from_json"),
        scorers={"flow": Function("flow.grader:FlowGrader")},
        sections=Function("report.tasks.flow:flow_sections"),
        overview=Function("report.tasks.flow:overview"),
        keys=("actions", "verbs"),
    ),
}
# The task of a file that does not say, such as a table.
DEFAULT_TASK = TASKS["propara"]

EXPORTS = {
    "propara": Export(
        Function("propara.export:export"),
        official=("leaderboard", "sentence-level"),
        spreadsheets=("rows", "columns"),
        takes_gold=("sentence-level",),
    ),
    "claire": Export(
        Function("implicit.claire_grader:export"),
        official=("scores", "labels"),
        takes_gold=("scores", "labels"),
    ),
}
