"""Draws the held-out accuracy that build.py noted as the networks trained: curves.py OUT.png"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

figure = Figure(figsize=(6.5, 3.2), layout="constrained")
axes = figure.subplots()
for name, curve in json.loads(Path(__file__).with_suffix(".json").read_text()).items():
    millions, precisions = [int(pieces) / 1e6 for pieces in curve], list(curve.values())
    axes.plot(millions, precisions, marker="o", markersize=4, label=name)
axes.set(
    xlabel="Word pieces read, in millions", ylabel="Held-out average precision", xlim=(0, None)
)
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False, loc="lower right")
figure.savefig(sys.argv[1], dpi=110)
