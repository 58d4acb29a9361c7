"""A topic is a name and some terms. This reads the user's own, and finds them in text."""

import re
from dataclasses import dataclass

from pyspark.sql import Column
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_jobs.counts.topics.english import BEFORE_VERBS
from sasi_jobs.ingest.small_tables import read_table

MAX_OWN_TOPICS = 40
_ROLES = {"topic": ("topic", "name", "theme"), "words": ("words", "word", "keywords", "terms")}
_WORD = re.compile(r"[^\W_]+\*?")
_BEFORE_AN_ASIDE = (
    f" (?:{'|'.join(sorted(BEFORE_VERBS))}|next|\\d+[a-z][a-z]|(?:like|as|than) an?(?: \\w+){{0,6}}"
    "|(?:on|in|at|to|from|into|onto|under|around|near|by) (?:the|my|our|your|a)(?: \\w+)?)"
)
_OBJECT = "(?:it|them|me|us|a|an|your) "
_HISSES = ("ss", "x", "ch", "sh")


@dataclass(frozen=True)
class Topic:
    """A term is words in lower case. It finds its plural too, and `*` is any ending."""

    name: str
    terms: tuple[str, ...]
    # The judge's words for it, if it was made from those.
    complaints: tuple[str, ...] = ()

    def is_complaint(self, about: Column) -> Column:
        return about.isin(*self.complaints) if self.complaints else self.is_in(as_words(about))

    def is_in(self, words: Column) -> Column:
        """`words` are from `as_words`."""
        return words.rlike(self._pattern())

    def is_aside_in(self, words: Column) -> Column:
        """Whether it stands there as a verb, in a likeness, or only says where something is."""
        return words.rlike(f"{_BEFORE_AN_ASIDE}{self._pattern()}|{self._pattern()}{_OBJECT}")

    def _pattern(self) -> str:
        return f" (?:{'|'.join(map(_pattern, self.terms))}) "


def as_words(text: Column) -> Column:
    """Lower case, with a single space on each side of every word and no other marks."""
    spaced = F.concat(F.lit(" "), F.lower(text), F.lit(" "))
    return F.regexp_replace(spaced, r"[^\p{L}\p{N}]+", " ")


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def singular(term: str) -> str:
    if len(term) > 4 and term.endswith("ies"):
        return term[:-3] + "y"
    if term.endswith("es") and term[:-2].endswith(_HISSES):
        return term[:-2]
    is_plural = len(term) > 2 and term.endswith("s") and not term.endswith(("ss", "us", "is"))
    return term[:-1] if is_plural else term


def _pattern(term: str) -> str:
    """Terms hold only letters, digits, spaces and stars, so none needs escaping."""
    if term.endswith("*"):
        return term.replace("*", "[^ ]*")
    stem = singular(term)
    plural = stem[:-1] + "ies" if stem.endswith("y") else stem + "es" * stem.endswith(_HISSES)
    return "|".join(dict.fromkeys([term, stem, stem + "s", plural])).replace("*", "[^ ]*")


def topic_of(name: str, terms: list[str]) -> Topic:
    """With no terms, the name is its own."""
    cleaned = [" ".join(_WORD.findall(term.lower())) for term in terms or [name]]
    if not any(cleaned):
        raise InputError(f"The topic '{name}' has no word to look for.")
    return Topic(name, tuple(dict.fromkeys(filter(None, cleaned))))


def read_topics(path: str) -> dict[str, list[str]]:
    """A table of `topic` and `words`, parted by commas or semicolons. Rows of a topic add up."""
    topics: dict[str, list[str]] = {}
    for row in read_table(path, _ROLES, ["topic"]).to_pylist():
        if not row["topic"]:
            raise InputError(f"{path}, line {row['_line']}: the topic has no name.")
        words = re.split(r"[,;|\n]", row.get("words") or row["topic"])
        topics.setdefault(row["topic"], []).extend(words)
    if not topics:
        raise InputError(f"{path}: the file lists no topic.")
    return topics
