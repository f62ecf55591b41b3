"""Statements of the notation as typed rules."""

import re
from itertools import product
from typing import Any

import numpy as np

from stowly.cargo import Container, Plan, Problem
from stowly.core.arrays import BoolArray
from stowly.core.errors import InputError
from stowly.language.cargo_names import Names
from stowly.language.cargo_terms import Terms
from stowly.language.loaded_steps import already_loaded
from stowly.language.notation import Phrase, Task
from stowly.language.pallet_words import among, is_pallets
from stowly.language.reading import Meaning, is_unread
from stowly.rules import Rule, Rulebook, Statement
from stowly.rules.position import FACES
from stowly.rules.registry import RULE_TYPES, read_rule
from stowly.rules.selection import EVERYTHING, Catalogue, Selection

Document = dict[str, Any]
_OPPOSITES = {"front": "door", "left": "right", "floor": "ceiling", "side": "centre line", "any wall": "middle"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_LINES = {"along": ["y", "z"], "across": ["x", "z"], "upward": ["x", "y"]}
_ONLY_LEANS = re.compile(r"\b(towards?|more|nearer|closer|further)\b", re.IGNORECASE)
_ABOUT_A_GROUP = ("together", "same_container", "per_container", "aligned", "complete_sets")
_OF_ANY_PALLET = {"nothing_on", "never", "max_load", "max_layers", "stack_alike", "per_container", "clearance", "apart"}
_OF_ANY_PALLET |= {"zone", "on_floor", "towards", "away", "against", "pattern", "support", "aligned", "together"}
_PERMITS = re.compile(r"(?i)\b(need|may|can|fine|ok|mind|matter|care|free|have to|allow|requir|wherever|any)")
_MOST_PAIRS = 10_000
_LIKE_SHAPE = 0.99  # The least cosine between the sorted edges of two items of similar shape.


class CargoGround:
    """`previous` is the plan that is being refined. `spoken_of` has the items that earlier sentences named."""

    task: Task = "pack"
    odds = 2.5
    advice = "It asks for something that no rule can say, or is too vague. docs/preferences.md lists the rules."

    def __init__(self, problem: Problem, previous: Plan | None = None) -> None:
        self.cargo, self.previous = Catalogue(problem), previous
        self.names, self.spoken_of = Names(self.cargo), np.zeros(len(problem.items), bool)

    def meaning(self, statements: list[Phrase], text: str) -> Meaning[list[Rule]]:
        terms = Terms(self.names, statements, text, self.spoken_of)
        rules = self._rules(statements, terms, text)
        book = Rulebook(self.cargo.problem, map(Statement, rules))  # Refuses what contradicts itself.
        words = "; ".join(rule.words(book.cargo) + " (a wish)" * (not rule.hard) for rule in rules)
        spans = [span for statement in statements for span in statement.spans()]
        unruled = {
            w.text for w, kinds in self.names.mentions(text) if is_unread(w, spans) and not terms.named[kinds].any()
        }
        if unruled and rules[0].rule == "as_usual" and not (statements[0]["what"] or _PERMITS.search(text)):
            raise InputError(self.advice)  # It wants something of an item, and to pass over that would drop a request.
        gist = frozenset(part for rule in rules for part in self._gist(rule))
        return Meaning(rules, gist, words, len(unruled), tuple(rule.to_dict() for rule in rules))

    def _rules(self, statements: list[Phrase], terms: Terms, text: str) -> list[Rule]:
        documents = _axles([statement for statement in statements if statement["verb"] == "axle"], terms)
        if any(one["verb"] == "unload" for one in statements) and not any(self.cargo.values("stop")):
            # The text itself gives the order of the stops, which the list lacks.
            statements = [one for one in statements if (one["verb"], one["by"]) != ("unload_in_turn", "stop")]
        for statement in statements:
            documents += self._documents(statement, terms, text)
        rules = list(dict.fromkeys(read_rule({k: v for k, v in one.items() if v is not None}) for one in documents))
        return [rule for rule in rules if rule.rule != "as_usual"] or rules

    def _documents(self, said: Phrase, terms: Terms, text: str) -> list[Document]:
        if said["verb"] == "keep_loaded":
            return [rule.to_dict() for rule in already_loaded(said, self.previous)]
        if said["verb"] == "axle":
            return []
        made = _about_items(said, terms, text) if said["items"] else _about_all(said, terms)
        if self.cargo.problem.pallets:
            made = [_staged(document, said, text) for document in made]
        return [document | {"hard": False} for document in made] if said["wish"] and said["verb"] != "loose" else made

    def _gist(self, rule: Rule) -> list[Any]:
        """What it demands, item by item, so that wordings of one demand agree. A hard rule includes the wish."""
        masks = [self.cargo.mask(selection) for selection in rule.selections()]
        settings = tuple((key, value) for key, value in rule if key != "hard" and not isinstance(value, Selection))
        parts: list[Any] = [(settings, *(mask.tobytes() for mask in masks))]
        if rule.rule in ("load_order", "unload_before"):
            sides = self.cargo.sides(*rule.selections())[:: -1 if ("when", "before") in settings else 1]
            parts = [tuple(side.tobytes() for side in sides)]
        elif rule.rule in ("never", "apart") and masks[0].sum() * masks[1].sum() <= _MOST_PAIRS:
            pair: Any = frozenset if getattr(rule, "relation", "with") in ("with", "touching", "beside") else tuple
            parts = [(settings, pair(kinds)) for kinds in product(*map(np.flatnonzero, masks))]
        elif masks and rule.rule not in _ABOUT_A_GROUP:
            parts = [(kind, settings, *(mask.tobytes() for mask in masks[1:])) for kind in np.flatnonzero(masks[0])]
        return [(part, hard) for part in parts for hard in {False, rule.hard} if rule.rule != "as_usual"]


def _staged(document: Document, said: Phrase, text: str) -> Document:
    """Tells "per pallet" from "per truck", and "the tea pallets" from the cartons on them."""
    stage, verb = among(said, text), said["verb"]
    is_bare = any(is_pallets(span.text) for span in said.spans())
    if is_bare and (verb, said["what"]) == ("allow", "stacking"):  # It is no leave to crush their cartons.
        return {"rule": "as_usual", "what": "permitted"}
    if (is_bare and verb not in _OF_ANY_PALLET) or (stage and said["way"] in ("lengthwise", "crosswise", "as_listed")):
        raise InputError("No rule says that of whole pallets.")
    return document | {"among": stage} if "among" in RULE_TYPES[document["rule"]].model_fields else document


def _axles(statements: list[Phrase], terms: Terms) -> list[Document]:
    if not statements:
        return []
    own = next((one.axles for one in terms.cargo.problem.holders if one.axles), None)
    rule: Document = {key: float(value) for key, value in own} if own else {}
    for statement in statements:
        rule[f"{statement['axle']}_most"] = terms.measure(statement["amount"], "weight")
        rule |= {f"{statement['axle']}_x": terms.length(statement["position"])} if statement["position"] else {}
    if len(rule) < 4:
        raise InputError('Give both axles, as in "front axle at 0.5 m takes 900 kg, rear axle at 3.2 m takes 1400 kg".')
    return [rule | {"rule": "axle_loads"}]


def _about_all(said: Phrase, terms: Terms) -> list[Document]:
    """The statements that choose no items."""
    verb, amount = said["verb"], said["amount"]
    match verb:
        case "nothing":
            return [{"rule": "as_usual", "what": said["what"] or "permitted"}]
        case "no_larger_on_smaller":
            return [{"rule": "no_heavier_on_lighter", "by": "footprint"}]
        case "graded":
            by = {"weight": terms.heaviness, "size": "volume"}.get(said["by"]) or terms.column(said["by"])
            return [{"rule": verb, "by": by, "direction": terms.direction(said["direction"])}]
        case "shape":
            return [{"rule": "load_shape", "goal": said["goal"]}]
        case "unmixed":
            by = terms.column(said["by"])
            return [{"rule": verb, "by": by, "containers": not said["touching"], "distance": terms.length(amount)}]
        case "unload_in_turn":
            overlap = 0 if amount == "clean" else terms.length(amount)
            return [{"rule": verb, "by": terms.column(said["by"]), "overlap": overlap}]
        case "balance":
            share = amount and terms.share(amount)
            limit: Document = {"within": share or terms.length(amount), "shares": bool(share), "hard": bool(amount)}
            axes = {"across": "y", "along": "x", "both": "xy", "low": "z"}[said["line"]]
            if axes == "z" and not amount:
                return [{"rule": "graded", "by": terms.heaviness}]
            limit |= {"rule": "centre_of_gravity", "at": terms.length(said["position"])}
            return [limit | {"axis": axis} for axis in axes]
        case "keep_clear":
            return [_clear_zone(said.every("bands"), terms, one) for one in terms.cargo.problem.holders]
    return [{"rule": verb}]


def _clear_zone(bands: list[Phrase], terms: Terms, container: Container) -> Document:
    zone: Document = {"rule": "keep_clear", "container": container.name}
    for band in bands:
        if (face := terms.direction(band["direction"])) not in FACES:
            raise InputError("Say from which wall the space to keep clear is measured.")
        (axis, is_far), depth = FACES[face], terms.measure(band["depth"], "length")
        zone[("length", "width", "height")[axis]] = None if is_far else depth
        zone["xyz"[axis]] = max(float(container.size[axis]) - depth, 0) if is_far else 0
    return zone


def _share_of_room(cargo: Catalogue, chosen: BoolArray) -> float:
    """Of the smallest container. What may carry nothing takes all the room above it too."""
    holder = min(cargo.problem.holders, key=lambda one: one.volume)
    bare = np.array([not item.stackable for item in cargo.items])
    room = np.where(bare, cargo.numbers("footprint") * float(holder.height), cargo.numbers("volume"))
    return float((room * cargo.quantity)[chosen].sum()) / holder.volume


def _about_items(said: Phrase, terms: Terms, text: str) -> list[Document]:
    """Most statements are one rule, which the verb names."""
    verb, cargo, chosen = said["verb"], terms.cargo, terms.items(said["items"])
    rule: Document = {"rule": verb, "items": _selection(chosen, cargo)}
    direction = said["direction"] and terms.direction(said["direction"])
    if said["others"]:
        return _between(said, terms, rule, chosen)
    match verb:
        case "towards" | "away":
            way = direction if verb == "towards" else _OPPOSITES[direction]
            rules = [rule | {"rule": "towards", "direction": way}]
            fits = _share_of_room(cargo, chosen) <= 1 / 4 and not _ONLY_LEANS.search(text)
            if fits and way in ("front", "door", "left", "right"):
                rules.append(rule | {"rule": "zone", "of": way, "at_most": 0.5, "shares": True})
            return rules
        case "on_top":
            bare = rule | {"rule": "nothing_on", "other_than": rule["items"]}
            return [bare, rule | {"rule": "towards", "direction": "ceiling"}]
        case "together" if said["by"] == "shape":
            return [rule | {"items": _selection(like, cargo), "hard": False} for like in _like_shapes(chosen, cargo)]
        case "unload_last" if not said["as_loading"]:
            earlier = _selection(terms.names.present & ~chosen, cargo)
            return [{"rule": "unload_before", "items": earlier, "others": rule["items"]}]
        case "allow" if excepted := said["items"].every("but"):  # What is excepted from a permission is forbidden.
            barred = terms.items(Phrase(tuple(("terms", term) for term in excepted)))
            ban = {"rule": "orientation", "way": "upright"} if said["what"] == "tipping" else {"rule": "nothing_on"}
            return [rule | {"what": said["what"]}, ban | {"items": _selection(barred, cargo)}]
    return [rule | _settings(said, terms, direction) | _limits(said, terms)]


def _settings(said: Phrase, terms: Terms, direction: str) -> Document:
    """What a statement's words add to its rule."""
    match verb := said["verb"]:
        case "against":
            return {"wall": direction}
        case "corner":
            return {"rule": "in_corner", "end": direction, "side": said["side"]}
        case "zone":
            return {"of": direction}
        case "only_in":
            return {"containers": terms.names.containers(said["container"])}
        case "stack_alike" | "together" | "same_container":
            return {"by": said["by"] and terms.column(said["by"])}
        case "support":
            return {"rule": "min_support"}
        case "aligned":
            return {"axes": _LINES[said["line"]]}
        case "flush":
            return {"rule": "aligned", "axes": ["xyz"[FACES.get(direction, (1,))[0]]]}
        case "unload_first" | "unload_last" if said["as_loading"]:
            return {"rule": "load_order", "when": "after" if verb == "unload_first" else "before"}
        case "unload_first":
            return {"rule": "unload_before"}
        case "must_go" | "filler":
            return {"rule": "priority", "level": 1 if verb == "must_go" else -1}
        case "way":
            return {"rule": "orientation", "way": said["way"]}
        case "allow" | "pattern":
            return {"what": said["what"], "pattern": said["pattern"]}
    return {}


def _limits(said: Phrase, terms: Terms) -> Document:
    """What a statement's amount adds to its rule."""
    amount = said["amount"]
    match said["verb"]:
        case "zone":
            share, bound = terms.share(amount), "at_most" if said["bound"] == "within" else "at_least"
            return {bound: share or terms.length(amount), "shares": bool(share)}
        case "max_load":
            return {"most": terms.measure(amount, "weight")}
        case "max_layers":
            return {"most": terms.count(amount)}
        case "clearance":
            return {"distance": terms.length(amount), "walls": True}
        case "support" if amount:
            if not (part := terms.amount(amount)) or part.kind not in ("share", "number"):
                raise InputError(f'"{amount.text}" is not a share of the base, such as 80%.')
            return {"share": float(part.value / (100 if part.value > 1 else 1))}
        case "per_container":
            is_weight = (found := terms.amount(amount)) and found.kind == "weight"
            return {"total_weight": terms.measure(amount, "weight")} if is_weight else {"count": terms.count(amount)}
    return {}


def _between(said: Phrase, terms: Terms, rule: Document, chosen: BoolArray) -> list[Document]:
    """The statements about two groups."""
    verb, cargo = said["verb"], terms.cargo
    others = terms.items(said["others"], besides=chosen)
    # "Away from everything" is not away from itself, whereas "never on anything" is never on its own kind either.
    if verb != "nothing_on" and said["relation"] not in ("on", "under", "over") and (chosen != others).any():
        chosen, others = cargo.sides(rule["items"], _selection(others, cargo))
    if (chosen == others).all() and (said["relation"] == "with" or verb in ("unload", "further")):
        raise InputError("It compares items with themselves.")
    rule, second = rule | {"items": _selection(chosen, cargo)}, _selection(others, cargo)
    match verb:
        case "nothing_on":
            return [rule | {"other_than": second}]
        case "further":
            return [rule | {"direction": terms.direction(said["direction"]), "than": second}]
        case "unload":
            rule |= {"rule": "load_order", "when": "after"} if said["as_loading"] else {"rule": "unload_before"}
        case "must" | "never":
            rule |= {"rule": "relative" if verb == "must" else verb, "relation": said["relation"]}
    rule |= {"others": second, "distance": terms.length(said["amount"])}
    far = {"distance": float(max(cargo.problem.holders[0].size)) / 10, "hard": False}
    return [rule, rule | far] if said["amount"] == "far" else [rule]


def _selection(chosen: BoolArray, cargo: Catalogue) -> Selection:
    if not chosen.any():
        raise InputError("No other item is left for it to be about.")
    is_all = (chosen == (cargo.quantity > 0)).all() and (chosen.sum() > 1 or bool(cargo.problem.pallets))
    return EVERYTHING if is_all else cargo.selecting(chosen)


def _like_shapes(chosen: BoolArray, cargo: Catalogue) -> list[BoolArray]:
    """Groups whose edges have nearly the same proportions: the cosine of DiffusionPack's A.2.2."""
    shapes = np.sort(np.array([item.size for item in cargo.items], float))
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    groups, left = [], chosen.copy()
    while left.any():
        groups.append(left & (shapes @ shapes[left.argmax()] >= _LIKE_SHAPE))
        left &= ~groups[-1]
    return [group for group in groups if cargo.quantity[group].sum() > 1] or groups[:1]
