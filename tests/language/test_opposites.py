"""Short sentences in which one word decides. Training on a few new lines can turn these round."""

import pytest

from stowly.language.notation import written
from stowly.language.parser import shipped_parser

MEANINGS = {
    "vases go above 60 cm": "zone {vases} beyond {60 cm} floor",
    "vases go below 60 cm": "zone {vases} within {60 cm} floor",
    "no vases above 60 cm": "zone {vases} within {60 cm} floor",
    "no vases below 60 cm": "zone {vases} beyond {60 cm} floor",
    "keep the pumps low": "towards {pumps} floor",
    "keep the pumps high": "towards {pumps} ceiling",
    "heavy at the bottom": "graded weight floor",
    "heavy on top": "graded weight ceiling",
    "pumps more than 2 m from the door": "zone {pumps} beyond {2 m} door",
    "pumps less than 2 m from the door": "zone {pumps} within {2 m} door",
    "unload the pumps before the vases": "unload {pumps} before {vases}",
    "unload the pumps after the vases": "unload {vases} before {pumps}",
    "interlock the vases": "pattern {vases} interlock",
    "don't interlock the vases": "pattern {vases} column",
    "stand the vases on end": "way {vases} on_end",
    "don't stand the vases on end": "cannot",
    "the pumps ship alone": "alone {pumps}",
    "the pumps don't ship alone": "cannot",
    "nothing on the trays, including other trays": "nothing_on {trays}",
    "nothing on the trays except other trays": "nothing_on {trays} but {trays}",
    "mix the customers": "nothing",
    "don't mix customers": "unmixed {customers}",
    "do not stack pallets": "nothing_on {pallets}",
    "pallets may be stacked": "allow {pallets} stacking",
    "don't palletise the paint": "loose {paint}",
    "don't double-stack pallets of paint": "nothing_on {paint}",
    "only complete sets": "complete_sets all",
    "only complete orders": "cannot",
}


@pytest.mark.parametrize(("sentence", "meaning"), MEANINGS.items())
def test_the_word_that_decides_is_heeded(sentence, meaning):
    program, _ = max(shipped_parser().programs("pack", sentence), key=lambda found: found[1])
    assert written(program) == meaning
