"""What whoever relies on a model's prices should be told."""

import re

from housesweep.pricing.saved import Pricer
from housesweep.tables import names

# With fewer held-out sales, the share of prices in range is often under 85%.
ENOUGH_FOR_A_RANGE = 50
PLACE = re.compile(
    r"hood\b|\b(nbhd|district|borough|ward|tract|zone|region|county|municipality|town(ship)?|city"
    r"|suburb|locality|location|village|council|subdivision|street|address|market area|area code"
    r"|lage|ort|stadt\w*|bezirk|gemeinde|commune|ville|quartier|barrio|bairro|ciudad|municipio"
    r"|comun[ae]|zona|wijk|buurt|gemeente|kommune?)\b|^area$"
)


def notices(pricer: Pricer, held_out_sales: int) -> list[str]:
    found = []
    if held_out_sales < ENOUGH_FOR_A_RANGE:
        found.append(
            f"Only {held_out_sales} sales were held out, too few for a 90% range: the share of "
            "true prices between low and high may be well above or below that."
        )
    areas = (c.name for c in pricer.encoder.categories)
    named = any(names.hints(hint, name) for name in areas for hint in (PLACE, names.POSTCODE))
    if not (pricer.encoder.map or pricer.locates_sites or named):
        found.append(
            "The model has no location: no coordinates, no address, no parcel numbers that follow "
            "the map, and no column named as a district. Unless another column tells the place, "
            "each price is an average over all places. Name `address`, or `latitude` and "
            "`longitude`, under `data`."
        )
    return found
