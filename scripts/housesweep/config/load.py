"""Reading config.yaml, and saying what is wrong with it."""

import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from housesweep.config.schema import Config, Range
from housesweep.errors import UserError, nearest_choice

DEFAULT_FILE = Path("config.yaml")
Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_document(self, node: yaml.Node) -> Any:
        for key, section in node.value if isinstance(node, yaml.MappingNode) else []:
            if key.value == "data":
                _keep_as_typed(section)
        return super().construct_document(node)


def _keep_as_typed(node: yaml.Node) -> None:
    """Names and codes are text: to YAML, the postcode 02134 is the octal number 1116."""
    if isinstance(node, yaml.ScalarNode):
        if not node.tag.endswith((":null", ":merge")):
            node.tag = "tag:yaml.org,2002:str"
        return
    for item in node.value:
        for child in item if isinstance(item, tuple) else [item]:
            _keep_as_typed(child)


def load_config(file: Path) -> Config:
    return validated(Config, read_yaml(file), source=str(file))


def resolve_config(given: Mapping[str, Any], files: Sequence[Path]) -> tuple[dict[str, Any], str]:
    """From Snakemake's `config` and the files that it read, the whole config and its source.

    A `--configfile` or a module's config stands alone. Less than that amends config.yaml.
    """
    raw: dict[str, Any] = _plain(given)
    for file in files:
        # Snakemake has read the postcode 02134 as a number.
        typed, plain = read_yaml(file).get("data"), yaml.safe_load(file.read_bytes()).get("data")
        for key, value in typed.items() if isinstance(typed, dict) else ():
            if isinstance(raw.get("data"), dict) and raw["data"].get(key) == _plain(plain).get(key):
                raw["data"][key] = value
    has_work = raw.get("studies") or str(raw.get("pricing", False)).lower() != "false"
    names_sales = isinstance(raw.get("data"), dict) and {"path", "target"} <= set(raw["data"])
    if names_sales and (files or has_work):
        return raw, ", ".join(map(str, files)) or "the config"
    if files and not DEFAULT_FILE.exists():
        return raw, ", ".join(map(str, files))
    return _merged(read_yaml(DEFAULT_FILE), raw), ", ".join(map(str, [DEFAULT_FILE, *files]))


def _plain(value: Any, is_users_text: bool = False) -> Any:
    """A copy in built-in types. `--config` hands over `null` as text."""
    if isinstance(value, Mapping):
        return {k: _plain(v, is_users_text or k in ("keep", "custom")) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, True) for item in value]
    if isinstance(value, Path):
        return str(value)
    return None if value in ("null", "None") and not is_users_text else value


def read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(
            f"There is no {path} here. To start a project, run: "
            'housesweep init SALES --target "PRICE COLUMN"'
        )
    try:
        raw = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise UserError(f"{path} has an impossible date ({error}). Put it in quotes.") from error
    if not isinstance(raw, dict):
        raise UserError(f"{path} must hold sections such as 'data:' and 'studies:'.")
    return raw


def validated(model: type[Model], raw: object, source: str) -> Model:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        problems = [f"{source}: {_explain(problem, model)}" for problem in error.errors()]
        raise UserError("\n".join(problems)) from error


def _merged(base: dict[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in layer.items():
        both_sections = isinstance(base.get(key), dict) and isinstance(value, dict)
        merged[key] = _merged(base[key], value) if both_sections else value
    return merged


def _explain(problem: ErrorDetails, root: type[BaseModel]) -> str:
    place = ".".join(map(str, problem["loc"]))
    match problem["type"]:
        case "extra_forbidden":
            *parents, key = problem["loc"]
            return f"unknown key {place}. {nearest_choice(str(key), _keys_at(root, parents))}"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
            given = str(problem["input"])
            return f"{place} cannot be '{given}'. {nearest_choice(given, choices)}"
        case "missing":
            return f"{place} is missing. Add it."
        case "too_short":
            return f"{place} is empty. Give it at least one value, or remove it."
        case "model_type" | "dict_type":
            return f"{place} must be a set of 'key: value' pairs, not {problem['input']!r}."
        case "value_error":
            return f"{place}: {problem['ctx']['error']}.".removeprefix(": ")
    return f"{place}: {problem['msg'].lower()}, not {problem['input']!r}."


def _keys_at(root: type[BaseModel], place: list[int | str]) -> list[str]:
    """The keys allowed at a place in the file, found by walking the model's JSON schema."""
    node = schema = root.model_json_schema()
    for step in place:
        node = node.get("properties", {}).get(step) or node.get("additionalProperties") or node
        node = node.get("items", node)
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    return list(node.get("properties", Range.model_fields))
