"""What the sarcasm is about."""

from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.report.comparing import trend
from sasi_jobs.report.corpus import Corpus
from sasi_jobs.report.page import Page


def figures(corpus: Corpus) -> dict[str, Any]:
    recent = F.try_divide(F.count_if(corpus.is_recent), F.count("date"))
    part = corpus.distinct.select(recent).collect()[0][0] or 0
    topics = [
        topic
        | {"products": corpus.titled(topic["products"])}
        | {"trend": trend(topic["recent"], topic["dated"], part)}
        for topic in corpus.topics.overall
    ]
    return {"topics": topics, "recent_from": corpus.recent_from}


def view(page: Page) -> dict[str, Any]:
    """The flagged sentences of each period from the first that has any, in order."""
    periods: dict[str, int] = {}
    for row in page.document["by_month"]:
        if periods or row["sarcastic_sentences"]:
            period = row["month"].isoformat()[: page.corpus.period_length]
            periods[period] = periods.get(period, 0) + row["sarcastic_sentences"]
    return {"periods": periods}
