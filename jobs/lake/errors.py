"""The one way in which a lake's job stops that is nobody's fault."""


class LakeBusyError(RuntimeError):
    """Another job has the lake, or took it over. Nothing is harmed, and the job can be repeated."""
