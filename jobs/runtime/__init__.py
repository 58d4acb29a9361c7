"""What a job runs on: Java, jars, the Spark session, caching and progress."""
