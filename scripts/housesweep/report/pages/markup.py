"""Filling in HTML templates, in which whatever came from the user is escaped."""

import base64
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from housesweep.report import words

TEMPLATES = Path(__file__).with_name("templates")
FILTERS = (
    words.counted,
    words.error_text,
    words.day,
    words.fixed,
    words.listing,
    words.money,
    words.number,
    words.percent,
    words.rounded,
    words.shortened,
    words.signed,
)


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    source: str
    width: int
    height: int

    @classmethod
    def of(cls, png: bytes, title: str, caption: str) -> "Picture":
        width, height = struct.unpack(">II", png[16:24])
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return cls(title, caption, source, width, height)


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {function.__name__: function for function in FILTERS}
    return environment
