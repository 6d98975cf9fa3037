"""A static site's content folder. An article is `SLUG/index.md`, with its figures beside it."""

import hashlib
import json
import os
import shutil
from itertools import count
from pathlib import Path
from urllib.parse import quote

from langgraph_app.delivery.release.outside_edits import EditedAtTarget
from langgraph_app.delivery.release.payload import Parcel, Post, ReleaseFailed

_PAGE = "index.md"
_PAGE_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".html")


def write_bundle(root: Path, parcel: Parcel, link_base: str = "") -> Post:
    """Safe to repeat after a crash at any point: a bundle appears whole, with its marker in it."""
    marker = f".copydesk-{parcel.key}"
    files = _files(parcel)
    # Site generators pass over names that start with a dot.
    staging = root / f"{marker}.tmp"
    try:
        bundle = next((path.parent for path in root.glob(f"[!.]*/{marker}")), None)
        if bundle and not parcel.overwrite:
            _refuse_to_undo(bundle, parcel)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        for name, content in {**files, marker: json.dumps(list(files)).encode()}.items():
            _write(staging / name, content)
        if bundle:
            _replace(bundle, staging, list(files), marker)
        else:
            bundle = staging.rename(_free_place(root, parcel.slug))
    except OSError as error:
        raise ReleaseFailed(
            f"Cannot write to {root}: {error.strerror}.", remedy="Mend that, and release again."
        ) from error
    link = f"{link_base.rstrip('/')}/{quote(bundle.name)}/"
    url = link if link_base else (bundle / _PAGE).as_uri()
    return Post(id=bundle.name, url=url, state="delivered", slug=bundle.name, stamp=parcel.stamp)


def _files(parcel: Parcel) -> dict[str, bytes]:
    return {**parcel.edition.images(), _PAGE: parcel.edition.text.encode()}


def _refuse_to_undo(bundle: Path, parcel: Parcel) -> None:
    """File by file, since a crash can leave a bundle with files of two versions."""
    versions = [_files(each) for each in (parcel, *parcel.earlier)]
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


def _free_place(root: Path, slug: str) -> Path:
    names = (slug if n == 1 else f"{slug}-{n}" for n in count(1))
    return root / next(
        name
        for name in names
        if not any(os.path.lexists(root / f"{name}{suffix}") for suffix in _PAGE_SUFFIXES)
    )
