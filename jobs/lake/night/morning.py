"""What a night leaves for people to read: the queue and the report."""

from os import PathLike

from sasi_core.errors import InputError
from sasi_jobs.counts.days import DayRange
from sasi_jobs.lake import export
from sasi_jobs.lake.flagged import Filters
from sasi_jobs.lake.reading import report_on
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.report.questions import Questions
from sasi_jobs.results import RunResult
from sasi_jobs.runtime import progress

Location = str | PathLike[str]


def check_names(queue: Location | None, report: Location | None) -> None:
    if queue and not str(queue).lower().endswith(".csv"):
        raise InputError(f"--queue: {queue} does not end in .csv.")
    if report and not str(report).lower().endswith((".html", ".htm")):
        raise InputError(f"--report: {report} does not end in .html.")


def write(lake: Lake, night: RunResult, queue: Location | None, report: Location | None) -> None:
    if queue:
        with progress.stage("Writing the queue", lake.spark):
            export.export(lake, "queue", str(queue), DayRange(), Filters(night["run_id"]))
        night["queue"] = str(queue)
    if report and lake.product_counts.read().isEmpty():
        progress.note("There is no scored review yet, so there is no report.")
    elif report:
        report_on(lake.spark, lake.uri, str(report), questions=Questions(night["min_reviews"]))
        night["report"] = str(report)
