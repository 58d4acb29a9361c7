"""The slow, obvious twins of the kernels that clean, split, tokenise and tag."""

import re

from sasi_core.text.lexicon import (
    BLOCK_TAGS,
    DOMAINS,
    ENTITIES,
    INLINE_TAGS,
    NEVER_FINAL,
    SOMETIMES_FINAL,
)

MARKUP = re.compile(
    "</?(?P<tag>(?ai:" + "|".join(BLOCK_TAGS | INLINE_TAGS) + "))(?:[ /][^<>]{0,500})?>"
    r"|&(?:amp;)?(?:#(?P<decimal>[0-9]{1,7})|#[xX](?P<hex>[0-9A-Fa-f]{1,6})|(?P<name>[A-Za-z]{2,8}));"
)
HARD_BREAK = "\n\n"
BLANK = re.compile("[\x00-\x20\x7f-\xa0\u2000-\u200b\u2028\u2029\u202f\ufeff\ufffd]+")
ENDING = re.compile("(?P<marks>[.!?…](?: ?[.!?…])*)(?P<csuperseded_hashes>[\"')\\]”’]*)")
WORDY = re.compile("[A-Za-z0-9\u00c0-\u1fff\u3000-\uefff]")


def _unmark(found):
    if found["tag"]:
        return HARD_BREAK if found["tag"].lower() in BLOCK_TAGS else ""
    if found["name"]:
        if found["name"] in ENTITIES:
            return chr(ENTITIES[found["name"]])
        return found[0].replace("&amp;", "&")
    code = int(found["decimal"]) if found["decimal"] else int(found["hex"], 16)
    return " " if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)


def clean(text):
    text = MARKUP.sub(_unmark, text or "")

    def gap(found):
        breaks = found[0].count("\n")
        wrapped = breaks == 1 and re.match("[a-z]", text[found.end() :])
        return "\n" if breaks and not wrapped else " "

    return BLANK.sub(gap, text).strip(" \n")


def _ends_sentence(before, marks, csuperseded_hashes, after):
    if not WORDY.search(before) or not WORDY.search(after):
        return False
    spaced = after.startswith(" ")
    after = after.lstrip(" ")
    upper, lower = re.match("[A-Z]", after), re.match("[a-z]", after)
    if "!" in marks or "?" in marks:
        if spaced:
            return not (csuperseded_hashes and lower)
        return bool(upper or (lower and marks.endswith("!") and not csuperseded_hashes))
    if marks != ".":
        return bool(re.match("[A-Z][a-z]", after))
    word = re.search("[A-Za-z0-9]*$", before)[0]
    dotted = len(word) == 1 and word.isalpha() and before[:-1].endswith(".")
    initial = len(word) == 1 and word.isupper() and word != "I"
    numbering = word == before and word.isdigit() and len(word) <= 2
    if word.lower() in NEVER_FINAL or numbering or (initial and not dotted):
        return False
    if not spaced:
        following = re.match("[A-Za-z0-9]*", after)[0]
        return bool(upper) and not dotted and following.lower() not in DOMAINS
    return bool(upper) if dotted or word.lower() in SOMETIMES_FINAL else True


def split(text):
    sentences = []
    for line in filter(None, clean(text).split("\n")):
        start = 0
        for found in ENDING.finditer(line):
            before, after = line[start : found.start()].lstrip(" "), line[found.end() :]
            if _ends_sentence(before, found["marks"], found["csuperseded_hashes"], after):
                sentences.append(line[start : found.end()].strip(" "))
                start = found.end()
        sentences.append(line[start:].strip(" "))
    return sentences


LETTER = WORDY.pattern
TOKEN = re.compile(
    f"(?P<word>{LETTER}(?:{LETTER}|['’](?=[A-Za-z])|(?<=[0-9])[.,](?=[0-9]))*)"
    "|[.]{2,}|[-.,;:!?\"'()$%&*/…“”‘’–—]"
)
PLAIN = str.maketrans("“”‘’–—ABCDEFGHIJKLMNOPQRSTUVWXYZ", "\"\"''--abcdefghijklmnopqrstuvwxyz")


def _plain(token):
    return "..." if token == "…" or token.startswith("..") else token.translate(PLAIN)


def tokens(sentence, names=()):
    """Tokens with `names`, (phrase, tag, needs a capital) in order of priority, replaced."""
    written = [found[0] for found in TOKEN.finditer(sentence)]
    plain, result, at = [_plain(token) for token in written], [], 0
    while at < len(plain):
        for phrase, tag, needs_capital in names:
            wanted = tokens(phrase)
            capital = re.match("[A-Z]", written[at])
            if wanted and plain[at : at + len(wanted)] == wanted and (capital or not needs_capital):
                result += [] if result[-1:] == [tag] else [tag]
                at += len(wanted)
                break
        else:
            result.append(plain[at])
            at += 1
    return result


def punctuation(sentence):
    words = [found[0] for found in TOKEN.finditer(sentence) if found["word"]]
    marks = tokens(sentence)
    capitalised = sum(bool(re.match("[A-Z]", word)) for word in words)
    return [len(words), marks.count("!"), marks.count("?"), marks.count('"'), capitalised]
