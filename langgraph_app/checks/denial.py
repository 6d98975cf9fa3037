"""Tells a claim that is made from one that is denied, warned of or asked about. English only."""

import re

_NEGATION = re.compile(
    r"\b(no|not|never|none|nothing|nobody|neither|nor|cannot|\w+n't|rarely|seldom|unlikely|hardly"
    r"|(?<!a )few|far from|rather than|instead of|impossible|fails? to)\b"
)
_WARNING = re.compile(
    r"\b(myths?|false(ly)?|wrongly|mistaken\w*|misleading|misconception|unproven|beware|wary"
    r"|cautious|s[kc]eptical|suspicious|distrust|watch out for|scam(mer)?s?|fraudsters|illegal to"
    r"|whether|contrary to|despite (the )?claims?|(looking|search\w*|hop\w+) (for|to)"
    r"|(warned|fined|charged|sued|banned)\b.*\b(for|over|against)"
    r"|if (some\w+|any\w+|an? \w+|you (think|believe|hear|see|are (told|offered|promised)))"
    r"|(avoid|ignore|report)\b.*\b(promis|claim|advertis|offer)\w+)\b"
)
_NOT_A_DENIAL = re.compile(
    r"\b((not|\w+n't) (only|just|merely|too late|tell you|find an? (\w+er|more))"
    r"|(not|never|\w+n't) (miss|wait|forget|deny|believe how)|^if you (do not|don't|can't)"
    r"|no (doubt|question|wonder|secret|surprise|other|matter|better|easier|fees?)"
    r"|nothing (else|beats|but)|not? (an? )?(myth|scam)|(with|at|for) no \w+|why not|whether you"
    r"|never been|few (people )?(know|realize)|who (\w+ )?(not|never|cannot|\w+n't))\b"
)
_CLAUSE_BREAK = re.compile(
    r"[;:—–|]|\s-\s|,(?!\s*(or|nor)\b)|\b(but|yet|because|so|while|although|though|and)\b"
)
_ASIDE = re.compile(r",[^,;:]*,\s*(?=((can|will|could|is|are) )?$)")
_LISTED_VERBS = re.compile(r"(?<=\w),(?=( \w+,)*( \w+)? (or|nor) $)")
_DISMISSED = re.compile(
    r"^[^,;:]{0,60}?\b((is|are|was|were|been) (an? |often |usually |always |classic |common )*"
    r"(myths?|false|untrue|unproven|unfounded|misleading|debunked|disproved|illegal|fraud\w*"
    r"|scams?|red flags?|warning signs?|(signs?|hallmarks?) of (a )?(fraud|scam))"
    r"|(do|does)( not|n't) exist)\b"
)
_OPEN_QUESTION = re.compile(r"^(does|do|can|could|is|are|will)\b(?! you\b).*\?\W*$")


def denies(text: str, start: int, end: int, pattern: str) -> bool:
    """Whether `text` does anything but assert the words that `pattern` found in it."""
    before, found, after = text[:start][-300:].lower(), text[start:end].lower(), text[end:].lower()
    before = _NOT_A_DENIAL.sub(" ", _LISTED_VERBS.sub("", _ASIDE.sub(" ", before)))
    before = re.sub(r"\byet to\b", "not", before)
    clause = before[max((gap.end() for gap in _CLAUSE_BREAK.finditer(before)), default=0) :]
    # A negation that the pattern itself spells out, as in "no risk", is part of the claim.
    within = any(match[0] not in pattern.lower() for match in _NEGATION.finditer(found))
    return bool(
        within
        or _NEGATION.search(clause)
        or _WARNING.search(clause)
        or re.match(r"\W*(myth|false)( #?\d+)?:", before)
        or _DISMISSED.search(after)
        or _OPEN_QUESTION.search(text.lower())
    )
