import re

import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from langgraph_app.pages.checks.custom import Approved, custom_faults, custom_lines
from langgraph_app.pages.page import Custom, Page, PageSection, Theme
from langgraph_app.pages.rendering import InvalidPage, render_page
from langgraph_app.pages.theme import palette_named

APPROVED = Approved(["cdn.example"])
ROOT = '<div id="plan-root">{}</div>'


def kinds(inner="<p>Hello</p>", *, html=None, css="", dependencies=()):
    custom = Custom(
        html=ROOT.format(inner) if html is None else html, css=css, dependencies=dependencies
    )
    return {fault.kind for fault in custom_faults(custom, "plan", APPROVED)}


def page_with(custom):
    return Page(
        name="Plan",
        domains=["cdn.example"],
        theme=Theme(palette=palette_named("teal"), typeface="modern", emblem="star"),
        sections=[
            PageSection(id="hero", kind="hero", layout="split", heading="Hello"),
            PageSection(id="plan", kind="custom", layout="custom", heading="Plan", custom=custom),
            PageSection(id="about", kind="about", layout="statement", heading="After"),
        ],
    )


def test_a_rich_section_is_accepted_and_rendered_untouched():
    custom = Custom(
        html=ROOT.format(
            "<table><tr><th scope=col>Day<td style='color: var(--text)'>Tea &amp; cake</table>"
            "<details open><summary>More</summary>"
            '<a href="https://cdn.example/a?b=1#c">x</a></details>'
            '<svg viewBox="0 0 4 4" xmlns="http://www.w3.org/2000/svg">'
            '<path d="M0 0" fill="red"/></svg>'
            '<img alt="" src="https://CDN.example/a.png"><a href="#about">y</a>'
        ),
        css="""/* fine */ #plan-root { font-family: "Figtree" }
            #plan-root li + li, #plan-root>p ~ p { top: 0 }
            @media (width < 600px) {
              #plan-root:hover td { background: url(https://cdn.example/a.png) } }
            @keyframes plan-root-in { from { opacity: 0 } }""",
        dependencies=["https://cdn.example/widget.js"],
    )
    html = render_page(page_with(custom))
    assert custom.html in html and custom.css in html
    assert '<script src="https://cdn.example/widget.js" defer>' in html


@pytest.mark.parametrize(
    "html",
    [
        "",
        "Just words",
        "<div>No id</div>",
        '<span id="plan-root">x</span>',
        ROOT.format("a") + "<div>b</div>",
        ROOT.format("a") + " trailing words",
        "Here you go: " + ROOT.format("a"),
        ROOT.format("</div><div>"),
        ROOT.format("</section><section>"),
        ROOT.format("</main>"),
        ROOT.format("<b>left open"),
        ROOT.format('<a href="#about">left open'),
        ROOT.format("<table><tr><td>left open"),
        ROOT.format("<!-- left open"),
        ROOT.format('<p class="left open'),
        ROOT.format('<p id="about">x</p>'),
        ROOT.format('<p id="plan-root">x</p>'),
        '<div id="plan-root"><p>never closed</p>',
        ROOT.format("<div>one close too few"),
        ROOT.format("a") + "</div>",
    ],
)
def test_there_is_one_root_container(html):
    assert "root" in kinds(html=html)


@pytest.mark.parametrize(
    "inner",
    [
        "<script>go()</script>",
        "<ScRiPt\n>go()</ScRiPt>",
        '<script/src="https://cdn.example/a.js"></script>',
        "<svg><script>go()</script></svg>",
        '<p onclick="go()">x</p>',
        "<p ONMOUSEOVER=go()>x</p>",
        "<img/alt/onerror=go()>",
        "<svg onload=go()></svg>",
        "<body onload=go()>",
        "<td onclick=go()>dropped by a browser</td>",
        '<a href="javascript:go()">x</a>',
        '<a href=" JaVaScRiPt:go()">x</a>',
        '<a href="java&#9;script:go()">x</a>',
        '<a href="&#106;avascript&colon;go()">x</a>',
        '<a href="#about" href="javascript:go()">x</a>',
        '<iframe srcdoc="x"></iframe>',
        '<object data="https://cdn.example/a"></object>',
        "<p style=\"background: url('javascript:go()')\">x</p>",
    ],
)
def test_there_is_no_script(inner):
    assert "script" in kinds(inner)


def test_css_cannot_close_its_element():
    assert "script" in kinds(css='#plan-root::after { content: "</STYLE><script>go()" }')


@pytest.mark.parametrize(
    "inner",
    [
        '<svg><a xlink:href="https://cdn.example/">x</a></svg>',
        '<svg><animate attributeName="href" to="x"/></svg>',
        "<svg><foreignObject><p>x</p></foreignObject></svg>",
        '<form action="https://cdn.example/"></form>',
        '<meta http-equiv="refresh" content="0">',
        '<base href="https://cdn.example/">',
        "<noscript>x</noscript>",
        "<template><p>x</p></template>",
        '<img alt="" srcset="https://other.example/a.png 2x">',
        '<a href="#about" ping="https://other.example/">x</a>',
        '<table background="https://other.example/a.png"></table>',
        "<![if x]>",
        "<h1>Second</h1>",
    ],
)
def test_markup_that_is_not_listed_is_refused(inner):
    assert "markup" in kinds(inner)


BAD_ADDRESSES = [
    "http://cdn.example/a",
    "HTTP://cdn.example/a",
    "//cdn.example/a",
    "/a.png",
    "https:cdn.example/a",
    "https://other.example/a",
    "https://cdn.example.other.example/a",
    "https://notcdn.example/a",
    "https://sub.cdn.example/a",
    "https://cdn.example@other.example/a",
    "https://cdn.example:8443/a",
    "https://other.example\\@cdn.example/a",
    "https://other.example#.cdn.example",
    "https://cdn%2eexample/a",
    "https://cdn。example/a",
    "data:text/html,x",
    "ftp://cdn.example/a",
]


@pytest.mark.parametrize("address", BAD_ADDRESSES)
def test_every_address_is_https_on_an_approved_domain(address):
    for found in (
        kinds(f'<a href="{address}">x</a>'),
        kinds(f'<img alt="" src="{address}">'),
        kinds(f"<p style='background: url({address})'>x</p>"),
        kinds(f'<svg><path fill="url({address})"/></svg>'),
        kinds(css=f"#plan-root {{ background: url({address}) }}"),
        kinds(css=f'@media print {{ #plan-root {{ cursor: URL( "{address}" ), auto }} }}'),
        kinds(dependencies=[address]),
    ):
        assert "address" in found


@pytest.mark.parametrize(
    "value",
    [
        "\\75rl(https://other.example/a)",
        'image-set("https://other.example/a" 1x)',
        "-webkit-image-set(var(--a) 1x)",
        "var(--a, url(https://other.example/a))",
        'src("https://other.example/a")',
        "url(https://cdn.example/a b)",
    ],
)
def test_css_has_no_other_way_to_load(value):
    assert "address" in kinds(css=f"#plan-root {{ --b: {value} }}")
    assert "address" in kinds(css=f"@keyframes plan-root-a {{ to {{ background: {value} }} }}")


@pytest.mark.parametrize(
    "css",
    [
        "body { color: red }",
        "* { color: red }",
        ":root { --text: red }",
        "#plan-root p, h1 { color: red }",
        "#plan-rooted { color: red }",
        "#plan-root + p { color: red }",
        "#plan-root~* { color: red }",
        "#plan-root.a:hover /**/ ~ p { color: red }",
        "body:has(#plan-root) { color: red }",
        ":not(#plan-root) { color: red }",
        "#plan-root { body & { color: red } }",
        "#plan-root { & ~ p { color: red } }",
        "#plan-root { a:hover { color: red } }",
        "#plan-root { } } body { color: red }",
        "@media screen { body { color: red } }",
        "@supports (top: 0) { @media print { p { top: 0 } } }",
        '@import "https://cdn.example/a.css";',
        "@\\69mport url(https://cdn.example/a.css);",
        "@font-face { font-family: Figtree; src: url(https://cdn.example/a.ttf) }",
        "@layer a { body { color: red } }",
        "@keyframes fade { to { opacity: 0 } }",
        "#plan-root { position: fixed }",
        "#plan-root { POSITION: \\66ixed !important }",
        "#plan-root { --a: fixed; position: var(--a) }",
        "#plan-root { top: " + "(" * 5000 + "}",
    ],
    ids=lambda css: css[:50],
)
def test_styles_reach_nothing_outside(css):
    assert "style_scope" in kinds(css=css)


def test_styles_cannot_come_in_another_way():
    assert "style_scope" in kinds("<style>#plan-root { top: 0 }</style>")
    assert "style_scope" in kinds('<link rel="stylesheet" href="https://cdn.example/a.css">')
    assert "style_scope" in kinds('<p style="position:fixed">x</p>')
    assert "style_scope" in kinds(dependencies=["https://cdn.example/a.css"])


def test_rendering_refuses_and_does_not_clean():
    with pytest.raises(InvalidPage, match=r"sections\[1\].custom.html: The attribute onclick"):
        render_page(page_with(Custom(html=ROOT.format("<p onclick=go()>x</p>"))))


def test_all_that_a_visitor_reads_is_found():
    custom = Custom(
        html=ROOT.format('<p>One <b>£</b>5</p><p>Two</p><img alt="Three" src="x">'),
        css='@media print { #plan-root::after { content: "Four"; font-family: "Not this" } }',
    )
    assert custom_lines(custom) == ["One £5", "Two", "Three", "Four"]


def mostly(sound, unsound):
    return st.sampled_from([*sound * (4 * len(unsound) // len(sound) + 1), *unsound])


ADDRESSES = mostly(["https://cdn.example/a"], [*BAD_ADDRESSES, "javascript:go()"])
MARKUP = st.one_of(
    mostly(
        ["<p>a</p>", "<div>b</div>", "<li>c", "<svg><g/></svg>", "<table><td>d</table>", "&lt;"],
        [
            *"<div> </div> </section> </main> <b> <table> <svg> <!-- --> <script> <style>".split(),
            *(
                "<p onclick=go()>",
                "<p title='",
                "</body>",
                "<section>",
                "</p>",
                "<p ",
                "<",
                "'",
                '"',
            ),
        ],
    ),
    ADDRESSES.map('<img alt="" src="{}">'.format),
    ADDRESSES.map('<a href="{}">e</a>'.format),
)
RULES = st.builds(
    "{}{}{} {{ {} }}".format,
    mostly(["#plan-root"], ["", "body", "#plan", "@media print {", "}"]),
    mostly([" ", " > ", " div ", " p + ", ":not(a) "], [" + ", "~", ", ", "/**/ ~ "]),
    st.sampled_from(["*", "p", "section", "div"]),
    st.just("color: red") | ADDRESSES.map("background: url({})".format),
)


def selectors_in(rules):
    for rule in tinycss2.parse_rule_list(rules, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule":
            yield from selectors_in(rule.content)
        else:
            yield tinycss2.serialize(rule.prelude)


def test_whatever_is_accepted_keeps_to_all_four_rules():
    """Judged on the whole rendered page, by what selectors really match."""
    outcomes = []

    @settings(max_examples=400)
    @given(st.lists(MARKUP, max_size=5), st.lists(RULES, max_size=2))
    def check(markup, rules):
        custom = Custom(html=ROOT.format("".join(markup)), css="\n".join(rules))
        outcomes.append(accepted := not custom_faults(custom, "plan", APPROVED))
        if not accepted:
            return
        tree = LexborHTMLParser(render_page(page_with(custom)))
        assert [node.id for node in tree.css("body > main > *")] == ["hero", "plan", "about"]
        assert [node.id for node in tree.css("#plan > .wrap > .fence > *")] == ["plan-root"]
        assert len(tree.css("#plan > *, #plan > * > *")) == 3
        assert not tree.css("script, body style")
        assert not [n for node in tree.css("*") for n in node.attributes if n.startswith("on")]
        inside = tree.css("#plan-root, #plan-root *")
        addresses = [node.attributes.get(n) for node in inside for n in ("src", "href")]
        addresses += re.findall(r"url\((.*?)\)", custom.css)
        assert set(addresses) <= {None, "https://cdn.example/a"}
        for selector in selectors_in(custom.css):
            assert {node.mem_id for node in tree.css(selector)} <= {n.mem_id for n in inside}

    check()
    assert min(outcomes.count(True), outcomes.count(False)) > 40
