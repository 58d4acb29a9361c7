"""The result of `sasi score`, for the terminal."""

from rich.console import Console

from sasi_jobs.cli.render.inputs import has_rejects, render_inputs, render_judge, render_scored
from sasi_jobs.io import storage
from sasi_jobs.results import ScoreResult
from sasi_jobs.scoring.folder import REJECTED


def render_score(console: Console, result: ScoreResult, out: str) -> None:
    render_inputs(console, result)
    wordless = result["counts"]["kept"] - result["scored"]["reviews"]
    wordless -= result["scored"].get("other_language_reviews", 0)
    render_scored(console, result["scored"], result["model"], wordless)
    render_judge(console, result.get("judge"))
    console.print(f"Output:    {out}", soft_wrap=True)
    if has_rejects(result):
        console.print(f"Rejected:  {storage.join(out, REJECTED)}", soft_wrap=True)
