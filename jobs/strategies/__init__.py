"""The files and charts of `sasi strategies`. None of it needs Spark."""

# Tables and charts show the hearers and situations with the most pairs. --json has them all.
SHOWN = 10
