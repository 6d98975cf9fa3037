"""A static site's content folder. An article is `SLUG/index.md`, with its figures beside it."""

import hashlib
import json
import os
import shutil
from itertools import count
from pathlib import Path
from urllib.parse import quote

from langgraph_app.article.markdown import render_body
from langgraph_app.delivery.exports.published import PublishedArticle
from langgraph_app.delivery.release.payload import EditedAtTarget, Payload, Post, ReleaseFailed

_PAGE = "index.md"
_PAGE_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".html")


def write_bundle(root: Path, payload: Payload, link_base: str = "") -> Post:
    """Safe to repeat after a crash at any point: a bundle appears whole, with its marker in it."""
    marker = f".copydesk-{payload.key}"
    files = _files(payload)
    # Blog generators pass over names that start with a dot.
    staging = root / f"{marker}.tmp"
    try:
        bundle = next((path.parent for path in root.glob(f"[!.]*/{marker}")), None)
        if bundle and not payload.overwrite:
            _refuse_outside_edits(bundle, payload)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        for name, content in {**files, marker: json.dumps(list(files)).encode()}.items():
            _write(staging / name, content)
        if bundle:
            _replace(bundle, staging, list(files), marker)
        else:
            bundle = staging.rename(_unused_path(root, payload.slug))
    except OSError as error:
        raise ReleaseFailed(
            f"Cannot write to {root}: {error.strerror}.", remedy="Mend that, and release again."
        ) from error
    link = f"{link_base.rstrip('/')}/{quote(bundle.name)}/"
    url = link if link_base else (bundle / _PAGE).as_uri()
    return Post(id=bundle.name, url=url, state="delivered", slug=bundle.name, stamp=payload.stamp)


def _files(payload: Payload) -> dict[str, bytes]:
    return {**payload.published.images(), _PAGE: site_markdown(payload.published).encode()}


def site_markdown(published: PublishedArticle) -> str:
    """The article with its title in the front matter alone, since a site's theme prints that."""
    article, seo = published.article, published.record.seo
    fields: dict[str, object] = {"title": published.title, "description": published.description}
    if seo:
        optional = {"metaTitle": seo.title, "slug": seo.slug, "keywords": seo.keywords}
        fields |= {name: value for name, value in optional.items() if value}
    # JSON is YAML, and its quoting holds for any text.
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()]
    date = (seo and seo.date) or published.published_at.date().isoformat()
    lines += [f"date: {date}", f"pubDate: {date}"]  # Astro's blogs read the second.
    untitled = article.document.model_copy(update={"title": ""})
    body = render_body(article.model_copy(update={"document": untitled}))
    return "\n".join(["---", *lines, "---", "", body])


def _refuse_outside_edits(bundle: Path, payload: Payload) -> None:
    """File by file, since a crash can leave a bundle with files of two versions."""
    payloads = (payload, *payload.earlier)
    # A bundle from an older Copydesk holds `article.md` as it is.
    versions = [{_PAGE: each.published.text.encode()} for each in payloads]
    versions += map(_files, payloads)
    sent, found = list[str](), list[str]()
    for name in sorted({name for files in versions for name in files}):
        if (bundle / name).is_file():
            ours = [_lines(name, files[name]) for files in versions if name in files]
            if (theirs := _lines(name, (bundle / name).read_bytes())) not in ours:
                sent, found = sent + ours[-1], found + theirs
    if sent:
        raise EditedAtTarget(sent, found)


def _lines(name: str, content: bytes) -> list[str]:
    if name == _PAGE:
        # A checkout may have changed its line endings.
        return content.decode("utf-8-sig", "replace").rstrip().splitlines()
    return [f"the picture {name} ({hashlib.sha256(content).hexdigest()[:12]})"]


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _replace(bundle: Path, staging: Path, names: list[str], marker: str) -> None:
    """The page goes after its figures. Files that someone else put there stay."""
    written_before = json.loads((bundle / marker).read_bytes())
    for name in names:
        (staging / name).replace(bundle / name)
    for path in list(bundle.iterdir()):
        if path.name in written_before and path.name not in names:
            path.unlink()
    (staging / marker).replace(bundle / marker)
    staging.rmdir()


def _unused_path(root: Path, slug: str) -> Path:
    names = (slug if n == 1 else f"{slug}-{n}" for n in count(1))
    return root / next(
        name
        for name in names
        if not any(os.path.lexists(root / f"{name}{suffix}") for suffix in _PAGE_SUFFIXES)
    )
