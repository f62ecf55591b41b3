import numpy as np
import pytest

import stowly
from stowly.training.instances import PAPER_SETS, paper_cuts, paper_instances
from stowly.training.own_cargo import OwnCargo
from stowly.training.sources import GENERATORS

ORDER = stowly.Problem.from_dict(
    {
        "containers": [{"name": "pallet", "length": 1.2, "width": 0.8, "height": 1.5}],
        "items": [
            {"name": "tray", "length": 0.4, "width": 0.3, "height": 0.125, "quantity": 30},
            {"name": "mast", "length": 9, "width": 0.1, "height": 0.1},
        ],
    }
)


def assert_packed(layouts):
    """Inside the unit floor, and no two boxes overlap."""
    centres, sizes = layouts[..., :3], layouts[..., 3:]
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = np.minimum(high[:, :, None], high[:, None]) - np.maximum(low[:, :, None], low[:, None])
    np.testing.assert_allclose(shared.clip(0).prod(3).sum((1, 2)), sizes.prod(2).sum(1), rtol=1e-4)
    assert low.min() > -1e-6
    assert high[..., :2].max() < 1 + 1e-6
    assert (sizes[:, 0] > 0).all()


@pytest.mark.parametrize("name", PAPER_SETS)
def test_the_papers_sets_follow_its_description(name):
    sizes = paper_instances(name, 200, 0)
    assert sizes.shape == (200, int(name[3:]), 3)
    assert not np.array_equal(sizes, paper_instances(name, 200, 1))
    if name.startswith("rsd"):
        assert set(sizes.ravel()) == {2, 3, 4, 5}
    else:
        assert sizes.min() == 1
        assert set(sizes.prod(2).sum(1)) == set(range(400, 1001, 100))
        assert (paper_cuts(name, 200, 0)[0] + sizes).max() == 10


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize("slots", [16, 32])
def test_generated_layouts_are_packings(name, slots):
    assert_packed(GENERATORS[name].make(slots, np.random.default_rng(0))[:64])


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("slots", [16, 64])
def test_own_lists_and_plans_become_packings_of_their_cartons(saved, slots):
    document = stowly.pack(ORDER, method="search", work=0.005) if saved else ORDER
    layouts = OwnCargo([document]).make(slots, np.random.default_rng(0))
    assert_packed(layouts)
    if slots == 64:
        assert (layouts[..., 3] > 0).sum(1).tolist() == [30] * len(layouts)
        np.testing.assert_allclose(layouts[:, :30, 3:5].prod(2), 0.4 * 0.3 / (1.2 * 0.8), rtol=2e-3)


def test_cargo_of_which_nothing_fits_is_refused():
    with pytest.raises(stowly.InputError, match="units"):
        OwnCargo([ORDER.model_copy(update={"items": ORDER.items[1:]})])
