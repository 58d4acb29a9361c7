"""From raw review text to tagged tokens, in compiled code on Arrow buffers."""
