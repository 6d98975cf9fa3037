"""The standalone HTML export: one file that loads nothing and runs nothing."""

import json
from collections import defaultdict
from dataclasses import replace
from html import escape
from importlib.resources import files

from langgraph_app.article.document import Block, Place
from langgraph_app.article.findings import Claim
from langgraph_app.checks.seo import json_ld
from langgraph_app.delivery.exports.edition import Edition, opening_of
from langgraph_app.delivery.exports.markup import Markup, inline

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_page(edition: Edition, *, quotes: bool = False) -> bytes:
    """With `quotes`, the page holds words of the sources, which may be private."""
    article = edition.article
    markup = Markup(article, scrolling_tables=True)
    if quotes:
        markup = replace(markup, beside=_Evidence(edition).beside)
    title = f"<h1>{inline(article.document.title)}</h1>\n" if article.document.title else ""
    direction = "rtl" if edition.right_to_left else "ltr"
    return f"""<!doctype html>
<html lang="{escape(article.language)}" dir="{direction}">
<head>
{_head(edition)}
</head>
<body{' class="with-evidence"' if quotes else ""}>
<main><article>
{title}{markup.body()}
</article></main>
</body>
</html>
""".encode()


def _head(edition: Edition) -> str:
    seo = edition.record.seo
    title = seo.title if seo else edition.title
    named = {
        "viewport": "width=device-width, initial-scale=1",
        "description": edition.description,
        "keywords": ", ".join(edition.keywords),
        "copydesk:text-sha256": edition.record.text_sha256,
    }
    shared = {"og:type": "article", "og:title": title, "og:description": edition.description}
    style = files(__package__).joinpath("webpage.css").read_text("utf-8")
    return "\n".join(
        [
            '<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title>",
            *(f'<meta name="{k}" content="{escape(v)}">' for k, v in named.items() if v),
            *(f'<meta property="{k}" content="{escape(v)}">' for k, v in shared.items() if v),
            *_structured_data(edition),
            f"<style>\n{style}</style>",
        ]
    )


def _structured_data(edition: Edition) -> list[str]:
    if edition.record.seo is None:
        return []
    data = json_ld(edition.record.seo, edition.article, edition.record.published_at)
    # Inside a script element only the spelling of "<" keeps text from becoming markup.
    text = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    return [f'<script type="application/ld+json">{text}</script>']


class _Evidence:
    """The supporting quotes of each block's claims."""

    def __init__(self, edition: Edition) -> None:
        self._numbers = {p: r.number for r in edition.article.listed for p in r.passages}
        self._claims: dict[tuple[int, int | None], list[Claim]] = defaultdict(list)
        for claim in edition.record.claims:
            if claim.place and claim.part == "body" and (claim.quote or claim.vouched_by):
                self._claims[claim.place.section, claim.place.block].append(claim)

    def beside(self, place: Place, block: Block) -> str:
        notes = "".join(map(self._note, self._claims[place.section, place.block]))
        return f'<div class="evidence" role="note">{notes}</div>' if notes else ""

    def _note(self, claim: Claim) -> str:
        quote = f'<q dir="auto">{escape(claim.quote)}</q>' if claim.quote else ""
        return (
            f'<p><span class="claim">{escape(opening_of(claim.text))}</span>{quote}'
            f' <span class="standing" lang="en" dir="ltr">{self._standing(claim)}</span></p>'
        )

    def _standing(self, claim: Claim) -> str:
        if claim.vouched_by:
            return f"Vouched for by {escape(claim.vouched_by)}"
        number = self._numbers.get(claim.passage or 0)
        cited = f'<a href="#ref.{number}">[{number}]</a>' if number else "a source"
        origin = "the brief" if claim.passage is None else cited
        judged = ", in a model’s reading" if claim.settled_by == "model" else ""
        return f"{(claim.standing or claim.verdict).capitalize()}{judged} · {origin}"
