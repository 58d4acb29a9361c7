"""The fixed word lists that cleaning and splitting consult."""

from html.entities import name2codepoint

BLOCK_TAGS = frozenset("br p div li ul ol tr td th table hr blockquote h1 h2 h3 h4 h5 h6".split())
# Only real HTML tags are removed: "<sarcasm>" and "<grin>" are the writer's own words.
INLINE_TAGS = frozenset(
    "a b i u s em strong span font img input small big sub sup strike center code pre tt"
    " html body tbody script style".split()
)
ENTITIES = {**name2codepoint, "apos": ord("'")}

NEVER_FINAL = frozenset("mr mrs ms dr prof st mt vs approx cf vol fig".split())
SOMETIMES_FINAL = frozenset(
    "etc inc ltd co corp jr sr oz lb lbs ft min mins sec hr hrs yr yrs mo no pg pp ver esp"
    " incl dept jan feb aug sept oct nov dec".split()
)
DOMAINS = frozenset("com org edu gov exe jpg jpeg pdf avi mov".split())
