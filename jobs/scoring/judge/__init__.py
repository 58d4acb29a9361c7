"""The stages after the local model: the judge's verdicts, and then people's corrections."""
