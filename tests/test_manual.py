"""Runs the commands of the tutorial and the README as they are written, and follows the links."""

import csv
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from judge_server import knowing, serving

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return [line for block in blocks for line in block.splitlines() if "scripts/" not in line]


@pytest.fixture
def follow(sasi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sasi_core").symlink_to(ROOT / "sasi_core")

    def run(line):
        program, *words = shlex.split(line, comments=True)
        if program != "sasi":
            return subprocess.run(line, shell=True, check=True)
        result = sasi(*words)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        return result.stdout

    return run


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_the_tutorial(follow):
    said = {}
    for line in commands("docs/tutorial.md"):
        if line.startswith("sasi review"):
            rows = list(csv.DictReader(Path("queue.csv").open(encoding="utf-8-sig", newline="")))
            write_csv("queue.csv", [row | {"label": "no"} for row in rows[-3:]])
        said[line.split()[1]] = follow(line)
    assert "of reviews</em> hold sarcasm" in Path("report.html").read_text("utf-8")
    assert "116 new reviews" in said["run"]
    assert "dismissed 3" in said["review"]
    assert "sasi backfill --lake lake --model my-model" in said["train"]


def test_the_readme(follow):
    follow("cp sasi_core/data/sample/products.csv .")
    lines = Path("sasi_core/data/sample/reviews.jsonl").read_text("utf-8").splitlines()
    write_csv("reviews.csv", [json.loads(line) for line in lines[:30]])
    with serving() as server:
        server.fault = knowing
        said = [follow(re.sub(r"http://\S+", server.url, line)) for line in commands("README.md")]
    assert said[0].startswith("Sarcastic")
    assert re.search(r"Judge: +[1-9]\d* passages asked", said[-1])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
