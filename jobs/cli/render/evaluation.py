"""The results of `sasi evaluate` and `sasi label`, for a person."""

import shlex
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from sasi_core.evaluation.bootstrap import Estimate
from sasi_jobs.cli.render.inputs import render_judge
from sasi_jobs.results import LabelResult, ReviewResult

_METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "accuracy": "Accuracy",
    "false_positive_share": "False positives",
    "false_negative_share": "False negatives",
    "f1_at_true_count": "F1 at true count",
    "auc": "AUC",
    "text_auc": "Text AUC",
    "text_auc_low_rated": "Text AUC, 1-3 stars",
}
_TABLE_2 = ("precision", "recall", "accuracy", "f1", "auc")
_GROUPS = {"families": "product families", "reviews": "reviews", "texts": "distinct texts"}


def render_evaluation(console: Console, document: dict[str, Any]) -> None:
    _render_file(console, document)
    if audit := document["audit"]:
        scope = " that name their product in 1-3-star reviews" if audit["draw"] == "paper" else ""
        console.print(
            f"\nEstimated for all {audit['population']:,} audited {audit['unit']}{scope}:"
        )
        for name in ("precision", "recall"):
            console.print(f"  {_METRICS[name]:<10}{_figure(audit[name])}")
        if audit["sarcastic_share"]:
            _render_correction(console, audit, document["suggestion"])
    models = document["models"]
    if not models and not document["baselines"]:
        return
    if audit:
        weighted = audit["draw"] == "audit"
        console.print(
            f"\nOn the sample, {'weighted' if weighted else 'unweighted as in the paper'}:"
        )
    console.print(_by_metric(models + document["baselines"]))
    if len(models) > 1:
        console.print(f"Difference from {models[0]['name']}, on the same resamples:")
        gains = [{"name": model["name"], **model["difference"]} for model in models[1:]]
        console.print(_by_metric(gains, sign="+"))
    console.print(f"In brackets: 95% intervals from resampling {_groups(document)}.")
    console.print(f"False positives and negatives are shares of all {document['unit']}.")
    if models:
        console.print(f"At true count: flagging as many {document['unit']} as are sarcastic.")
    if models and "text_auc" in models[0]:
        console.print("Text AUC: of text_probability, which does not see the rating.")
    if document["plot"]:
        console.print(f"Plot: {document['plot']}", soft_wrap=True)


def _render_correction(console: Console, audit: dict[str, Any], best: Any) -> None:
    share = audit["sarcastic_share"]
    console.print(
        f"  {'Sarcastic':<10}{share['value']:.2%} of {audit['unit']} ({share['low']:.2%},"
        f"{share['high']:.2%}), where the model expects {audit['mean_probability']:.2%}"
    )
    if not best:
        console.print("Too few rows are labelled to suggest a threshold.")
        return
    wanted = f"a precision of {best['wanted_precision']:g}"
    opening = f"For {wanted}, use" if best["reached"] else f"No threshold shows {wanted}. Best is"
    console.print(
        f"{opening} --threshold {best['threshold']:g}: {_figure(best['precision'])},"
        f" with about {best['flagged']:,} flags."
    )


def render_cross_validation(console: Console, document: dict[str, Any]) -> None:
    _render_file(console, document)
    result = document["cross_validation"]
    console.print(
        f"{result['folds']}-fold cross-validation of paper over {_groups(document)};"
        f" repeats: {result['repeats']}."
    )
    table = _table("Features", [_METRICS[name] for name in _TABLE_2])
    for row in result["rows"]:
        table.add_row(row["name"], *(_figure(row[name]) for name in _TABLE_2))
    console.print(table)
    console.print("In brackets: 95% intervals from resampling the same groups.")
    if result["corpus"]:
        console.print(f"Enrichment added {result['enriched']:,.0f} sentences per fold.")
    else:
        console.print("Enrichment needs --corpus REVIEWS: the last three rows repeat the first.")


def _render_file(console: Console, document: dict[str, Any]) -> None:
    skipped = f"; {document['unlabelled']:,} unlabelled, skipped" if document["unlabelled"] else ""
    console.print(
        f"{document['labelled']:,} labelled {document['unit']},"
        f" {document['sarcastic']:,} sarcastic{skipped}."
    )
    if agreement := document["agreement"]:
        kappa = agreement["fleiss_kappa"]
        shown = "undefined" if kappa is None else f"{kappa:.3f}"
        console.print(f"Fleiss' kappa of {', '.join(agreement['annotators'])}: {shown}")


def _groups(document: dict[str, Any]) -> str:
    return f"{document['groups']['count']:,} {_GROUPS[document['groups']['unit']]}"


def _table(corner: str, headings: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(corner, no_wrap=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _by_metric(results: Sequence[dict[str, Any]], sign: str = "") -> Table:
    table = _table("", [result["name"] for result in results])
    if "threshold" in results[0]:
        cells = (f"{row['threshold']:.3g}" if "threshold" in row else "" for row in results)
        table.add_row("Threshold", *cells)
    for name, heading in _METRICS.items():
        if name in results[0]:
            cells = (_figure(row[name], sign) if name in row else "" for row in results)
            table.add_row(heading, *cells)
    return table


def _figure(found: Estimate, sign: str = "") -> str:
    if found["value"] is None:
        return "undefined"
    value = f"{found['value']:{sign}.3f}"
    if found["low"] is None:
        return value
    return f"{value} ({found['low']:{sign}.2f},{found['high']:{sign}.2f})"


def render_sheet(console: Console, document: LabelResult, lake: str | None) -> None:
    out, unit = shlex.quote(document["out"]), "reviews" if "reviews" in document else "sentences"
    rows = document.get("reviews") or document["sentences"]
    console.print(
        f"Wrote {rows:,} {unit} to {out}; {document['flagged']:,} are flagged.", soft_wrap=True
    )
    render_judge(console, judge := document.get("judge"))
    lines = (
        []
        if judge
        else [
            "Fill in `label`: 1 is not sarcastic, 3 a hint of sarcasm, 5 clearly sarcastic.",
            "Irony counts, and so does snark: a judgement that is meant, but put as mockery.",
        ]
    )
    if unit == "sentences":
        lines += ["The last column shows each sentence in its review."]
    if document["draw"] != "teach" and not judge:
        lines += ["Hide the columns from scoring_id on, which show the flags."]
    if document["draw"] == "teach":
        lines += [f"Then: sasi train REVIEWS --seed {out} --out MODEL"]
    elif lake and judge and not judge["pending"]:
        lines += ["The lake keeps this audit for its reports."]
    elif lake and unit == "reviews":
        lines += [f"Then: sasi review --lake {shlex.quote(lake)} {out}"]
    else:
        lines += [f"Then: sasi evaluate {out}"]
    console.print("\n".join(lines), soft_wrap=True)


def render_review(console: Console, result: ReviewResult) -> None:
    if audit := result["audit"]:
        share = "{value:.1%} ({low:.1%} to {high:.1%})".format(**audit["sarcastic_share"])
        console.print(f"By {audit['labelled']:,} labels, {share} of {audit['unit']} hold sarcasm.")
        console.print("The lake keeps this audit for its reports.")
    if counts := result["corrections"]:
        console.print("Confirmed {confirmed:,} and dismissed {dismissed:,}.".format(**counts))
        if lines := counts["lapsed_lines"]:
            listed = ", ".join([*map(str, lines[:10]), *["..."] * (len(lines) > 10)])
            console.print(f"Passed over, as edited or removed since: lines {listed}.")
