"""Which rows of the studies `pricing.model` asks to be saved."""

from housesweep.config.schema import SavedRow
from housesweep.config.studies import Cell
from housesweep.errors import UserError, nearest_choice

SAVABLE = ("xgboost", "lightgbm", "linear", "ridge", "lasso", "elastic_net", "sgd")


def candidates(wanted: SavedRow, cells: list[Cell]) -> list[Cell]:
    for key in ("study", "recipe", "model"):
        name = getattr(wanted, key)
        if name is not None:
            choices = [getattr(cell, key) for cell in cells]
            if name not in choices:
                hint = nearest_choice(name, choices)
                raise UserError(f"pricing.model: no row has the {key} '{name}'. {hint}")
            cells = [cell for cell in cells if getattr(cell, key) == name]
    cells = [cell for cell in cells if wanted.params.items() <= cell.params.items()]
    if not cells:
        raise UserError(f"pricing.model: no row has the parameters {wanted.params}.")
    cells = [cell for cell in cells if cell.model in SAVABLE]
    if not cells:
        raise UserError(
            f"pricing.model: only these can be saved without a pickle: {', '.join(SAVABLE)}."
        )
    return cells
