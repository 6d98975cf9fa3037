"""From `Page` to `index.html` and the files beside it."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup
from pydantic_core import to_json

from langgraph_app.catalog.files import nearest
from langgraph_app.core.errors import BadInput
from langgraph_app.core.ports import Fault, Path
from langgraph_app.delivery.exports.published import is_right_to_left
from langgraph_app.pages.checks.gate import page_faults
from langgraph_app.pages.page import Page, PageSection
from langgraph_app.pages.state import PageImage
from langgraph_app.pages.theme import ASSETS, HEADINGS, all_icons, fonts_of, icon_svg

_SHOWN = 10


class InvalidPage(BadInput):
    kind = "invalid_page"


def _read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _columns(section: PageSection) -> int:
    """The number of columns that leaves the last row fullest."""
    count = sum(bool(item.price) or section.kind != "pricing" for item in section.items)
    most = 4 if section.kind in ("offer", "steps", "pricing") else 3
    if section.kind == "offer" and count == 5:
        return 5
    if count <= most:
        return max(1, count)
    return 2 if count == 4 else min((3, most), key=lambda n: -count % n)


def _price_parts(price: str) -> list[str]:
    """What comes before the amount, the amount, and what follows."""
    return re.split(r"([^\s\d]*\d(?:[\d.,]|[-–][^\s\d]?\d)*(?: ?[€$£])?)", price, maxsplit=1)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    shared = {
        "icon": icon_svg,
        "columns": _columns,
        "price_parts": _price_parts,
        "layouts_css": Markup(_read_asset("page.css")),
    }
    return environment.from_string(_read_asset("page.html.jinja"), globals=shared)


def _icon_faults(page: Page) -> Iterator[Fault]:
    used: dict[Path, str] = {("theme", "emblem"): page.theme.emblem}
    for n, section in enumerate(page.sections):
        named = ((k, item.icon) for k, item in enumerate(section.items) if item.icon)
        used |= {("sections", n, "items", k, "icon"): icon for k, icon in named}
    for path, name in used.items():
        if name not in all_icons():
            yield Fault("icon", f"Lucide has no icon {name!r}. {nearest(name, all_icons())}", path)


def _place(path: Path) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path).lstrip(".")


def render_page(page: Page, address: Callable[[str], str] = str) -> str:
    """Validates first, every time. `address` says where one of the page's own files is found."""
    if faults := [*page_faults(page), *_icon_faults(page)]:
        listed = "".join(f"\n  {_place(f.path)}: {f.message.strip()}" for f in faults[:_SHOWN])
        raise InvalidPage(f"The page has {len(faults)} fault(s).{listed}")
    scripts = [url for s in page.sections if s.custom for url in s.custom.dependencies]
    icons = [item.icon for s in page.sections if s.kind != "contact" for item in s.items]
    return _template().render(
        page=page,
        address=address,
        rtl=is_right_to_left(page.language),
        fonts=fonts_of(page.theme.typeface),
        heading_font=HEADINGS[page.theme.typeface],
        motifs=[
            n for n in dict.fromkeys(icons) if n not in ("", page.theme.emblem, "circle-check")
        ],
        favicon=_favicon(page),
        policy=_policy(page, scripts),
        scripts=list(dict.fromkeys(scripts)),
    )


def _policy(page: Page, scripts: Sequence[str]) -> str:
    """A content security policy, so that a browser enforces the validator's rules too."""
    hosts = "".join(f" https://{domain}" for domain in page.domains)
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:{hosts}; "
    policy += "font-src 'self' data:; base-uri 'none'; form-action 'none'"
    if scripts:
        policy += "".join(f"; {kind}-src{hosts}" for kind in ("script", "connect", "frame"))
    return policy


def _favicon(page: Page) -> str:
    look = f'fill="none" stroke="{page.theme.palette.accent}" stroke-width="2"'
    svg = str(icon_svg(page.theme.emblem))
    svg = svg.replace('class="icon"', f'xmlns="http://www.w3.org/2000/svg" {look}')
    return f"data:image/svg+xml,{quote(svg)}"


def assets_of(page: Page, images: Sequence[PageImage] = ()) -> dict[str, bytes]:
    fonts = fonts_of(page.theme.typeface)
    licences = [
        f"{font.family}\n\n{_read_asset(f'fonts/{font.slug}-licence.txt')}" for font in fonts
    ]
    licences.append(f"Lucide icons\n\n{_read_asset('lucide-licence.txt')}")
    return {
        **{font.file: (ASSETS / f"fonts/{font.slug}.ttf").read_bytes() for font in fonts},
        **{image.file: base64.b64decode(image.data) for image in images},
        "assets/licences.txt": "\n\n".join(licences).encode(),
    }


def page_json(page: Page) -> bytes:
    fields = page.model_dump(mode="json", exclude_defaults=True)
    return to_json({"schema_version": page.schema_version, **fields}, indent=2) + b"\n"


def self_contained(page: Page, assets: Mapping[str, bytes]) -> str:
    """The page as one document, for a frame or a screenshot."""

    def inline(file: str) -> str:
        kind = "font/ttf" if file.endswith(".ttf") else "image/webp"
        return f"data:{kind};base64,{base64.b64encode(assets[file]).decode()}"

    return render_page(page, inline)
