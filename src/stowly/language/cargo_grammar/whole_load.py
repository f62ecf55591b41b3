"""What phrases about the load as a whole mean."""

from collections import Counter
from collections.abc import Sequence

from stowly.language.cargo_grammar.clause import Clause, meaning
from stowly.language.cargo_grammar.phrases import Phrase
from stowly.language.cargo_grammar.tokens import Unread
from stowly.rules import Rule
from stowly.rules.balance import AxleLoads, CentreOfGravity, SameWeights
from stowly.rules.direction import Graded, LoadShape
from stowly.rules.loaded import Loaded
from stowly.rules.permission import AsUsual


def _of_everything(clause: Clause) -> None:
    if clause.said and not clause.said.broad:
        raise Unread("That can be asked only of the whole load.")


@meaning
def centre_of_gravity(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    _of_everything(clause)
    measures = phrase.all("LEN PCT")
    if (not measures and clause.negated != ("LOPSIDED TOPHEAVY HIGH" in phrase)) or (
        measures and clause.bound("most") != "most"
    ):
        raise Unread()
    figures = [{"within": Phrase("", (token,)).amount("LEN PCT"), "shares": "PCT" in token} for token in measures]
    level = "MIDDLE BALANCE ALONG CROSS BOTHWAYS LOPSIDED SPLIT" in phrase
    rules: list[Rule] = []
    if "LOW TOPHEAVY FLOOR HEIGHT HIGH UPRIGHT HIGHER LOWER" in phrase or ("VERTICAL" in clause and not level):
        if measures and level:
            raise Unread("Give the height and the offset of the centre of gravity in two sentences.", certain=True)
        rules = [CentreOfGravity(axis="z", **figures[0])] if measures else [CentreOfGravity(axis="z"), Graded()]
    elif not level:
        raise Unread()
    if level:
        axes = [
            token.value if "AXIS" in token else "x" if "ALONG" in token else "y"
            for token in phrase.all("ALONG CROSS AXIS")
        ]
        axes = axes or (["y"] if "LINE" in phrase and "BOTHWAYS" not in phrase else ["x", "y"])
        if len(figures) > 1 and len(figures) != len(phrase.all("ALONG CROSS")):
            raise Unread()
        rules += [
            CentreOfGravity(axis=axis, **(figures[index % len(figures)] if figures else {}))
            for index, axis in enumerate(axes)
        ]
    # With no figure, the tolerance is ours, and no reason to leave cargo behind.
    return rules if measures else [rule.model_copy(update={"hard": False}) for rule in rules]


@meaning
def even_weights(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    _of_everything(clause)
    if not clause.several_containers:
        return centre_of_gravity(clause, phrase)
    return [SameWeights()]


@meaning
def axles(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    lengths, weights = ([Phrase("", (token,)).amount(kind) for token in phrase.all(kind)] for kind in ("LEN", "WT"))
    ends = [token.value for token in phrase.all("PLACE") if "WALL" not in token]
    if (
        len(lengths) == len(weights) == len(ends) == 2
        and ends[0] == "front" != ends[1]
        and "AHEAD" not in phrase
        and lengths[0] < lengths[1]
    ):
        return [AxleLoads(front_x=lengths[0], rear_x=lengths[1], front_most=weights[0], rear_most=weights[1])]
    if not lengths and not weights and any(rule.get("rule") == "axle_loads" for rule in clause.cargo.problem.rules):
        return []
    raise Unread(
        "Stowly needs each axle's distance from the front wall, and the most cargo weight that it may take. "
        "Try 'front axle at 0.5 m takes 900 kg, rear axle at 3.2 m takes 1400 kg', or an axle_loads rule.",
        certain=True,
    )


def _plainly(rule: Rule, clause: Clause) -> list[Rule]:
    clause.affirmed()
    _of_everything(clause)
    return [rule]


@meaning
def cheapest(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    return _plainly(AsUsual(what="cheapest"), clause)


@meaning
def tight(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    return _plainly(AsUsual(what="tight"), clause)


@meaning
def stable(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated != ("OVERLOAD" in phrase):
        raise Unread()
    _of_everything(clause)
    return [AsUsual(what="stable")]


@meaning
def low_load(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    return _plainly(LoadShape(goal="low"), clause)


@meaning
def short_load(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    return _plainly(LoadShape(goal="short"), clause)


@meaning
def side_loading(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    raise Unread(
        "Which sides open is part of the container: add opens=rear+left+right to it, or the sides that you can use.",
        certain=True,
    )


@meaning
def already_loaded(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    if clause.negated != ("MOVE" in phrase):
        raise Unread()
    if (plan := clause.context.earlier_plan) and plan.box_count:
        seen: Counter[str] = Counter()
        rules = []
        for loaded in plan.containers:
            if loaded.boxes:
                rules.append(Loaded(boxes=loaded.boxes, container=loaded.name, ordinal=seen[loaded.name]))
                seen[loaded.name] += 1
        return rules
    if any(rule.get("rule") == "loaded" for rule in clause.cargo.problem.rules):
        return [AsUsual(what="permitted")]
    raise Unread(
        "Stowly does not know what is loaded. Start from a saved plan, or list the boxes in a loaded rule.",
        certain=True,
    )


@meaning
def nothing_to_add(clause: Clause, phrase: Phrase) -> Sequence[Rule]:
    clause.affirmed()
    return []
