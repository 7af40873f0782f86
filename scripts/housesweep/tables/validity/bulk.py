"""Deeds of several parcels, each of which carries the price of them all."""

from dataclasses import dataclass

import numpy as np

from housesweep.arrays import Floats, Integers, Mask
from housesweep.tables.grouping import distinct, group, total
from housesweep.tables.validity.rough import Rough
from housesweep.tables.validity.sales import Sales
from housesweep.tables.validity.screening import Reason, Screen

LEAST_RATIO, MOST_RATIO = 1.5, 4.0
BY_CHANCE = 0.005


@dataclass(frozen=True)
class Shared:
    """For each row, how many parcels have its price on its deed, and on its day."""

    on_deed: Floats
    on_day: Floats
    groups: Integers
    # A round price is paid twice on many a day.
    by_chance: Mask

    @classmethod
    def count(cls, sales: Sales, parcels: Integers) -> "Shared":
        """Rows already set aside count too: a deed's other parcel is often a lot, or a shop."""
        priced = (sales.prices > 0) & ~sales.table.broken
        amounts = group(sales.prices)
        on_deed = distinct(group(sales.deeds, amounts), parcels, priced & (sales.deeds >= 0))
        groups = group(sales.day_codes, amounts)
        on_day = distinct(groups, parcels, priced)
        if sales.days is None:
            return cls(on_deed, on_day, groups, np.ones(len(parcels), dtype=bool))
        that_day = total(sales.day_codes, priced)
        on_other_days = total(amounts, priced) - total(groups, priced)
        expected = that_day * (on_other_days + 0.1) / np.maximum(priced.sum() - that_day, 1)
        others = np.maximum(on_day - 1, 1)
        # The log of expected ** others / others!, which bounds the chance of so many.
        chance = others * (1 + np.log(np.maximum(expected, 1e-12) / others))
        by_chance = chance - np.log(2 * np.pi * others) / 2 > np.log(BY_CHANCE)
        own_deeds = distinct(groups, sales.deeds, priced & (sales.deeds >= 0)) == on_day
        return cls(on_deed, on_day, groups, by_chance | own_deeds | np.isnan(sales.days))

    @property
    def suspect(self) -> Mask:
        return np.asarray((self.on_deed > 1) | ((self.on_day > 1) & ~self.by_chance))


def screen_bulk(screen: Screen, sales: Sales, shared: Shared, rough: Rough) -> None:
    cells = sales.table.columns
    price = cells[sales.schema.target].text
    if deed := sales.schema.deed:
        screen.set_aside(
            shared.on_deed > 1,
            Reason.BULK,
            lambda row: f"{price(row)} on deed {cells[deed].text(row)}",
            lambda row: f"each of the deed's {shared.on_deed[row]:,.0f} parcels has this price",
        )
    if sales.days is None:
        return
    # Identical flats do sell on one day at one price, so the price must be too high for one parcel:
    # nearer, in proportion, to the worth of them all.
    used, groups = screen.in_use, shared.groups
    residuals = np.where(used, rough.residuals, 0)
    judged = np.maximum(total(groups, used), 1)
    excess = total(groups, residuals) / judged
    bar = np.log(np.clip(np.sqrt(shared.on_day), LEAST_RATIO, MOST_RATIO))
    noise = rough.deviation / np.sqrt(judged)
    too_high = excess > np.maximum(bar, np.where(shared.by_chance, 5, 2.5) * noise)
    all_high = total(groups, used & (residuals < np.log(LEAST_RATIO))) == 0
    screen.set_aside(
        (shared.on_day > 1) & too_high & (all_high | ~shared.by_chance),
        Reason.BULK,
        price,
        lambda row: (
            f"{shared.on_day[row]:,.0f} parcels have this date and price, which is "
            f"{np.exp(excess[row]):,.1f} times what one of them would sell for"
        ),
    )
