"""Checks a title, description and slug, and describes an article to search engines."""

import unicodedata
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import regex

from langgraph_app.article.document import count_words
from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.rules import Rules
from langgraph_app.checks.house_rules import Wording, check_wordings, phrases, plain
from langgraph_app.checks.language import knows, name_of, other_language

SLUG_LIMIT = 80
_STUFFED_SHARE = 0.05
_STUFFED_COUNT = 6
_UNACCENTED = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "þ": "th", "ı": "i"}
)


def slugify(text: str) -> str:
    """Latin letters lose their accents. Other scripts stay, since addresses may hold them."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    bare = regex.sub(r"(?<=\p{Latin})\p{M}+|['’]", "", folded).translate(_UNACCENTED)
    words = regex.findall(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*", unicodedata.normalize("NFC", bare))
    slug = "-".join(words)
    if len(slug) > SLUG_LIMIT:
        slug = slug[: SLUG_LIMIT + 1].rpartition("-")[0] or slug[:SLUG_LIMIT]
    return slug or "article"


def check_seo(seo: Seo, article: Article, rules: Rules) -> list[Finding]:
    wordings = [Wording.of(text, "seo") for text in (seo.title, seo.description)]
    return [
        *_limits(seo, rules),
        *check_wordings(wordings, rules),
        *_language(seo, rules),
        *(_keywords(seo, article) if rules.seo_stance == "full" else ()),
    ]


def _finding(check: str, message: str, text: str, *, blocking: bool = True) -> Finding:
    return Finding(check=check, message=message, part="seo", text=text, blocking=blocking)


def _limits(seo: Seo, rules: Rules) -> Iterator[Finding]:
    for name, text, limit in (
        ("title", seo.title, rules.seo_title_limit),
        ("description", seo.description, rules.seo_description_limit),
    ):
        if not text.strip():
            yield _finding("seo", f"The SEO {name} is empty. Write one.", text)
        elif len(text) > limit:
            message = f"The SEO {name} has {len(text)} characters. Shorten it to {limit} or fewer."
            yield _finding("seo", message, text)
    if seo.slug != slugify(seo.slug):
        message = f"The slug must be lower-case words joined by hyphens: {slugify(seo.slug)}."
        yield _finding("seo", message, seo.slug)


def _language(seo: Seo, rules: Rules) -> Iterator[Finding]:
    if knows(rules.language) and (found := other_language(seo.description, rules.language)):
        message = f"The SEO description is in {found}. Write it in {name_of(rules.language)}."
        yield _finding("language", message, seo.description)


def _keywords(seo: Seo, article: Article) -> Iterator[Finding]:
    """Advice only. The first keyword is the main one."""

    def uses(keyword: str, text: str) -> int:
        return sum(1 for _ in phrases((keyword,), article.language).find(plain(text)))

    body = " ".join(s.text for section in article.document.sections for s in section.sentences)
    words = count_words(body)
    for index, keyword in enumerate(seo.keywords):
        count = uses(keyword, body)
        places = {"SEO title": seo.title, "SEO description": seo.description} if index == 0 else {}
        absent = [name for name, text in places.items() if not uses(keyword, text)]
        if not count:
            absent.append("body")
        if absent:
            message = f'The keyword "{keyword}" is not in the {" or the ".join(absent)}.'
            yield _finding("seo_keyword", message, keyword, blocking=False)
        if count >= _STUFFED_COUNT and count > _STUFFED_SHARE * words:
            message = (
                f'The keyword "{keyword}" is used {count} times in {words} words. Use it less.'
            )
            yield _finding("seo_keyword", message, keyword, blocking=False)


def json_ld(seo: Seo, article: Article, published_at: datetime) -> dict[str, Any]:
    """schema.org data. Whoever puts it in a page must escape `<`."""
    sources = {reference.source.id: reference.source for reference in article.references}
    data = {
        "@context": "https://schema.org",
        "@type": seo.schema_type,
        "headline": seo.title,
        "description": seo.description,
        "inLanguage": article.language,
        "datePublished": published_at.isoformat(timespec="seconds"),
        "wordCount": article.document.words,
        "keywords": list(seo.keywords),
        "citation": [
            {"@type": "CreativeWork", "name": source.title}
            | ({"url": source.url} if source.url else {})
            for source in sources.values()
        ],
    }
    return {key: value for key, value in data.items() if value}
