"""Finds a Java that Spark can run on. `python -m` this module to print its home."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sasi_jobs.errors import SetupError
from sasi_jobs.runtime.versions import JAVA, series

_OPTIONS = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS")


@dataclass(frozen=True)
class Java:
    home: Path
    version: int


def find_java() -> Java:
    """The first suitable one: this environment's own, JAVA_HOME, the PATH, the system's."""
    unsuitable = []
    for home in _homes():
        if not (home / "bin" / "java").is_file():
            continue
        version = _version(home)
        if version in JAVA:
            return Java(home, version)
        unsuitable.append(f"{home} is Java {version}" if version else f"{home} does not run")
    found = unsuitable[0] if unsuitable else "none was found"
    raise SetupError(
        f"Spark {series()} needs Java {JAVA[0]} to {JAVA[-1]}, and {found}. "
        f"Install it with `{_install_command()}`, or point JAVA_HOME at it."
    )


def has_option(pattern: str) -> bool:
    """Whether the environment gives such an option to the JVM that Spark starts."""
    return any(re.search(pattern, os.environ.get(name, "")) for name in _OPTIONS)


def _homes() -> Iterator[Path]:
    yield Path(sys.prefix, "lib", "jvm")  # Where conda and scripts/setup put it.
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home)
    if (program := shutil.which("java")) and (home := _home_of(program)):
        yield Path(home)
    yield from sorted(Path("/usr/lib/jvm").glob("*"))
    yield from sorted(Path("/opt/homebrew/opt").glob("openjdk*"))


def _version(home: Path) -> int:
    """The major version, from the `release` file if there is one, which saves starting a JVM."""
    release = home / "release"
    if release.is_file():
        text = release.read_text(errors="replace").partition('JAVA_VERSION="')[2]
    else:
        text = _ask(home / "bin" / "java", "java.version")
    found = re.match(r"(?:1\.)?(\d+)", text)
    return int(found[1]) if found else 0


def _home_of(program: str) -> str:
    home = Path(program).resolve().parent.parent
    # Without a `release` file the program is a launcher, as on macOS or with a version manager.
    return str(home) if (home / "release").is_file() else _ask(Path(program), "java.home")


def _ask(program: Path, name: str) -> str:
    command = [str(program), "-XshowSettings:properties", "-version"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    found = re.search(rf"{re.escape(name)} = (.+)", answer.stderr)
    return found[1].strip() if found else ""


def _install_command() -> str:
    wanted = min(JAVA[-1], 21)
    commands = {
        "apt-get": "sudo apt-get install default-jre-headless",
        "dnf": f"sudo dnf install java-{wanted}-openjdk-headless",
        "brew": f"brew install openjdk@{wanted}",
    }
    available = (command for tool, command in commands.items() if shutil.which(tool))
    return next(available, f"conda install -c conda-forge openjdk={wanted}")


if __name__ == "__main__":
    try:
        print(find_java().home)
    except SetupError as error:
        sys.exit(str(error))
