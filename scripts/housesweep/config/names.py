"""Names that are safe in a path."""

import hashlib
import json
import re
import unicodedata

DIGEST_LENGTH = 10
SLUG_LENGTH = 100


def digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def slug(text: str) -> str:
    """A name for a file. A digest stands in for what is too long, or not in Latin letters."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^a-z0-9._-]+", "-", plain.lower()).strip(".-")
    if 0 < len(plain) <= SLUG_LENGTH and text.isascii():
        return plain
    return f"{plain[:SLUG_LENGTH]}-{digest(text)[:6]}".lstrip("-")
