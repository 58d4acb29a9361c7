"""Literal rewrites. Rules propose edits that keep the grammar; fitted weights choose among them."""
