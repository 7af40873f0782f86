"""One spelling for each category, however the cells write it."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np

from housesweep.tables.formats.cells import Cells
from housesweep.tables.names import fold
from housesweep.tables.values.units import TYPOGRAPHY

WHOLE_NUMBER = re.compile(r"'?(\d+)([.,]00?)?|([1-9]\d{0,2}(?:[,. ]\d{3})+)(?:[.,]00?)?")
DECIMAL = re.compile(r"\d+[.,]\d+(e\+?\d\d?)?")
POINT_ZERO = re.compile(r"^(\d+)[.,]00?$")
# YAML and spreadsheets turn each of these words into the other.
SAME_WORD = {"true": "yes", "false": "no"}
YES = "yes y t 1 x ✓ ja j wahr oui o vrai si sí sì s sim tak ano да есть 是 有 あり 예 유"
NO = "no n f 0 nein nee nej nei falsch non faux não nao nie ne нет 否 無 无 なし 아니오 무"
ANSWERS = dict.fromkeys(YES.split(), True) | dict.fromkeys(NO.split(), False)


def category_key(text: str) -> str:
    """The same for `North` and ` north`, and for `02134`, `2134` and `2134.0`."""
    key = fold(text).translate(TYPOGRAPHY).rstrip(".")
    if number := WHOLE_NUMBER.fullmatch(key):
        return (number[1] or re.sub(r"\D", "", number[3])).lstrip("0") or "0"
    if DECIMAL.fullmatch(key):
        return f"{float(key.replace(',', '.')):.15g}"
    return SAME_WORD.get(key, key)


def exact_key(text: str) -> str:
    """The same, except that districts 2.1 and 2.10 stay apart."""
    if re.fullmatch(r"\d+[.,]\d+", text) and not WHOLE_NUMBER.fullmatch(text):
        return text.replace(",", ".").lstrip("0")
    return category_key(text)


def answer(text: str) -> bool | None:
    """What the text says, if it is a way to write yes or no."""
    return ANSWERS.get(category_key(text))


def _answers(levels: Collection[str]) -> dict[bool, str]:
    """How a column writes yes and no, if it holds little else. N beside S, E and W is north."""
    said = {answer(level): level for level in reversed(list(levels)[:20])}
    others = sum(answer(level) is None for level in list(levels)[:20])
    if others > (len(said) == 3) or len(levels) > 20:
        return {}
    return {key: level for key, level in said.items() if key is not None}


def spellings(cells: Cells, known: Collection[str] = ()) -> list[str | None]:
    """For each distinct text, its category's known spelling, or else its commonest one."""
    texts = cells.texts.to_pylist()
    if known and set(known).issuperset(texts):
        return list(texts)
    keys = [exact_key(text) for text in texts]
    commonest_first = np.argsort(-cells.counts, kind="stable").tolist()
    # A spreadsheet turns 2.50 into 2.5, which matters unless the sales had both.
    chosen: dict[str, str | None] = {category_key(level): level for level in known}
    chosen |= {exact_key(level): level for level in known}
    answers: dict[bool | None, str | None] = {}
    answers.update(_answers(known or [texts[position] for position in commonest_first]).items())
    if known and True in answers:
        answers.setdefault(False, None)  # The sales left no as a blank.
    for position in commonest_first:
        text, key = texts[position], keys[position]
        if key in chosen:
            continue
        # Letters such as O and X, or S and T, may be classes, so only words join others in sales.
        if (
            answers
            and answer(text) in answers
            and (known or _is_plain(text, answers[answer(text)]))
        ):
            chosen[key] = answers[answer(text)]
        elif known and category_key(text) in chosen:
            chosen[key] = chosen[category_key(text)]
        else:
            spelled = unicodedata.normalize("NFC", text).replace("\xa0", " ")
            chosen[key] = POINT_ZERO.sub(r"\1", spelled)
    return [chosen[key] for key in keys]


def _is_plain(*texts: str | None) -> bool:
    return all(text and (len(text) > 1 or text in "YyNn10") for text in texts)
