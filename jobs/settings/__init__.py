"""Every setting, in one flat namespace: flags over `SASI_*` variables over a TOML file."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from sasi_core.errors import InputError
from sasi_jobs.settings.inputs import InputSettings
from sasi_jobs.settings.judge import JudgeSettings
from sasi_jobs.settings.lake import LakeSettings
from sasi_jobs.settings.training import TrainingSettings


class Settings(BaseSettings, InputSettings, JudgeSettings, LakeSettings, TrainingSettings):
    """The settings of all jobs. Each job reads the ones that concern it."""

    model_config = SettingsConfigDict(
        env_prefix="SASI_", env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Flag a sentence from this probability up. Each model has its own default.",
    )
    screen: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Send the network only what `hybrid` puts above this probability.",
    )
    interpret: bool = Field(
        default=False, description="Add the literal reading to each flagged sentence."
    )
    base_model: str | None = Field(
        default=None, description="Folder that holds the base network of `deep` and the rewriter."
    )

    master: str | None = Field(
        default=None,
        description="Spark master or `sc://` URL. Unset: spark-submit's, `SPARK_REMOTE`, or local.",
    )
    driver_memory: str | None = Field(
        default=None,
        pattern=r"^[1-9][0-9]*[mMgG]$",
        description="Heap of Spark's driver, such as `8g`. Unset: sized to the machine.",
    )
    jar_folder: str | None = Field(
        default=None, description="Folder that holds the Delta and S3 jars, for offline machines."
    )
    maven_mirror: str | None = Field(
        default=None,
        pattern=r"^(https?|file)://",
        description="URL of the Maven repository to fetch jars from, in place of Maven Central.",
    )
    verbose: bool = Field(default=False, description="Show Spark's log and stack traces.")


def load_settings(config: str | None = None, **flags: Any) -> Settings:
    """Merge the three sources. A flag that is None was not given."""
    from_file = _read_file(config) if config else {}
    from_variables = _read_variables()
    from_flags = {name: value for name, value in flags.items() if value is not None}
    origins = (
        {name: f"{config}: {name}" for name in from_file}
        | {name: f"SASI_{name.upper()}" for name in from_variables}
        | {name: f"--{name.replace('_', '-')}" for name in from_flags}
    )
    try:
        return Settings(**(from_file | from_variables | from_flags))
    except ValidationError as error:
        problems = [_describe(problem, origins) for problem in error.errors()]
        raise InputError("; ".join(problems)) from error


def _read_file(config: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(Path(config).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{config}: cannot read the settings: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{config}: not valid TOML: {error}") from error
    for name, value in values.items():
        if name not in Settings.model_fields:
            raise InputError(f"{config}: unknown setting '{name}'.{_hint(name, value)}")
    return values


def _hint(name: str, value: object) -> str:
    if close := get_close_matches(name, Settings.model_fields, n=1):
        return f" Did you mean '{close[0]}'?"
    return " Settings go at the top level, not in sections." if isinstance(value, dict) else ""


def _read_variables() -> dict[str, Any]:
    try:
        return EnvSettingsSource(Settings)()
    except SettingsError as error:
        # The only variables that are parsed before validation.
        name, example = (
            ("KEEP", '["email"]') if '"keep"' in str(error) else ("COLUMNS", '{"text": "body"}')
        )
        raise InputError(f"SASI_{name}: expected JSON, such as {example}") from error


def _describe(problem: Any, origins: dict[str, str]) -> str:
    cause = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:  # A rule about several settings at once.
        return cause
    name = problem["loc"][0]
    return f"{origins.get(name, name)} is {problem['input']!r}: {cause[0].lower()}{cause[1:]}"
