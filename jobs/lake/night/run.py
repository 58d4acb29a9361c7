"""The nightly run: store what came, score what is due, count again."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from functools import partial
from os import PathLike

from pyspark.sql import DataFrame, SparkSession

from sasi_core.errors import InputError
from sasi_core.models.base.model import Model
from sasi_jobs.counts.ranking import MIN_REVIEWS
from sasi_jobs.ingest.inputs import Inputs
from sasi_jobs.lake import erase, export, models
from sasi_jobs.lake.job import Job
from sasi_jobs.lake.keys import read_keys
from sasi_jobs.lake.night import morning, repeating
from sasi_jobs.lake.night.bursts import MIN_FLAGGED, find_bursts
from sasi_jobs.lake.night.compare import Rules
from sasi_jobs.lake.night.count import count
from sasi_jobs.lake.night.judge import open_judge, remember_url
from sasi_jobs.lake.night.plan import Plan, planned
from sasi_jobs.lake.night.previewing import previewed
from sasi_jobs.lake.night.read import read_night
from sasi_jobs.lake.night.score import score
from sasi_jobs.lake.night.store import store
from sasi_jobs.lake.night.summarise import summarise
from sasi_jobs.lake.night.warming import warming
from sasi_jobs.lake.tables import catalog
from sasi_jobs.lake.tables.history import History
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import STORE_COUNTS
from sasi_jobs.lake.training import trained_like
from sasi_jobs.lake.turns import recorded, turn
from sasi_jobs.results import RunPreview, RunResult
from sasi_jobs.runtime import progress
from sasi_jobs.settings import Settings

Location = str | PathLike[str]


def run(
    spark: SparkSession,
    reviews: DataFrame | Location | Sequence[Location] | None,
    lake: Location,
    *,
    products: DataFrame | Location | None = None,
    model: models.ModelChoice = None,
    out: Location | None = None,
    delete: DataFrame | Location | None = None,
    full_snapshot: bool = False,
    force: bool = False,
    take_older: bool = False,
    train: bool = False,
    seed: Location | None = None,
    dry_run: bool = False,
    settings: Settings | None = None,
    min_reviews: int = MIN_REVIEWS,
    queue: Location | None = None,
    report: Location | None = None,
) -> RunResult | RunPreview:
    """`sasi run` on a session that has Delta Lake. Returns what `--json` prints."""
    sources, settings = _as_sources(reviews), settings or Settings()
    listed = str(products) if isinstance(products, PathLike) else products
    check_options(sources is not None, full_snapshot=full_snapshot, train=train, seed=seed)
    morning.check_names(queue, report)
    opened = Lake(spark, str(lake), settings, create=sources is not None or listed is not None)
    given = {"products": listed, "model": model, "out": out, "delete": delete, "seed": seed}
    rules = Rules(full_snapshot, take_older, force)
    names = ["DataFrame"] if isinstance(sources, DataFrame) else sources or []
    described = {name: _describe(each) for name, each in given.items()}
    new_job = partial(Job, opened, "run", names, **described, **rules._asdict(), train=train)
    job = new_job()

    with nullcontext() if dry_run else recorded(job), ExitStack() as kept, ExitStack() as exporting:
        # Whatever may be refused, and the slow reading, come before the lock.
        chosen = models.resolve_for_run(opened, model) if models.is_chosen(opened, model) else None
        job.judge = open_judge(opened, chosen.judge if chosen else opened.manifest.judge)
        if settings.catalog_schema:
            catalog.require_free(spark, settings.catalog_schema, opened.public)
        taken = None
        if not (dry_run or train or out or job.judge or delete is not None):
            # A model that is named is due for all the input, unless the lake knows no other.
            is_other = chosen and opened.manifest.scorings.keys() - {chosen.scoring_id}
            named = chosen.scoring_id if chosen and is_other else None
            taken = repeating.fingerprint(opened, sources, listed, named, rules, min_reviews)
        if not (summary := repeating.repeated(new_job(), taken)):
            keys = None if delete is None else read_keys(spark, delete, settings.columns)
            staging = None
            if out and not dry_run:
                staging = exporting.enter_context(export.new_folder(opened, str(out), "sentences"))
            with warming(opened, chosen) as require_workers:
                may_be_empty = settings.allow_empty and not full_snapshot
                inputs = kept.enter_context(read_night(opened, sources, listed, may_be_empty))
            if dry_run:
                job.begin(History(opened))
                return previewed(job, kept.enter_context(planned(job, inputs, keys, rules)), chosen)

            with turn(job), planned(job, inputs, keys, rules) as plan:
                if chosen and model is None:  # Options go with whichever model is current by now.
                    chosen = models.resolve(opened, None)
                _check(job, plan, chosen, require_workers)
                with progress.stage("Storing what is new", spark):
                    store(job, plan)
                chosen = trained_like(opened, chosen, _describe(seed)) if train else chosen
                left_due = score(job, plan, chosen)
                erase.delete_the_bytes(job)
                count(job)
                if staging:
                    export.write_scored_by(opened, [*job.history.unfinished, job.id], staging)
                    exporting.close()
                summary = _finished(job, inputs, left_due, min_reviews)
                if taken and not (left_due or plan.totals["older"] or plan.totals["erased"]):
                    repeating.remember(job, taken, summary)
    if settings.catalog_schema:
        catalog.register(spark, settings.catalog_schema, opened.public)
    morning.write(opened, summary, queue, report)
    return summary


def _check(job: Job, plan: Plan, chosen: Model | None, require_workers: Callable[[], None]) -> None:
    """The last that can stop a night before it writes."""
    if plan.doubts:
        raise InputError("\n".join([*plan.doubts, "Nothing was changed."]))
    manifest = job.lake.manifest
    job.judge = open_judge(job.lake, chosen.judge if chosen else manifest.judge)
    if will_score := plan.totals["written"] or (chosen and chosen.scoring_id != manifest.current):
        require_workers()
    if job.judge and (will_score or job.judge.has_new_url):
        job.judge.prepare()
    remember_url(job)


def _finished(job: Job, inputs: Inputs | None, left_due: int, min_reviews: int) -> RunResult:
    totals = summarise(job, min_reviews)
    has_history = job.lake.scores.version() > 0
    may_burst = has_history and job.counts["sarcastic_sentences"] >= MIN_FLAGGED
    bursts = find_bursts(job) if may_burst else []
    return {
        "bursts": bursts,
        "digest": {
            "new_reviews": job.counts["new"],
            "flagged_reviews": totals.pop("flagged_reviews"),
            "moved": bursts,
            "quotes": totals.pop("quotes"),
        },
        **job.finish(),
        "layouts": inputs.layouts if inputs else [],
        "counts": {name: job.counts[name] for name in STORE_COUNTS},
        "top_products": totals.pop("top_products"),
        "products": totals | {"rejected": inputs.product_totals.rejected if inputs else 0},
        "left_due": left_due,
        "min_reviews": min_reviews,
    }


def check_options(
    has_reviews: bool, *, full_snapshot: bool, train: bool, seed: Location | None
) -> None:
    if full_snapshot and not has_reviews:
        raise InputError("--full-snapshot needs the reviews that make up the snapshot.")
    if seed and not train:
        raise InputError("--seed applies only to --train.")


def _as_sources(
    reviews: DataFrame | Location | Sequence[Location] | None,
) -> DataFrame | list[str] | None:
    if reviews is None or isinstance(reviews, DataFrame):
        return reviews
    paths = [reviews] if isinstance(reviews, str | PathLike) else reviews
    return [str(path) for path in paths] or None


def _describe(argument: DataFrame | Model | Location | None) -> str | None:
    if isinstance(argument, DataFrame):
        return "DataFrame"
    if isinstance(argument, Model):
        return argument.model_id
    return None if argument is None else str(argument)
