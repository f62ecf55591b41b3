import pytest
from pydantic import BaseModel
from scripted_models import scripted_model

from stowly import InputError
from stowly.models import ModelError


class Count(BaseModel):
    boxes: int


def at_most_ten(answer):
    if answer.boxes > 10:
        raise InputError("There are only 10 boxes.")


@pytest.mark.parametrize("reply", ['{"boxes": 3}', '```json\n{"boxes": 3}\n```', 'Sure! {"boxes": 3} Anything else?'])
def test_the_object_is_found_in_the_reply(reply):
    assert scripted_model([reply]).ask("Count.", ["three"], Count).boxes == 3


@pytest.mark.parametrize(
    ("first", "told"),
    [({"boxes": "many"}, "boxes"), ({"boxes": 11}, "only 10"), ("{", "not valid JSON"), ("", "not valid JSON")],
)
def test_a_faulty_answer_goes_back_with_its_fault(first, told):
    model = scripted_model([first, {"boxes": 3}])
    assert model.ask("Count.", ["three"], Count, at_most_ten).boxes == 3
    turns = model.backend.requests[1].turns
    assert [turn.role for turn in turns] == ["user", "assistant", "user"]
    assert told in turns[2].parts[0]


def test_repair_gives_up_and_names_the_last_fault():
    model = scripted_model(lambda request: {"boxes": 11})
    with pytest.raises(ModelError, match=r"3 tries.*only 10"):
        model.ask("Count.", ["three"], Count, at_most_ten)
    assert len(model.backend.requests) == 3
