"""Finding a column in which the office has already marked the sales that it does not trust."""

import re
from collections.abc import Collection

import numpy as np

from housesweep.arrays import Mask
from housesweep.config.data import KeepRule
from housesweep.tables import names
from housesweep.tables.formats.cells import Cells, RawTable

MOST_CODES = 100
FAULT = (
    r"\b(un|dis|non ?|not ?)(qual(if\w*)?|valid|use?able)\b|\binvalid|\breject"
    r"|\bexclu(de|ded|sion)\b"
    r"|\b(non|not) ?(an? |at )?(full |open )?(arm|market)|\bnu\b|ungültig|ungeeignet|\bno valid"
)
# In a column of any name, these say that the parties or the circumstances set the price.
FAULTY_SALE = re.compile(
    FAULT + r"|related part|(inter|intra) ?family|family (sale|transfer)|\bgift\b|quit ?claim"
)
MARKS_FAULTS = re.compile(FAULT + r"|\b(is )?multi ?(sale|parcel)\b|\boutlier")
MARKS_SOUND = re.compile(
    r"\bqualifi|\b(sale|sales) qual\b|\bqual (cd|code)\b|\bvalid|\barm ?s? ?length|\buse?able\b"
    r"|\bmarket (sale|price|transaction)\b|gültig|\bválid|geeignet"
)
YES = {"y", "yes", "true", "t", "1", "x", "j", "ja", "oui", "si", "sí", "sim", "tak"}
NO = {"n", "no", "false", "f", "0", "nein", "nee", "non", "não", "nie"}
SOUND_CODES = {"q", "v"}


def propose_keep(
    table: RawTable, taken: Collection[str], priced: Mask, doubtful: Mask
) -> dict[str, KeepRule]:
    """Rules that exclude the marked sales. `doubtful` rows have a price unlike a market's."""
    rules = {}
    for name, cells in table.columns.items():
        if name not in taken and 0 < len(cells.texts) <= MOST_CODES:
            marked = _marked(name, cells, priced, doubtful)
            count = (cells.spread(marked, False) & priced).sum()
            if 0 < count < 0.9 * priced.sum():
                rules[name] = KeepRule(exclude=sorted(cells.texts.filter(marked).to_pylist()))
    return rules


def _marked(name: str, cells: Cells, priced: Mask, doubtful: Mask) -> Mask:
    """Which of the column's values mark a sale."""
    texts = [names.words(text) for text in cells.texts.to_pylist()]
    yes, no = np.isin(texts, list(YES)), np.isin(texts, list(NO))
    spelled = np.array([FAULTY_SALE.search(text) is not None for text in texts])
    if names.hints(MARKS_FAULTS, name):
        # Either yes and no, or a reason that is blank for a sound sale.
        if (yes | no).all() or cells.filled.mean() < 0.8:
            return np.array([bool(text.strip("0")) and text not in NO for text in texts])
        return np.asarray(spelled | _doubtful_codes(cells, priced, doubtful, named=True))
    if not names.hints(MARKS_SOUND, name):
        return np.asarray(spelled | _doubtful_codes(cells, priced, doubtful, named=False))
    if yes.any() and no.any() and (yes | no).all():
        return no
    sound = [t in SOUND_CODES or MARKS_SOUND.search(t) is not None for t in texts] & ~spelled
    if spelled.any() or sound.any():
        return np.asarray(~sound if sound.any() else spelled)
    return _doubtful_codes(cells, priced, doubtful, named=True)


def _doubtful_codes(cells: Cells, priced: Mask, doubtful: Mask, named: bool) -> Mask:
    """Codes, in any language, under which far more prices are tokens or outliers than elsewhere."""
    size = len(cells.texts) + 1
    rows, bad = (
        np.bincount(cells.codes[m] + 1, minlength=size) for m in (priced | doubtful, doubtful)
    )
    shares = bad / np.maximum(rows, 1)
    large = rows >= 0.2 * rows.sum()
    if not large.any() or (size > 12 and not named):
        return np.zeros(size - 1, dtype=bool)
    usual = max(shares[large].min(), 0.005)
    marked = (bad >= 5) & (shares > (3 * usual if named else max(0.3, 10 * usual)))
    # A kind of house with many gifts would hold only some of them.
    explains = named or bad[marked].sum() > 0.8 * bad.sum()
    return np.asarray(marked[1:] & explains)
