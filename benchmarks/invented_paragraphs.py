"""Writes paragraphs from templates, as a control for the ablations. Usage: invented_paragraphs.py FOLDER

Each sentence says outright what happens to one thing. A model that uses both the entity and the timestep can
get nearly all of them right, however small it is. One that lacks either cannot.
"""

import json
import sys
from pathlib import Path
from random import Random

from cgli_allennlp.propara.formats.json_records import to_json
from cgli_allennlp.propara.types import ABSENT, UNKNOWN, Entity, Paragraph

THINGS = ("water", "salt", "sand", "oil", "ice", "sugar", "steam", "clay", "gas", "ash", "mud", "milk")
PLACES = ("river", "tank", "cave", "pipe", "field", "lake", "cloud", "box", "cell", "pit")
SENTENCES, ENTITIES = 5, 3
SIZES = {"train": 400, "dev": 100}


def invented(number: int, random: Random) -> Paragraph:
    states = {thing: [random.choice((ABSENT, UNKNOWN))] for thing in random.sample(THINGS, ENTITIES)}
    sentences = []
    for place in random.sample(PLACES, SENTENCES):
        thing = random.choice(list(states))
        for row in states.values():
            row.append(row[-1])
        if states[thing][-1] == ABSENT:
            sentence, state = f"The {thing} forms in the {place}.", place
        elif random.random() < 0.6:
            sentence, state = f"The {thing} moves to the {place}.", place
        else:
            sentence, state = f"The {thing} is destroyed.", ABSENT
        sentences.append(sentence)
        states[thing][-1] = state
    entities = tuple(Entity.from_states(thing, tuple(row)) for thing, row in states.items())
    return Paragraph(str(number), tuple(sentences), entities)


if __name__ == "__main__":
    folder, random = Path(sys.argv[1]), Random(13)
    folder.mkdir(parents=True, exist_ok=True)
    for split, size in SIZES.items():
        lines = (json.dumps(to_json(invented(number, random))) + "\n" for number in range(size))
        (folder / f"{split}.jsonl").write_text("".join(lines))
