"""What Spark needs from the machine: Java, jars, memory and cores."""
