"""Published articles for the delivery tests. Every fact in them is invented."""

import base64
from datetime import UTC, datetime
from functools import cache

from langgraph_app.article.document import Block, Document, Image, Place, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.findings import Claim
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article, Reference, Seo
from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.core.trail import Usage
from langgraph_app.core.types import sha256

DISCLOSURE = "Tidewater Grid paid for this article, and its figures are invented."
QUOTE = "Storage in the three districts rose by 24% over the year to December 2025."
CODE = (
    'def reserve(load):\n    """Keep <20% & spare."""\n\n    return load * 0.2 if load else "\\n"'
)
SCRIPTS = {
    "ru": "Выработка солнечной энергии выросла на 24% за 2025 год.",
    "el": "Η παραγωγή ηλιακής ενέργειας αυξήθηκε κατά 24% το 2025.",
    "ja": "太陽光発電は2025年に24%増加し、「過去最高」を記録しました。",
    "zh": "太阳能发电量在2025年增长了24%，创下历史新高。",
    "ko": "태양광 발전량은 2025년에 24% 증가했습니다.",
    "ar": "ارتفع إنتاج الطاقة الشمسية خلال العام الماضي إلى مستوى قياسي",
    "hi": "हिन्दी में विद्युत क्षमता की वृद्धि 24% दर्ज हुई।",
    "vi": "Sản lượng điện mặt trời đã tăng 24% trong năm 2025.",
}
SEO = Seo(
    made_from="",
    title="Batteries on the harbour grid",
    description="How three districts stored more power, and what it cost.",
    slug="harbour-batteries",
    keywords=("storage", "harbour grid"),
)
REFERENCES = (
    Reference(
        number=1,
        passages=(1, 3),
        locator="page 4",
        source=Source(id="a", title="Storage review", name="review.pdf", published="2026"),
    ),
    Reference(
        number=2,
        passages=(2,),
        source=Source(
            id="b",
            title="District figures",
            name="example.org",
            url="https://example.org/figures?year=2025&unit=mwh",
            authors=("Tidewater Grid",),
        ),
    ),
)


def said(text, *passages):
    return Sentence(text=text, passages=passages)


def block(kind, *sentences, **fields):
    return Block(kind=kind, sentences=sentences, **fields)


@cache
def figure(north=42):
    from langgraph_app.delivery.exports.chart import draw_bar_chart

    values = [north, 31, 12]
    png = draw_bar_chart(
        "Storage by district", ["North", "Quay", "Marsh"], values, [f"{v} MWh" for v in values]
    )
    alt = 'Bars for "North", Quay & Marsh'
    image = Image(filename="figure-1.png", alt=alt, png_base64=base64.b64encode(png).decode())
    return block("figure", said("The north holds the most storage.", 2), image=image)


def published(*sections, title="", seo=None, claims=(), run_id="run-1", **article_fields):
    document = Document(title=title, sections=sections)
    article = Article(made_from="", document=document, **article_fields)
    text = render(article, seo)
    record = AssuranceRecord(
        run_id=run_id, published_at=datetime(2026, 3, 4, 9, 30, tzinfo=UTC), topic="Harbour power",
        text_sha256=sha256(text), words=document.words, claims=claims, article=article, seo=seo,
        checks_run=(), checks_not_run=(), repairs=(), route=(), stages=(), models=(), prompts={},
        cost=Usage(), seconds=1,
    )  # fmt: skip
    return Publication(text=text, record=record)


def harbour(ending="Start with the district that spills the most.", north=42, **fields):
    """One of every kind of block."""
    rise = "Storage on the harbour grid rose by 24% in 2025."
    opening = block(
        "paragraph",
        said(rise, 1),
        said("That matters to every office which loses an afternoon when the supply fails."),
        said("Two reports agree on the cause, a fall in the price of cells.", 2, 3),
    )
    table = block(
        "table",
        said("North | 42 MWh | Built beside the ferry terminal", 2),
        said("Quay | 31 MWh | Leased", 2),
        header=("District", "Capacity", "Notes"),
    )
    sections = (
        Section(blocks=(opening,)),
        Section(heading="Where the power is kept", blocks=(table, figure(north))),
        Section(
            heading="Sizing a `reserve`",
            blocks=(
                block("steps", said("Measure the peak load.", 1), said("Call `reserve(load)`.")),
                block("code", code=CODE, language="python"),
                block("list", said("Keep load < 80% & rising slowly."), said("Test it monthly.")),
                block("steps", said("Write the result down."), said(ending)),
            ),
        ),
    )
    place = Place(section=0, block=0, sentence=0)
    claim = Claim(text=rise, place=place, verdict="supported", quote=QUOTE, passage=1)
    defaults = {
        "title": "How the harbour learned to store its power",
        "seo": SEO,
        "contents": True,
        "references": REFERENCES,
    }
    return published(*sections, claims=(claim,), disclosures=(DISCLOSURE,), **defaults | fields)


def in_language(language, text, times=1):
    cited = said(text, 1)
    short = text[:5].strip()
    blocks = (
        block("paragraph", *[cited] * times),
        block("steps", cited),
        block("table", said(f"{short} | {text}", 2), header=(short, "2025")),
    )
    section = Section(heading=short, blocks=blocks)
    return published(section, title=text, language=language, references=REFERENCES)
