"""Labels: drawing sentences to label, reading them back, and evaluating against them."""
