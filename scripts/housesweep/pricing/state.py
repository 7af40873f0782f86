"""Learned state as JSON and plain arrays in a zip file, so that loading runs no code."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict

from housesweep.files import atomic

MANIFEST = "manifest.json"
ENTRY, CHECKSUM = "$entry", "crc32"
# A fixed time stamp makes equal states give equal files.
STAMP = (1980, 1, 1, 0, 0, 0)


class State(BaseModel):
    """Numbers, text, arrays, bytes, and lists or other states of those."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    def save(self, path: Path) -> None:
        with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            manifest = _stow(self.model_dump(), "", archive)
            _add(archive, MANIFEST, json.dumps(manifest, indent=1).encode())

    @classmethod
    def from_file(cls, path: Path) -> Self:
        return cls.model_validate(read_state(path))


def read_state(path: Path) -> Any:
    """A saved state as dictionaries, lists and arrays."""
    with zipfile.ZipFile(path) as archive:
        return _fetch(json.loads(archive.read(MANIFEST)), archive)


def read_parquet(content: bytes) -> pd.DataFrame:
    table: pd.DataFrame = pq.ParquetFile(io.BytesIO(content)).read().to_pandas()
    return table


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> dict[str, str]:
    # Arrays and parquet hardly shrink, and inflating them would slow every load.
    packed = name.endswith(".npy") or content.startswith(b"PAR1")
    method = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
    archive.writestr(zipfile.ZipInfo(name, STAMP), content, method, 1)
    return {ENTRY: name, CHECKSUM: f"{archive.getinfo(name).CRC:08x}"}


def _stow(value: Any, name: str, archive: zipfile.ZipFile) -> Any:
    """Move arrays and bytes into entries of their own, and return the JSON that is left."""
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return _add(archive, f"{name[1:]}.npy", buffer.getvalue())
    if isinstance(value, bytes):
        return _add(archive, name[1:], value)
    if isinstance(value, dict):
        return {key: _stow(item, f"{name}/{key}", archive) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_stow(item, f"{name}/{at}", archive) for at, item in enumerate(value)]
    return value


def _fetch(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, dict) and ENTRY in value:
        # An entry that was changed and zipped again must not reach a library that may crash on it.
        if CHECKSUM in value and int(value[CHECKSUM], 16) != archive.getinfo(value[ENTRY]).CRC:
            raise zipfile.BadZipFile(f"{value[ENTRY]} has changed")
        content = archive.read(value[ENTRY])
        is_array = value[ENTRY].endswith(".npy")
        return np.load(io.BytesIO(content), allow_pickle=False) if is_array else content
    if isinstance(value, dict):
        return {key: _fetch(item, archive) for key, item in value.items()}
    if isinstance(value, list):
        return [_fetch(item, archive) for item in value]
    return value
