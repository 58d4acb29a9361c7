"""The six strategies of Ghosh, Musi, Upasani and Muresan (2020), in the order of their tables."""

ANTONYM = "lexical_antonym"
NEGATION = "simple_negation"
WEAKENED = "weakened_sentiment"
DECLARATIVE = "interrogative_to_declarative"
DESIDERATIVE = "desiderative"
PRAGMATIC = "phrasal_or_pragmatic"

STRATEGIES = (ANTONYM, NEGATION, WEAKENED, DECLARATIVE, DESIDERATIVE, PRAGMATIC)
