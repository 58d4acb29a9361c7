"""The nightly run as an Airflow 3 DAG. Copy it to your DAG folder and change the paths."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

HOME = "/opt/sasi"
# The day that has just ended. Today's folder is still being written.
REVIEWS = "s3a://shop/reviews/{{ data_interval_start | ds }}"
LAKE = "s3a://shop/lake"
SUBMIT = (
    f"{HOME}/scripts/spark-submit --master yarn --environment {HOME}/environment.tar.gz "
    f"--properties-file {HOME}/conf/spark-defaults.conf --"
)

with DAG(
    dag_id="sasi_nightly",
    # A bare cron string has no interval in Airflow 3, so each night would read its own day.
    schedule=CronDataIntervalTimetable("15 2 * * *", timezone="UTC"),
    # Your first day of reviews. Each night since is run in turn, and so is any that is missed.
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=True,
    max_active_runs=1,
):
    run = BashOperator(
        task_id="run",
        bash_command=f"{SUBMIT} run {REVIEWS} --lake {LAKE} --config {HOME}/conf/cluster.toml",
        env={"SASI_ALLOW_EMPTY": "true"},
        append_env=True,
        # A run is safe to kill and to repeat.
        retries=2,
        retry_delay=timedelta(minutes=15),
        execution_timeout=timedelta(hours=4),
    )
    check = BashOperator(task_id="check", bash_command=f"{SUBMIT} status --lake {LAKE} --check")
    run.set_downstream(check)
