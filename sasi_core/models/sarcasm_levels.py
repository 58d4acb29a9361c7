"""What the paper's labels, 1 to 5, mean to the models that predict a probability."""

import numpy as np

# Indexed by label. Three and up is sarcastic, as in the paper; the middle labels are soft.
TARGETS = np.array([np.nan, 0.0, 0.2, 0.7, 0.9, 1.0])
