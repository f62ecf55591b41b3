"""Every type of rule, and reading rules from documents."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from stowly.core import limits
from stowly.core.documents import parse_json
from stowly.core.errors import InputError
from stowly.core.files import PathLike, read_bytes
from stowly.rules.balance import AxleLoads, CentreOfGravity, SameWeights
from stowly.rules.direction import Further, Graded, LoadShape, Towards
from stowly.rules.formula import Formula
from stowly.rules.functions import CostFunction, InpaintFunction
from stowly.rules.good_practice import GoodPractice
from stowly.rules.grouping import Alone, OneContainer, PerContainer, Together, Unmixed, WholeSets
from stowly.rules.loaded import Loaded
from stowly.rules.orientation import Orientation
from stowly.rules.palletising import LayerPattern, Loose
from stowly.rules.permission import Allow, AsUsual
from stowly.rules.position import Against, ClearZone, InCorner, OffFloor, OnFloor, OnlyIn, Zone
from stowly.rules.relations import Apart, Clearance, InLine, Near, Never, Relative
from stowly.rules.rule import Rule
from stowly.rules.stacking import MaxLayers, MaxLoad, MinSupport, NoHeavierOnLighter, NothingOn, StackAlike
from stowly.rules.unloading import LoadInTurn, MustGo, UnloadBefore, UnloadInTurn

RULE_TYPES: dict[str, type[Rule]] = {
    kind.model_fields["rule"].default: kind
    for kind in (
        *(OnFloor, OffFloor, Against, InCorner, Zone, OnlyIn, ClearZone),
        *(Towards, Further, Graded, LoadShape),
        *(NothingOn, NoHeavierOnLighter, StackAlike, MaxLoad, MaxLayers, MinSupport),
        *(Relative, Never, Near, Apart, Clearance, InLine),
        *(Together, OneContainer, Unmixed, PerContainer, Alone, WholeSets),
        *(LayerPattern, Loose),
        *(LoadInTurn, UnloadBefore, UnloadInTurn, MustGo),
        *(CentreOfGravity, AxleLoads, SameWeights),
        *(Orientation, Allow, AsUsual, Loaded, GoodPractice),
        *(Formula, CostFunction, InpaintFunction),
    )
}


def read_rule(document: Rule | Mapping[str, Any]) -> Rule:
    if isinstance(document, Rule):
        return document
    name = document.get("rule") if isinstance(document, Mapping) else None
    if not isinstance(name, str) or name not in RULE_TYPES:
        raise InputError(
            f'A rule is an object whose "rule" is one of {", ".join(RULE_TYPES)}; got {name or document!r:.80}.'
        )
    return RULE_TYPES[name].from_dict(document)


def read_rules(source: PathLike | Rule | Mapping[str, Any] | Iterable[Rule | Mapping[str, Any]]) -> list[Rule]:
    """From a JSON file or from documents: one rule, a list of them, or `{"rules": [...]}`."""
    documents: Any = source
    if isinstance(source, str | os.PathLike):
        documents = parse_json(read_bytes(source), str(source))
    if isinstance(documents, Mapping) and set(documents) - {"format_version"} == {"rules"}:
        if documents.get("format_version", 1) != 1:
            raise InputError("These rules have a format_version other than 1, which is the one that Stowly reads.")
        documents = documents["rules"]
    one = isinstance(documents, Rule | Mapping | str) or not isinstance(documents, Iterable)
    documents = [documents] if one else list(documents)
    limits.require_at_most(len(documents), limits.MAX_RULES, "rules")
    rules = []
    for number, document in enumerate(documents, 1):
        try:
            rules.append(read_rule(document))
        except InputError as error:
            raise InputError(f"Rule {number}: {error}") from None
    return rules
