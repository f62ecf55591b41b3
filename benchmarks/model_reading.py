"""How often a language model reads packing preferences right, with the built-in reader out of the way.

    python benchmarks/model_reading.py --model smollm2 --model-url http://127.0.0.1:11434/v1 [--first N]

The sentences and their readings are model-written, for examples/shipment.csv. A reading is right if its rules, the
items that they match and their settings are those of one accepted reading.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from stowly import InputError
from stowly.formats.problems import read_problem
from stowly.language.model_preferences import read_with_model
from stowly.models import open_model
from stowly.rules import Selection, read_rules
from stowly.rules.selection import Catalogue

PUMPS, GLASS, LAMPS, PAINT, TILES, TOWELS = (
    "Water pumps",
    "Glassware",
    "Table lamps",
    "Wall paint",
    "Floor tiles",
    "Bath towels",
)


def rule(name, items=None, **fields):
    return {"rule": name, **({"items": items} if items else {}), **fields}


# Each sentence, then its accepted readings. With none, the right answer is to decline.
SENTENCES = [
    ("The pumps have to sit on the deck.", [rule("on_floor", PUMPS)]),
    ("Leave the tops of the glassware free.", [rule("nothing_on", GLASS)]),
    ("Paint goes three high at the most.", [rule("max_layers", PAINT, most=3)]),
    ("Keep the paint half a metre from the towels.", [rule("apart", PAINT, others=TOWELS, distance=500)]),
    ("Put the piano by the door.",),
    ("The lamps can take 15 kg on top and no more.", [rule("max_load", LAMPS, most=15)]),
    ("Each customer's goods should form one block.", [rule("together", by="customer")]),
    ("I want the switch cabinet touching the left wall.", [rule("against", "Switch cabinet", wall="left")]),
    ("Die Fliesen müssen auf dem Boden stehen.", [rule("on_floor", TILES)]),
    ("Towels off the floor if you can, it gets damp.", [rule("off_floor", TOWELS, hard=False)]),
    ("Tiles on the floor and nothing on the lamps.", [rule("on_floor", TILES), rule("nothing_on", LAMPS)]),
    ("Make sure the driver is paid on time.",),
    ("Anything over 100 kg stays on the floor.", [rule("on_floor", [PUMPS, "Switch cabinet"])]),
    ("Never let a heavier box rest on a lighter one.", [rule("no_heavier_on_lighter")]),
    ("Run the shelving along the length of the container.", [rule("orientation", "Shelving kits", way="lengthwise")]),
    (
        "No tiles on top of the towels.",
        [rule("never", TILES, others=TOWELS, relation="on")],
        [rule("never", TILES, others=TOWELS, relation="over")],
        [rule("never", TOWELS, others=TILES, relation="under")],
    ),
    ("Give the pumps 10 cm of air all round.", [rule("clearance", PUMPS, distance=100)]),
    ("The hotel's goods come off before the rest.", [rule("unload_before", [GLASS, LAMPS, TOWELS, "Terrace chairs"])]),
    ("Nothing may overhang.", [rule("min_support", share=1)]),
    ("Hose reels only stack on other hose reels.", [rule("stack_alike", "Hose reels")]),
]


def meaning(rules, cargo):
    def value(field):
        return cargo.names(cargo.mask(field)) if isinstance(field, Selection) else field

    return sorted(repr({key: value(field) for key, field in one}) for one in rules)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", required=True)
    parser.add_argument("--model-url")
    parser.add_argument("--first", type=int, help="only the first N sentences")
    options = parser.parse_args()
    model = open_model(options.model, options.model_url)
    problem = read_problem(Path(__file__).parents[1] / "examples" / "shipment.csv", ["20ft"]).problem
    cargo, tally = Catalogue(problem), Counter()
    for sentence, *accepted in SENTENCES[: options.first]:
        began = time.perf_counter()
        try:
            rules = [statement.rule for statement in read_with_model(sentence, problem, model)]
        except InputError as error:
            verdict, reading = "refused" if accepted else "rightly refused", str(error)
        else:
            right = any(meaning(rules, cargo) == meaning(read_rules(one), cargo) for one in accepted)
            verdict = "right" if right else "misread"
            reading = "; ".join(one.words(cargo) + ("" if one.hard else " (a wish)") for one in rules)
        tally[verdict] += 1
        print(f"{verdict:16}{time.perf_counter() - began:6.1f} s  {sentence}\n{'':26}{reading:.300}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()), f"of {tally.total()}")


if __name__ == "__main__":
    main()
