"""The Spark jobs and the command line."""
