"""Which rows of the studies `pricing.model` asks to be saved."""

from housesweep.config.catalogue import MODELS
from housesweep.config.schema import Recipe, SavedRow
from housesweep.config.studies import Cell
from housesweep.errors import UserError, nearest_choice


def candidates(wanted: SavedRow, cells: list[Cell], recipes: dict[str, Recipe]) -> list[Cell]:
    for key in ("study", "recipe", "model"):
        name = getattr(wanted, key)
        if name is not None:
            choices = [getattr(cell, key) for cell in cells]
            if name not in choices:
                hint = nearest_choice(name, choices)
                raise UserError(f"pricing.model: no row has the {key} '{name}'. {hint}")
            cells = [cell for cell in cells if getattr(cell, key) == name]
    # As text, since 1 and 1.0 are different settings.
    asked = set(map(repr, wanted.params.items()))
    cells = [cell for cell in cells if asked <= set(map(repr, cell.params.items()))]
    if not cells:
        raise UserError(f"pricing.model: no row has the parameters {wanted.params}.")
    cells = [cell for cell in cells if cell.model in MODELS and not recipes[cell.recipe].transform]
    if not cells:
        raise UserError(
            f"pricing.model: only these can be saved without a pickle, and only on a recipe "
            f"with no `transform`: {', '.join(MODELS)}."
        )
    # The saved model learns from every sale, so the fullest rows say most about it.
    fullest = max(cell.train_share for cell in cells)
    return [cell for cell in cells if cell.train_share == fullest]
