"""`python -m sasi_jobs` is `sasi`. This is also the file that spark-submit is given."""

from sasi_jobs.cli import main

if __name__ == "__main__":
    main(prog_name="sasi")
