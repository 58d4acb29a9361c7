"""The results of the lake's jobs, for the terminal."""

from typing import Any, cast

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sasi_jobs.cli.render.inputs import (
    has_rejects,
    model_name,
    render_inputs,
    render_judge,
    render_scored,
)
from sasi_jobs.cli.render.report import describe_change, render_top_products
from sasi_jobs.report.wording import one_line, plural
from sasi_jobs.results import (
    BackfillPreview,
    BackfillResult,
    Digest,
    MaintainResult,
    RepairResult,
    RunPreview,
    RunResult,
    UndoResult,
)

Document = dict[str, Any]


def render_run(console: Console, run: RunResult | RunPreview) -> None:
    render_inputs(console, run)
    if "doubts" in run:
        _render_run_preview(console, cast(RunPreview, run))
        return
    counts = run["counts"]
    if has_rejects(run):
        console.print("Rejected:  see `sasi export --table rejected`")
    if counts["removed"]:
        console.print(f"Removed:   {plural(counts['removed'], 'review')}")
    render_scored(console, run["scored"], run["model"])
    render_judge(console, run.get("judge"))
    if run["left_due"]:
        console.print(
            f"Product names changed for {plural(run['left_due'], 'review')}: "
            "the next run or backfill scores them again."
        )
    if run["top_products"]:
        console.print()
        render_top_products(console, run["top_products"])
    elif run["model"] and run["products"]["count"]:
        console.print(
            f"No product has {plural(run['min_reviews'], 'review')} and a flagged sentence, "
            "so none is ranked. See --min-reviews."
        )
    _render_digest(console, run["digest"])
    for name, path in (("Queue:", run.get("queue")), ("Report:", run.get("report"))):
        if path:
            console.print(f"{name:<11}{path}", soft_wrap=True)


def _render_digest(console: Console, digest: Digest) -> None:
    new, flagged = plural(digest["new_reviews"], "new review"), digest["flagged_reviews"]
    console.print(f"Tonight:   {new}, and {flagged:,} flagged to read", style="bold")
    for burst in digest["moved"]:
        line = describe_change(burst["product_title"] or burst["product_id"], burst)
        console.print(Text(f"Burst:     {line}"), style="yellow", soft_wrap=True)
    for quote in digest["quotes"]:
        name = quote["product_title"] or quote["product_id"]
        source = f" ({one_line(name, 40)})" if name else ""
        console.print(Text(f'  "{one_line(quote["text"], 160)}"{source}'), soft_wrap=True)


def _render_run_preview(console: Console, preview: RunPreview) -> None:
    if removed := preview["counts"]["removed"]:
        console.print(f"Removed:   {plural(removed, 'review')}")
    render_judge(console, preview.get("judge"), is_dry=True)
    for doubt in preview["doubts"]:
        console.print(doubt, style="yellow", soft_wrap=True)
    verdict = "would stop here" if preview["doubts"] else "would go through"
    console.print(f"The night {verdict}. Nothing was changed.")


def render_undo(console: Console, result: UndoResult) -> None:
    if result["tables"]:
        console.print(f"Put {', '.join(result['tables'])} back to before {result['undone']}.")
    else:
        console.print(
            f"{result['undone']} had changed no table. `sasi undo` again goes further back."
        )
    model = f", and scores with {model_name(result['model'])}" if result["model"] else ""
    console.print(f"The lake has {plural(result['reviews'], 'review')}{model}.")
    if result["tables"]:
        console.print(f"To take this back: sasi undo --run {result['run_id']}")


def render_repair(console: Console, result: RepairResult) -> None:
    for line in result["mended"]:
        console.print(line, soft_wrap=True)
    for line in result["problems"]:
        console.print(f"Not mended: {line}", style="bold red", soft_wrap=True)
    if not result["problems"]:
        console.print("The lake is sound.")


def render_maintain(console: Console, result: MaintainResult) -> None:
    before, after = result["bytes_before"] / 1e6, result["bytes_after"] / 1e6
    console.print(f"The tables took {before:,.1f} MB, and now take {after:,.1f} MB.")
    if result["purged"]:
        console.print("Old versions are gone. No earlier job can be undone.")


def render_backfill(console: Console, job: BackfillResult | BackfillPreview) -> None:
    if "sample" in job:
        _render_preview(console, cast(BackfillPreview, job))
    else:
        render_scored(console, job["scored"], job["model"])
    render_judge(console, job.get("judge"), is_dry="sample" in job)


def render_judged(console: Console, job: Document) -> None:
    render_judge(console, job["judge"])


def render_requests(console: Console, job: Document) -> None:
    console.print(
        f"Wrote {plural(job['requests'], 'request')} to {job['out']}: {job['passages']:,} of the "
        f"{job['judge']['pending']:,} passages that wait, for some {job['tokens']:,} tokens.",
        soft_wrap=True,
    )


def _render_preview(console: Console, preview: BackfillPreview) -> None:
    due = plural(preview["due"], "review")
    console.print(f"Due for {model_name(preview['model'])}: {due}. Nothing was changed.")
    if (sample := preview["sample"])["reviews"]:
        console.print(
            f"In a sample of {sample['reviews']:,}, flagged reviews go from "
            f"{sample['flagged_before']:,} to {sample['flagged_after']:,}: "
            f"{sample['newly_flagged']:,} newly flagged, {sample['no_longer_flagged']:,} no longer."
        )


def render_status(console: Console, status: Document) -> None:
    console.print(f"{status['lake']}: {plural(status['reviews'], 'review')}\n", soft_wrap=True)
    models = _table(
        "Models (* is current)", ["Model", "Method"], ["Threshold", "Reviews", "Flagged"]
    )
    for model in status["models"]:
        models.add_row(
            model["model_id"] + (" *" if model["is_current"] else ""),
            model["method"] + (", interpreted" if model["interpret"] else ""),
            f"{model['threshold']:.3g}",
            f"{model['reviews']:,}",
            _flags(model),
        )
    console.print(models)
    counts = ("read", "rejected", "scored")
    runs = _table(
        "Last runs", ["Id (UTC start)", "Job", "Outcome"], [*map(str.capitalize, counts), "Flagged"]
    )
    for run in status["runs"]:
        figures = ("-" if run[name] is None else f"{run[name]:,}" for name in counts)
        runs.add_row(run["run_id"], run["command"], run["outcome"], *figures, _flags(run))
    console.print(runs)
    if judge := status["judge"]:
        line = f"Judge: {judge['model']}, at {judge['url'] or 'no URL'}. "
        waits = f"{plural(judge['pending'], 'passage')} pending ({judge['tokens']:,} tokens)."
        console.print(line + waits, soft_wrap=True)
    for task in status["backfills"]:
        days = "".join(f" {end} {task[end]}" for end in ("from", "to") if task[end])
        console.print(
            f"The backfill with model {task['model_id']}{days} has "
            f"{plural(task['left'], 'review')} left. If it has stopped, run it again."
        )
    for warning in status["warnings"]:
        console.print(f"Warning: {warning}", style="yellow", soft_wrap=True)


def _table(title: str, words: list[str], figures: list[str]) -> Table:
    table = Table(*words, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


def _flags(row: Document) -> str:
    return f"{row['sarcastic_sentences']:,}" if row["sentences"] else "-"
