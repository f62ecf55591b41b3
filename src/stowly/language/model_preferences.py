"""A sentence about cargo, read into typed rules by a language model and checked against the cargo."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model

from stowly.cargo import Plan, Problem
from stowly.core import limits
from stowly.core.errors import InputError
from stowly.core.units import FACTORS
from stowly.language.amounts import read_amount
from stowly.language.model_prompt import (
    OFFERED,
    groups_of,
    instructions,
    request,
    settings_of,
    shown_items,
    shown_rules,
)
from stowly.models import Model, ModelError
from stowly.rules import RULE_TYPES, Rule, Rulebook, Statement
from stowly.rules.selection import Catalogue

_EVERYTHING, _UNKNOWN, _TAG = "everything", "unknown", "tag:"
_MOST_NAMES_IN_A_SCHEMA = 40
_AMOUNT = re.compile(r"-?\d+(\.\d+)? ?[^\d\s.]+\.?")
# Chinese and Japanese have no spaces, so there each character stands for a word.
_WORD = re.compile(r"\d+|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{3,}")
_JOINING_WORDS = {"and", "but", "also", "the", "then", "please", "keep", "put", "load", "place"}


class _Form(BaseModel):
    """Every field is required and none is a union, so that each provider can enforce the schema."""

    model_config = ConfigDict(extra="forbid")


class _Filter(_Form):
    column: str
    test: Literal["=", "!=", "<", "<=", ">", ">=", "most", "least", "contains"]
    value: str


class _Drop(_Form):
    words: str
    number: int


def read_with_model(
    sentence: str, problem: Problem, model: Model, earlier: Sequence[Statement] = (), plan: Plan | None = None
) -> list[Statement]:
    """The `earlier` statements that still stand, and the sentence's own. `plan` was made under the earlier ones."""
    limits.require_at_most(len(sentence), limits.MAX_SENTENCE_CHARACTERS, "characters in one sentence")
    cargo = Catalogue(problem)
    items, shown = shown_items(cargo, sentence), shown_rules(earlier)
    names = [item.name for item in items] + [_TAG + tag for tag in sorted(set().union(*cargo.marks))]

    def standing(answer: Any) -> list[Statement] | None:
        """None if the model declines. A fault raises InputError, in words meant for the model."""
        if (own := _statements(answer, sentence, cargo)) is None:
            return None
        dropped = {drop.number for drop in getattr(answer, "drop", ())}
        if dropped - set(shown):
            raise InputError(f"There is no earlier rule {min(dropped - set(shown))} to drop.")
        statements = [*(one for number, one in enumerate(earlier, 1) if number not in dropped), *own]
        Rulebook(problem, statements)  # Refuses what matches nothing or contradicts itself.
        return list(dict.fromkeys(statements))

    answer_type = _answer_type(names if len(items) == len(cargo.items) else [], bool(shown))
    try:
        answer = model.ask(instructions(), [request(cargo, items, shown, plan, sentence)], answer_type, standing)
    except ModelError as error:
        raise ModelError(f'"{sentence}" was not read. {error}') from None
    if (statements := standing(answer)) is None:
        cause = "".join(filter(str.isprintable, answer.cannot.strip()[:300])) or "it names what is not in the cargo"
        raise InputError(f'"{sentence}" was not understood by the model {model.name}: {cause}')
    return statements


def _answer_type(names: Sequence[str], may_drop: bool) -> type[Any]:
    """Where the names are few and plain, the schema lists them, and a server that enforces it allows no others."""
    listable = 0 < len(names) <= _MOST_NAMES_IN_A_SCHEMA and not re.search(r'["\\\n]', "".join(names))
    name: Any = _one_of([*names, _EVERYTHING, _UNKNOWN]) if listable else str
    keys = _one_of(sorted({key for kind in OFFERED for key in settings_of(kind)} | {"weight"}))
    choice: Any = _form("Choice", names=list[name], but_not=list[name], where=list[_Filter])
    setting: Any = _form("Setting", key=keys, value=str)
    draft: Any = _form(
        "Rule", words=str, rule=_one_of(OFFERED), items=choice, others=choice, settings=list[setting], hard=bool
    )
    drops = {"drop": list[_Drop]} if may_drop else {}
    return _form("Answer", rules=list[draft], **drops, set_aside=list[str], cannot=str)


def _one_of(values: Sequence[str]) -> Any:
    return Literal[tuple(dict.fromkeys(values))]


def _form(title: str, /, **fields: Any) -> type[_Form]:
    required: dict[str, Any] = {key: (kind, ...) for key, kind in fields.items()}
    return create_model(title, __base__=_Form, **required)


def _statements(answer: Any, sentence: str, cargo: Catalogue) -> list[Statement] | None:
    named = {name for draft in answer.rules for one in (draft.items, draft.others) for name in one.names + one.but_not}
    if answer.cannot.strip() or (_UNKNOWN in named and all(item.name != _UNKNOWN for item in cargo.items)):
        return None
    if not (parts := [*answer.rules, *getattr(answer, "drop", ())]):
        raise InputError('Give at least one rule, or say under "cannot" why there is none.')
    set_aside = tuple(filter(str.strip, answer.set_aside))
    _check_quotes(sentence, [part.words for part in parts], set_aside)
    return [Statement(_rule(draft, cargo), "sentence", sentence, set_aside) for draft in answer.rules]


def _check_quotes(sentence: str, ruled: Sequence[str], set_aside: Sequence[str]) -> None:
    """No part of the sentence may be dropped, and no rule may come from nowhere."""
    words = _WORD.findall(sentence.casefold())
    quoted = [set(_WORD.findall(quote.casefold())) for quote in (*ruled, *set_aside)]
    if not all(map(str.strip, ruled)) or any(word not in sentence.casefold() for word in set().union(*quoted)):
        raise InputError('Each rule needs its "words". They and "set_aside" may only quote the request.')
    accounted = _JOINING_WORDS.union(*quoted)
    if missed := [word for word in words if word not in accounted]:
        raise InputError(f'These words of the request are in no rule\'s "words": {", ".join(missed[:20])}.')


def _rule(draft: Any, cargo: Catalogue) -> Rule:
    kind = RULE_TYPES[draft.rule]
    slots = groups_of(draft.rule)
    document: dict[str, Any] = {}
    for position, (label, choice) in enumerate((("items", draft.items), ("others", draft.others))):
        selection = _selection(choice, cargo)
        if selection is not None and position < len(slots):
            document[slots[position]] = selection
        elif selection:
            raise InputError(f'The rule {draft.rule} takes no "{label}". Leave it empty, or choose another rule.')
    for setting in draft.settings:
        if setting.key not in (*settings_of(draft.rule), "weight"):
            known = ", ".join(settings_of(draft.rule)) or "none"
            raise InputError(f"The rule {draft.rule} has no setting {setting.key}. It has: {known}.")
        if "tuple" in str(kind.model_fields[setting.key].annotation):
            document.setdefault(setting.key, []).append(setting.value)
        else:
            document[setting.key] = _value(setting.value, cargo.problem)
    if document.get("by", "weight") == "weight" and draft.rule == "graded" and np.isnan(cargo.weight).all():
        document["by"] = "volume"  # As in DiffusionPack, and as the parser has it.
    can_be_hard = kind.model_fields["hard"].annotation is bool
    return kind.from_dict({**document, "hard": draft.hard and can_be_hard})


def _selection(choice: Any, cargo: Catalogue) -> dict[str, Any] | None:
    if not (choice.names or choice.but_not or choice.where):
        return None
    own = {item.name for item in cargo.items}
    selection: dict[str, Any] = {}
    everything = _EVERYTHING in choice.names and _EVERYTHING not in own
    for prefix, names in (("", [] if everything else choice.names), ("except_", choice.but_not)):
        for name in names:
            is_tag = name.startswith(_TAG) and name not in own
            selection.setdefault(prefix + ("tags" if is_tag else "names"), []).append(name[len(_TAG) * is_tag :])
    for test in choice.where:
        if test.test in ("most", "least"):
            selection[test.test] = test.column
        elif test.test == "contains":
            texts = (str(value).casefold() for value in cargo.values(test.column))
            lacking = [
                item.name for item, text in zip(cargo.items, texts, strict=True) if test.value.casefold() not in text
            ]
            selection.setdefault("except_names", []).extend(lacking)
        else:
            # An attribute such as "2 m" is text to be matched, not a length.
            as_written = test.column.casefold() in cargo.attributes
            value = test.value if as_written else _value(test.value, cargo.problem)
            selection.setdefault("where", []).append({"column": test.column, "test": test.test, "value": value})
    return selection


def _value(text: str, problem: Problem) -> str | float:
    """The model copies amounts with their units, and the arithmetic is ours."""
    if not (amount := _AMOUNT.fullmatch(text.strip()) and read_amount(text)) or amount.kind in ("number", "other"):
        return text
    value = -amount.value if text.strip().startswith("-") else amount.value  # An axle may be ahead of the front wall.
    if amount.kind == "share":
        return float(value)
    if not (unit := getattr(problem.units, amount.kind, None)):
        raise InputError(f'The cargo has no units, so {text} cannot be converted. Say so under "cannot".')
    return float(value / FACTORS[unit])
