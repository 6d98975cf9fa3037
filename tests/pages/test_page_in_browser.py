import io

import pytest
from PIL import Image

from langgraph_app.core.types import sha256
from langgraph_app.pages.files import prepare_image
from langgraph_app.pages.page import LAYOUTS, Custom, Item, Page, PageSection, Theme
from langgraph_app.pages.rendering import assets_of, render_page, self_contained
from langgraph_app.pages.stages.inspection import find_browser
from langgraph_app.pages.theme import (
    SCHEMES,
    SUITS,
    all_icons,
    contrast,
    contrast_problems,
    offered_icons,
    palette_named,
)
from tests.web.conftest import browser  # noqa: F401

LONG = "Donaudampfschifffahrtsgesellschaftskapitänsmütze and more"
SPRAWLING = Custom(
    html='<div id="custom-custom-root"><a href="#hero-0">Wide</a></div>',
    css="#custom-custom-root { width: 3000px }",
)


def every_layout(hero, palette, typeface, pictures=()):
    item = Item(title=LONG, text=LONG, price="from £1,200.50 a month", icon="star")
    sections = [
        PageSection(
            id=f"{kind}-{layout}",
            kind=kind,
            layout=layout,
            label=f"About the {kind}",
            heading=LONG,
            text=LONG,
            items=() if kind in ("about", "custom") else (item,) * 5,
            pictures=pictures if layout in ("split", "cards") else (),
            custom=SPRAWLING if kind == "custom" else None,
        )
        for kind, layouts in LAYOUTS.items()
        for layout in layouts
        if kind != "hero"
    ]
    button = {"action": "Go", "href": "#contact-panel", "pictures": pictures}
    first = PageSection(
        id="hero-0", kind="hero", layout=hero, label="Hi", heading=LONG, text=LONG, **button
    )
    theme = Theme(palette=palette_named(palette), typeface=typeface, emblem="star")
    return Page(name=LONG, theme=theme, sections=[first, *sections])


def test_contrast_is_wcags():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#ffffff", "#767676") == pytest.approx(4.54, abs=0.01)


def test_no_icon_that_a_stored_page_may_name_is_lost():
    assert sha256(" ".join(sorted(all_icons()))).startswith("9018a9f0ae561cec")


def test_every_palette_can_be_read_and_every_icon_exists():
    assert [p for name in SUITS for p in contrast_problems(palette_named(name))] == []
    assert {scheme.hero_layout for scheme in SCHEMES.values()} <= set(LAYOUTS["hero"])
    assert offered_icons().keys() <= all_icons().keys()


@pytest.mark.parametrize(
    "look",
    [("split", "honey", "warm"), ("bold", "indigo", "technical"), ("centered", "navy", "elegant")],
)
async def test_every_layout_fits_asks_no_host_and_passes_axe(browser, tmp_path, photograph, look):  # noqa: F811
    from axe_playwright_python.async_playwright import Axe

    images = [prepare_image("shop.jpg", photograph())] * (2 if look[0] == "centered" else 0)
    page = every_layout(*look, [image.picture() for image in images])
    (tmp_path / "assets").mkdir()
    for name, data in {"index.html": render_page(page).encode(), **assets_of(page, images)}.items():
        (tmp_path / name).write_bytes(data)
    tab, faults = await browser.new_page(offline=True), []
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    tab.on("console", lambda message: faults.append(message.text))
    await tab.goto((tmp_path / "index.html").as_uri())
    loaded = "document.fonts.ready.then(all => [...all].map(font => font.status))"
    assert await tab.evaluate(loaded) == ["loaded", "loaded"]
    for width in (1280, 900, 600, 320):
        await tab.set_viewport_size({"width": width, "height": 800})
        assert await tab.evaluate("document.documentElement.scrollWidth") <= width
    assert faults == []
    assert [found["id"] for found in (await Axe().run(tab)).response["violations"]] == []


async def test_the_inspector_gets_real_screenshots(browser, make_page):  # noqa: F811
    page = (await make_page()).page
    shots = await find_browser()(self_contained(page, assets_of(page)))
    desktop, phone = (Image.open(io.BytesIO(shot)) for shot in shots)
    assert (desktop.width, phone.width) == (1280, 500)
    assert 2000 < desktop.height < 6000
    assert tuple(bytes.fromhex(page.theme.palette.deep[1:])) in {
        c for _, c in phone.getcolors(10**6)
    }
