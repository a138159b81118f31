"""Presets: the TOML files that configure a campaign."""

import tomllib
from collections.abc import Callable, Collection, Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, ValidationError

from qcross.cases import plugins
from qcross.errors import BadInput, make_unknown_name_error
from qcross.platforms import Step

MAX_PRESET_BYTES = 1 << 20


class Preset(BaseModel):
    """docs/campaigns.md describes each key. An empty list or table selects all installed plug-ins."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    description: str = ""
    platforms: list[str] = []
    generators: dict[str, NonNegativeFloat] = {}
    relations: list[str] = []
    steps: list[str] = []
    options: dict[str, dict[str, Any]] = {}
    max_relations: int = Field(4, ge=1)
    max_qubits: int = Field(11, ge=2, le=14)
    sampled_share: float = Field(0.05, ge=0, le=1)
    api_share: float = Field(0.0, ge=0, le=1)
    api_entries: list[str] = []
    adaptive: bool = True
    shots: int = Field(2048, ge=64, le=1 << 17)
    deadline_seconds: float = Field(10.0, gt=0, le=3600)
    memory_mb: int = Field(4096, ge=512)

    def resolve_names(self, get_platforms: Callable[[], Iterable[str]] = plugins.load_platforms) -> "Preset":
        """Return a copy with canonical names and expanded empty lists. `get_platforms` supplies the default."""
        platforms = plugins.load_platforms()
        generators, relations = plugins.load_generators(), plugins.load_relations()
        steps = {
            f"{name}/{step.name}": step
            for name, platform in platforms.items()
            for step in (platform.build, *platform.steps)
        }
        generator_names = _canonicalize_names("generator", self.generators, generators)
        weights = dict(zip(generator_names, self.generators.values(), strict=True))
        if weights and not any(weights.values()):
            raise BadInput(f"generators = {weights}: at least one weight must be positive.")
        relation_names = set(_canonicalize_names("relation", self.relations, relations))
        step_names = _canonicalize_names("step", self.steps, steps)
        options = zip(_canonicalize_names("step", self.options, steps), self.options.values(), strict=True)
        changes = {
            "generators": weights or {name: generator.weight for name, generator in generators.items()},
            "relations": sorted(relation_names or relations),
            "steps": step_names,
            "options": {name: _validate_options(steps[name], values) for name, values in options},
        }
        # Resolve platforms last, because `get_platforms` may install an SDK.
        platform_names = set(_canonicalize_names("platform", self.platforms, platforms)) or get_platforms()
        return self.model_copy(update={**changes, "platforms": sorted(platform_names)})


def list_builtin_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("qcross.campaigns"))).glob("*.toml"))}


def load_preset(
    name_or_file: str, get_platforms: Callable[[], Iterable[str]] = plugins.load_platforms
) -> Preset:
    path = list_builtin_presets().get(name_or_file.lower(), Path(name_or_file))
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise make_unknown_name_error("preset", name_or_file, list_builtin_presets())
    try:
        if path.stat().st_size > MAX_PRESET_BYTES:
            raise BadInput(f"The file has {path.stat().st_size} bytes, but a preset may have at most 1 MB.")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        normalized_table = {key.lower().replace("-", "_"): value for key, value in table.items()}
        if len(normalized_table) < len(table):
            raise BadInput(f"Two of the keys {list(table)} differ only in letter case or in - and _.")
        return Preset.model_validate(normalized_table).resolve_names(get_platforms)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text, as TOML must be.") from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply to be a preset.") from None
    except ValidationError as error:
        messages = (f"{path}: {_format_validation_error(error_details)}" for error_details in error.errors())
        raise BadInput("\n".join(messages)) from None
    except (tomllib.TOMLDecodeError, BadInput) as error:
        raise BadInput(f"{path}: {error}") from None


def _format_validation_error(error_details: Any) -> str:
    key = ".".join(map(str, error_details["loc"]))
    if error_details["type"] == "extra_forbidden":
        return str(make_unknown_name_error("key", key, Preset.model_fields))
    return f"{key} = {error_details['input']!r}: {error_details['msg']}."


def _validate_options(step: Step, fixed_options: dict[str, Any]) -> dict[str, Any]:
    """Return `fixed_options` as the step's declared choices. Other values are rejected, because scripts embed them."""
    options = {}
    option_names = _canonicalize_names(f"option of {step.name}", fixed_options, step.options)
    for option, value in zip(option_names, fixed_options.values(), strict=True):
        choices = step.options[option]
        if (isinstance(choices, range) and not isinstance(value, int)) or value not in choices:
            is_range = isinstance(choices, range)
            labels = [f"{choices[0]} to {choices[-1]}"] if is_range else dict.fromkeys(map(repr, choices))
            hint = f"Choose from: {', '.join(labels)}."
            raise BadInput(f"The option {option} of {step.name} cannot be {value!r}. {hint}")
        options[option] = choices[choices.index(value)]
    return options


def _canonicalize_names(kind: str, names: Collection[str], valid_names: Collection[str]) -> list[str]:
    """Return `names` as they appear in `valid_names`. Matching ignores case unless there is an exact match."""
    canonical_names = {name.lower(): name for name in valid_names} | {name: name for name in valid_names}
    matches = []
    for name in map(str.strip, names):
        if (match := canonical_names.get(name) or canonical_names.get(name.lower())) is None:
            raise make_unknown_name_error(kind, name, valid_names)
        matches.append(match)
    return matches
