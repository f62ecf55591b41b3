"""Build a small furnished room, a row of books and a lamp, then place both.

python examples/furnished_room.py FOLDER
"""

import sys
from pathlib import Path

import stowly
from stowly.scenes.example import write_example

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "room")
scene, books, sentence = write_example(folder)

room = stowly.Room(scene)
for thing, text in ((books, sentence), (folder / "lamp.glb", "on the desk, left of the laptop")):
    result = room.place(thing, text)
    result.write(thing.with_suffix(".png"))
    room.add(result)
    print(f"{thing.name}: {text} -> {result.placements[0].matrix[:3, 3].round(2)}")
room.write(folder / "furnished.glb")
