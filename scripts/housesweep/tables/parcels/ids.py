"""Matching ids that differ only in leading zeros, punctuation or letter case."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from housesweep.arrays import Integers, Mask
from housesweep.tables.formats.cells import Cells, Texts, matches
from housesweep.tables.grouping import distinct, first, group, total

PUNCTUATION = r"[^\pL\pN]+"


def _parts(texts: Texts) -> Texts:
    """`01-002` and `1.2` as `1-2`."""
    dashed = pc.utf8_trim(pc.replace_substring_regex(pc.utf8_lower(texts), PUNCTUATION, "-"), "-")
    return pc.replace_substring_regex(dashed, r"(^|\D)0+(\d)", r"\1\2")


def squeezed(texts: Texts) -> Texts:
    """`01-002` and `1002` as `1002`."""
    return pc.utf8_ltrim(pc.replace_substring_regex(pc.utf8_lower(texts), PUNCTUATION, ""), "0")


def _whole(texts: Texts) -> Texts:
    """`1002.0`, as a program writes an id that it took for a number, as `1002`."""
    return squeezed(pc.replace_substring_regex(texts, r"^(\d+)[.,]0$", r"\1"))


FORMS: tuple[Callable[[Texts], Texts], ...] = (_parts, _whole, squeezed)


def match_ids(texts: Texts, known: Texts) -> Integers:
    """Each text's place among the `known` ids, or -1. A loose match must be the only one."""
    texts, known = texts.cast(pa.large_string()), known.cast(pa.large_string())
    places = _places(texts, known).copy()
    for form in FORMS:
        unmatched = np.flatnonzero(places < 0)
        if not len(unmatched) or not len(known):
            break
        keys = form(known).dictionary_encode()
        codes = keys.indices.to_numpy()
        owners = np.full(len(keys.dictionary) + 1, -1)
        owners[codes] = np.where(np.bincount(codes)[codes] == 1, np.arange(len(codes)), -1)
        places[unmatched] = owners[_places(form(texts.take(unmatched)), keys.dictionary)]
    return places


def _places(texts: Texts, known: Texts) -> Integers:
    return np.asarray(pc.index_in(texts, known).fill_null(-1).to_numpy(), dtype=np.int64)


def identified(ids: Cells) -> Mask:
    """The rows with an id. Among numbered parcels, `0` and `TBD` stand for none."""
    numbered = matches(ids.texts, "[1-9]")
    return ids.spread(numbered, False) if ids.share(numbered) > 0.5 else ids.filled


def one_spelling(ids: Cells, file: Integers) -> Cells:
    """The first spelling for an id that files write differently, as when one lost its zeros."""
    keys = ids.spread(_whole(ids.texts).dictionary_encode().indices.to_numpy(), -1)
    parcels = group(keys)
    # Where one file has both `1-23` and `12-3`, they are two parcels.
    told_apart = total(parcels, distinct(group(keys, file), ids.codes, ids.filled) > 1) > 0
    return ids.take(first(parcels, ids.filled & ~told_apart))
