"""SASI as the paper states it, in plain Python: the slow twin of the compiled scorer."""

from collections import Counter
from itertools import product

import reference_text

UNIT = 1200


def _readings(token, classes):
    kinds = classes.describe(token).split("+")
    return [token] * ("HFW" in kinds) + ["CW"] * ("CW" in kinds)


def candidates(tokens, classes):
    found = set()
    for start in range(len(tokens)):
        for end in range(start + 1, len(tokens) + 1):
            for parts in product(*(_readings(token, classes) for token in tokens[start:end])):
                slots = parts.count("CW")
                if "CW" not in (parts[0], parts[-1]) and 1 <= slots <= 6:
                    if 2 <= len(parts) - slots <= 6:
                        found.add(" ".join(parts))
    return found


def match(pattern, tokens, classes, alpha=0.1, gamma=0.1):
    return _match(pattern.split(), [_readings(token, classes) for token in tokens], alpha, gamma)


def _match(parts, readings, alpha, gamma):
    size = len(parts)
    for start in range(len(readings) - size + 1):
        if all(part in readings[start + place] for place, part in enumerate(parts)):
            return 1
    # The longest in-order match of the first i parts: any, and one that holds an HFW.
    longest, with_hfw = [0] * (size + 1), [-size - 1] * (size + 1)
    for reading in readings:
        old, old_with_hfw = longest[:], with_hfw[:]
        for i, part in enumerate(parts):
            longest[i + 1] = max(longest[i + 1], longest[i], old[i] + (part in reading))
            with_hfw[i + 1] = max(with_hfw[i + 1], with_hfw[i])
            if part in reading:
                with_hfw[i + 1] = max(
                    with_hfw[i + 1], (old_with_hfw if part == "CW" else old)[i] + 1
                )
    found = with_hfw[size]
    return alpha if found == size else gamma * found / size if found > 1 else 0


class Scorer:
    """Scores a cleaned sentence with what a `paper` model learnt."""

    def __init__(self, model):
        self.model, self.settings = model, model.contents.settings
        self.patterns = [pattern.split() for pattern in model.contents.fitted["patterns"]]
        self.vectors = model.contents.arrays["vectors"].astype(int)
        self.labels = model.contents.arrays["labels"].tolist()
        self.counts = Counter(self.labels)

    def vector(self, text):
        readings = [_readings(token, self.model.classes) for token in reference_text.tokens(text)]
        alpha, gamma = self.settings["alpha"], self.settings["gamma"]
        maxima = self.model.contents.fitted["punctuation_maxima"]
        counts = zip(reference_text.punctuation(text), maxima, strict=True)
        values = [_match(parts, readings, alpha, gamma) for parts in self.patterns]
        return [round(UNIT * value) for value in values + [min(n / most, 1) for n, most in counts]]

    def score(self, text):
        vector, size = self.vector(text), len(self.patterns)
        distances = ((self.vectors - vector) ** 2).sum(axis=1)
        matching = (self.vectors[:, :size] * vector[:size]).any(axis=1).nonzero()[0]
        nearest = sorted(matching, key=lambda row: (distances[row], row))
        labels = [self.labels[row] for row in nearest[: self.settings["neighbours"]]]
        power = -1 if self.settings["vote_weights"] == "inverse" else 1
        weights = [self.counts[label] ** power for label in labels]
        votes = sum(weight * label for weight, label in zip(weights, labels, strict=True))
        return votes / sum(weights) if labels else 1
