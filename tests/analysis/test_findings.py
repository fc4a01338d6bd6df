"""What the rules find with the bundled models."""

import re
from inspect import cleandoc
from random import Random

import pytest

from cgli_allennlp import Analysis, Analyzer
from cgli_allennlp.checks.rule import registered_rules
from tests.support import FIXTURES, call, read_jsonl

CASES = read_jsonl(FIXTURES / "findings.jsonl")
# A rule's page in the manual is made from its docstring.
EXAMPLES = {
    rule.name: example[1]
    for rule in registered_rules()
    if (example := re.search(r"```markdown\n(.*?)```", cleandoc(type(rule).__doc__ or ""), re.DOTALL))
}


def found(analyzer, text):
    findings = analyzer.analyze(text).findings
    return [{"rule": one.rule, "line": one.line} for one in findings if one.severity != "suggestion"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_case(bundled_analyzer, case):
    assert found(bundled_analyzer, case["text"]) == case["findings"]


@pytest.mark.parametrize(
    "text",
    [
        "Discard the water. Fill the pot with fresh water. Boil the water.",
        "Discard the excess dough. Bake the dough.",
        "Do not discard the stock. Pour the stock in.",
        "Unplug the drill. Clean the drill. Plug the drill in. Use the drill.",
        "Throw away the filter. Buy a new filter. Fit the filter.",
        "Seal the jar. Put the jar in the fridge.",
        "Boil the pasta. Drain it, reserving a cup of the water. Stir in the reserved water.",
    ],
)
def test_sound_instructions_are_clean(bundled_analyzer, text):
    assert found(bundled_analyzer, text) == []


def numbered(steps):
    return "".join(f"{number}. {step}.\n" for number, step in enumerate(steps[:-1].split(". "), 1))


@pytest.mark.parametrize(
    "steps",
    [
        "Dump the flour into a large bowl. Stir the flour with the salt.",
        "Dump the dough out onto the counter. Knead the dough.",
        "Feed the wire to the top of the frame. Solder the wire to the board.",
        "Put the flour in a storage bin. Stir the flour with the salt.",
        "Pour in the drain cleaner. Let the drain cleaner sit for an hour.",
        "Pour the stock in right away. Simmer the stock.",
        "Pour the oil away from you into the pan. Heat the oil.",
        "Delete the file. Create the file again. Open the file.",
        "Delete the folder. Restore the folder from the backup. Open the folder.",
        "Eat the soup hot. Store the soup in the fridge for up to three days.",
        "Discard the mussels that are open. Steam the mussels.",
        "Throw away the bruised apples. Peel the apples.",
        "Turn off the computer. Press the power button. Use the computer to print the label.",
        "Transfer the supernatant to a tube (do not discard the supernatant). Add beads to the supernatant.",
        "Discard the collection tube. Transfer the column to new collection tube.",
        "Spin the tube and discard the xylene. Add 100 µl xylene.",
        "Disconnect the pipe from the valve. Run the other pipe to the inlet.",
        "Drain the system and empty the flask. Watch the flask.",
        "Store the RNA at - 80°C. Take the dye from the - 20°C freezer.",
        "Add the agarose (0.5 g / 100 ml). Boil the mixture.",
        "Note the volume (ml). Move the tubes to a thermocycler preheated to 95°C.",
        "Add 5 µl of ligase to the tube. Incubate at 16°C for 1-16 hours. Centrifuge the tube.",
        "Smash the garlic. Use the garlic to rub the toast.",
        "Stir the dough. Add more flour to make a stiff dough.",
    ],
)
def test_words_that_only_look_like_a_clash(bundled_analyzer, steps):
    assert found(bundled_analyzer, numbered(steps)) == []


@pytest.mark.parametrize(
    ("steps", "severity"),
    [
        ("Dump the stock. Pour the stock over the rice.", "error"),
        ("Dump the stock in the sink. Pour the stock over the rice.", "error"),
        ("Put the peel in the bin. Grate the peel over the rice.", "error"),
        ("Feed the crusts to the birds. Toast the crusts.", "error"),
        ("Pour the buffer into the waste container. Add the buffer to the tube.", "error"),
        ("Pour away the stock. Pour the stock over the rice.", "error"),
        ("Eat the banana. Slice the banana.", "error"),
        ("Toast the almonds. Discard the toasted almonds. Chop the almonds.", "error"),
        ("Discard the stock. Make a sauce with the stock.", "error"),
        ("Unplug the drill. Use the drill to make a hole.", "error"),
        ("Smash the jar. Fill the jar with jam.", "error"),
        ("Roll out the dough. Rub the butter into the flour. Add water to make a dough.", "error"),
        ("Roll out the dough. Add the flour and water to a bowl and mix to make a dough.", "error"),
        ("Turn off the oven. Bake the cake in the oven.", "warning"),
    ],
)
def test_a_clash_is_an_error_where_the_words_prove_it(bundled_analyzer, steps, severity):
    assert [one.severity for one in bundled_analyzer.analyze(numbered(steps)).findings] == [severity]


def test_a_clash_within_one_step_names_it_once(bundled_analyzer):
    (finding,) = bundled_analyzer.analyze(
        "1. Boil the stock.\n2. Discard the stock. Strain the stock."
    ).findings
    assert finding.message == 'Step 2 uses "stock", which is gone earlier in that step.'


@pytest.mark.parametrize("rule", EXAMPLES)
def test_each_rules_example_is_reported_by_that_rule_alone(bundled_analyzer, rule):
    assert {one.rule for one in bundled_analyzer.analyze(EXAMPLES[rule]).findings} == {rule}


@pytest.mark.parametrize(
    "steps",
    [
        "1. Beat the eggs.\n2. Add the remaining ingredients.",
        "1. Beat the eggs.\n2. Add the flour, sugar, cocoa, raisins and cream.",
    ],
)
def test_a_rule_that_cannot_run_says_so(bundled_analyzer, steps):
    findings = bundled_analyzer.analyze(f"Ingredients:\n- 2 eggs\n- 1 cup flour\n\n{steps}").findings
    assert [(one.rule, one.line) for one in findings] == [("not-checked", 6)]


def named_findings(analyzer, text):
    """Each finding's rule and severity, with its line as it is in any spelling."""
    lines = text.lower().replace("½", "1/2").splitlines()
    return sorted((one.rule, one.severity, lines[one.line - 1]) for one in analyzer.analyze(text).findings)


@pytest.mark.parametrize(
    "case", [one for one in CASES if "\n- " in one["text"]][::5], ids=lambda case: case["id"]
)
def test_capitals_fractions_and_the_lists_order_change_no_finding(bundled_analyzer, case):
    random = Random(case["id"])

    def shuffled(run):
        return "".join(random.sample(run[0].splitlines(keepends=True), run[0].count("\n")))

    text = re.sub(r"(?m)(?:^- .*\n)+", shuffled, case["text"]).replace("1/2", "½")
    text = random.choice([str.upper, str.lower, str.title])(text)
    assert named_findings(bundled_analyzer, text) == named_findings(bundled_analyzer, case["text"])


SWAPPED = (
    "## Ingredients\n\n- 200 g pasta\n- 50 g cheddar\n\n## Method\n\n1. Boil "
    "the pasta.\n2. Stir in the mozzarella and salt.\n"
)


def test_one_thing_may_be_meant_for_another_unless_they_are_synonyms(bundled_analyzer):
    findings = bundled_analyzer.analyze(SWAPPED).findings
    assert [(one.rule, one.severity, "may be meant" in one.message) for one in findings] == [
        ("unused-supply", "warning", True),
        ("unlisted-supply", "warning", True),
        ("unlisted-supply", "suggestion", False),
    ]
    own = Analyzer(synonyms=[["cheddar", "mozzarella"]], pantry=[]).analyze(SWAPPED).findings
    assert [(one.severity, one.message[:6]) for one in own] == [("warning", '"salt"')]


def test_a_config_gives_the_pantry_and_the_synonyms(bundled_analyzer, tmp_path):
    (tmp_path / "a.md").write_text(SWAPPED.replace("salt", "butter"))
    (tmp_path / "cgli.toml").write_text('pantry = ["butter"]\n[synonyms]\ncheddar = "mozzarella"')
    assert "Found 1 suggestion in 1 document." in call("cgli", "check", tmp_path / "a.md").stdout


def test_a_supply_has_its_name_amount_and_unit(bundled_analyzer):
    table = "## Parts\n\n| Part | Qty |\n|---|---|\n| Fan | 2 |\n\n## Steps\n\n1. Fit the fans.\n"
    listed = "Ingredients:\n- 1½ cups plain flour, sifted\n- salt\n\n1. Mix the flour and salt.\n"
    for text, expected in [
        (table, [("Fan", 2, None)]),
        (listed, [("plain flour", 1.5, "cup"), ("salt", None, None)]),
    ]:
        record = bundled_analyzer.analyze(text).to_json()
        assert [(one["name"], one["amount"], one["unit"]) for one in record["supplies"]] == expected
        assert Analysis.from_json(record).to_json() == record


def test_a_story_keeps_its_people_out_of_bowls_and_its_things_in_being(bundled_analyzer):
    story = (
        "Tom took a bowl. Tom poured the soup into the bowl. Tom put the bowl in the "
        "microwave. Tom turned on the microwave. Tom ate the soup."
    )
    analysis = bundled_analyzer.analyze(story, entities=["Tom", "soup", "bowl", "microwave"])
    states = {one.name: one.states for one in analysis.entities}
    assert set(states["Tom"]) == set(states["microwave"]) == {"?"}
    assert (states["soup"][2], states["soup"][-1], states["bowl"][3]) == ("bowl", "-", "microwave")


def test_a_protocol_in_the_passive_voice_is_instructions(bundled_analyzer):
    text = "The cells are washed in 5 ml of buffer. The tube is heated to 65 °C. The pellet is kept."
    assert bundled_analyzer.analyze(text).kind == "instructions"


@pytest.mark.parametrize(
    ("supplies", "steps", "rules"),
    [
        ("3 slices of rye bread", "Burn the rye bread in a toaster. Add the rye bread to a pot.", []),
        ("1 melon", "Peel the melon, and remove the seeds. Cut the melon into strips.", []),
        (
            "300 g flour\n- 1/2 cup salt\n- 2 eggs",
            "Mix the flour, salt and eggs. Bake until a skewer is clean.",
            ["implausible-value"],
        ),
        (
            "300 g flour\n- 2 eggs",
            "Heat the oven to 180 °F. Beat the eggs on low with the flour.",
            ["implausible-value"],
        ),
        ("1/2 onion minced\n- 1/3 mug milk", "Fry the onion. Add the 1/3 mug of milk.", []),
        ("2 rashers of bacon", "Wrap the trout in the bacon, and add lemon (optional).", ["unlisted-supply"]),
        ("4 waffles", "Heat the oven to 180 °F. Keep the waffles warm in it.", []),
    ],
)
def test_everyday_words_neither_raise_nor_hide_a_finding(supplies, steps, rules, bundled_analyzer):
    text = f"## Ingredients\n\n- {supplies}\n\n## Method\n\n{steps}\n"
    assert [one["rule"] for one in found(bundled_analyzer, text)] == rules
