"""The error that users see as a message instead of a traceback."""

import difflib
import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

LISTED_CHOICES = 12
ADVICE: dict[int | None, str] = {
    errno.EACCES: ". Check the permissions of the file and of its folder.",
    errno.EROFS: ". Work in a folder that you can write to.",
    errno.ENOSPC: ". Free some, and try again.",
}


class UserError(Exception):
    """Something the user can put right. The message names the cause and what to do."""


def nearest_choice(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the valid choice closest to a mistaken name."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    if not nearest:
        return "There are none to choose from."
    hint = f"The nearest is '{by_folded[nearest[0]]}'."
    if 1 < len(by_folded) <= LISTED_CHOICES:
        hint += f" Choose from: {', '.join(by_folded.values())}."
    return hint


@contextmanager
def reported() -> Iterator[None]:
    """Turn the failures that are not bugs into a message and a non-zero exit."""
    try:
        yield
    except UserError as error:
        sys.exit(f"housesweep: {error}")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"housesweep: {where}{error.strerror or error}{ADVICE.get(error.errno, '')}")
    except MemoryError:
        sys.exit("housesweep: out of memory. Free some, or run fewer jobs at once with -j1.")
    except KeyboardInterrupt:
        sys.exit(130)
