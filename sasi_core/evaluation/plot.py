"""Precision against recall."""

import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from sasi_core.evaluation.comparison import Gold, Prediction
from sasi_core.evaluation.metrics import Ranking, flag_metrics


def precision_recall_plot(gold: Gold, predictions: Sequence[Prediction], format: str) -> bytes:
    """A curve per model with a dot at its threshold, and a diamond per baseline."""
    # Models are named by their folders, in which "$" must not start a formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(7, 5), layout="constrained")
        axes = figure.subplots()
        marks = []
        for number, prediction in enumerate(predictions):
            colour = f"C{number}"
            if prediction.probability is not None:
                ranking = Ranking(gold.truth, prediction.probability)
                precision, recall = ranking.precision_recall(gold.weights)
                axes.step(np.append(0, recall), np.append(precision[0], precision), color=colour)
            point = flag_metrics(gold.truth, prediction.flagged, gold.weights)
            shape = "D" if prediction.probability is None else "o"
            marks += axes.plot(point["recall"], point["precision"], shape, color=colour, zorder=3)
        chance = float(np.average(gold.truth, weights=gold.weights))
        marks.append(axes.axhline(chance, color="grey", linestyle=":"))
        names = [*(prediction.name for prediction in predictions), "chance"]
        figure.legend(marks, names, loc="outside lower center", ncols=3, frameon=False)
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xlabel="Recall", ylabel="Precision")
        axes.set_title("Precision against recall (dots mark each model's threshold)")
        axes.grid(alpha=0.3)
        image = io.BytesIO()
        figure.savefig(image, format=format, dpi=150)
    return image.getvalue()
