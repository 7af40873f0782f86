"""What the report says of the config, and the names of the studies' figures."""

import platform
from pathlib import Path
from typing import Any

from housesweep import __version__
from housesweep.config.catalogue import PRICING
from housesweep.config.names import digest, slug
from housesweep.config.schema import Config
from housesweep.plan.digests import FOLDERS, library_versions


def study_titles(config: Config, has_blend: bool) -> dict[str, str]:
    titles = {name: study.title or name for name, study in config.studies.items()}
    return titles | ({PRICING: "The pricing blend and its members"} if has_blend else {})


def versions() -> dict[str, str]:
    ours = {"housesweep": __version__, "Python": platform.python_version()}
    return ours | library_versions(*FOLDERS)


def figure_names(studies: list[str]) -> dict[str, str]:
    """A name that has to be changed to be a file's, and then clashes, gets its digest."""
    slugs = [slug(study) for study in studies]
    return {
        study: f"study-{plain}" + f"-{digest(study)}" * (plain != study and slugs.count(plain) > 1)
        for study, plain in zip(studies, slugs, strict=True)
    }


def portable_config(config: Config, has_claims: bool) -> dict[str, Any]:
    """What the user set, as it could be written again, and without their machine's folders."""
    written = config.model_dump(mode="json", exclude_unset=True, exclude={"custom"})
    for study in written.get("studies", {}).values():
        study["models"] = [
            {model: params} if params else model
            for named in study["models"]
            for model, params in named.items()
        ]
        space = (study.get("search") or {}).get("space", {})
        space |= {name: dimension.get("values", dimension) for name, dimension in space.items()}
    if not has_claims:
        written.pop("claims", None)
    files = [(written["data"], key) for key in ("path", "parcels", "review")]
    for section, key in [*files, (written.get("pricing"), "houses"), (written, "claims")]:
        if section and section.get(key):
            section[key] = _without_folders(section[key])
    return written


def _without_folders(path: str | list[str]) -> object:
    if isinstance(path, list):
        return list(map(_without_folders, path))
    return Path(path).name if Path(path).is_absolute() else path
