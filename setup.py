"""Maps the folder `jobs/` to the package `sasi_jobs`; all else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[
        *find_packages(include=["sasi_core", "sasi_core.*"]),
        "sasi_jobs",
        *(f"sasi_jobs.{name}" for name in find_packages("jobs")),
    ],
    package_dir={"sasi_core": "sasi_core", "sasi_jobs": "jobs"},
    package_data={"": ["data/**/*", "shipped/**/*", "templates/*"]},
)
