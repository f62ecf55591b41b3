"""Fills in a clause that leaves out what the one before has said."""

from dataclasses import replace

from stowly.language.cargo_grammar.clause import Clause
from stowly.language.cargo_grammar.tokens import MEASURES, PREPOSITIONS, Token, first

_STANCE = "MUST MAY NOT NEEDLESS FORBIDDEN"


def completed(tokens: list[Token], model: Clause | None) -> list[Token] | None:
    """Such as "... three high, drums one", "... away from A and from B", "A need not be upright, but B must"."""
    if model is None or not model.phrases:
        return None
    said = [token for token in tokens if not token.is_mark or "FROM" in token]
    nouns = [token for token in model.tokens if "NP" in token and not token.value.broad]
    if len(said) == 2 and said[0].kinds & PREPOSITIONS and "NP" in said[1] and not first(tokens, _STANCE):
        return _with(model, {nouns[-1]: said[1]}) if model.objects and nouns and first(model.tokens, "FROM") else None
    if len(nouns) != 1 or not said or "NP" not in said[0] or said[0].value.broad or said[0].value.pronoun:
        return None
    if len(said) == 2 and not first(tokens, "NOT LEAST"):
        figures = [token for token in model.tokens if token.kinds & said[1].kinds & MEASURES and "ASIDE" not in token]
        return _with(model, {nouns[0]: said[0], figures[0]: said[1]}) if len(figures) == 1 else None
    stance = [token for token in tokens if _STANCE in token]
    if len(said) == 1 and stance and nouns[0] not in model.objects and not first(tokens, "STACK STAND LAY SHIP LOAD"):
        rest = [token for token in model.tokens if _STANCE not in token and token is not nouns[0]]
        return [said[0], *stance, *rest] if "NEEDLESS MAY" in model and not model.negated else None
    return None


def _with(model: Clause, changes: dict[Token, Token]) -> list[Token]:
    return [changes.get(token) or replace(token) for token in model.tokens]
