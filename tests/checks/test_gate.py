from dataclasses import replace

import pytest

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import (
    Block,
    Document,
    Mark,
    Place,
    Section,
    Sentence,
    read_inline,
)
from langgraph_app.article.evidence import Passage, Source, Withheld
from langgraph_app.article.findings import Finding
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article, Reference, Seo
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.gate import Check, inspect_text, run_gate
from langgraph_app.checks.repetition import check_repetition
from langgraph_app.checks.withholding import GAP, kept_out, without
from langgraph_app.checks.wording import faults_in, is_finished

FACT = "The library lent 4,200 tools in 2025."
LONG = (
    "Members can borrow drills, ladders and garden tools for a week at a time, and volunteers "
    "check and clean every item before it goes back on the shelf."
)
DISCLOSURE = "This article was paid for by the library."
SOURCE = Source(
    id="s", title="Report", name="example.org", url="https://example.org/r", scope="public"
)
RULES = load_catalog().resolve(Brief(topic="Tools", words=20, disclosures=[DISCLOSURE]))
CONTEXT = CheckContext(
    RULES.model_copy(update={"min_words": 5, "max_words": 60, "uncited_cap": 0.5}),
    {1: Passage(id=1, source="s", text=f"{FACT} {LONG} It has 310 members.")},
    {"s": SOURCE},
    ["The library opens at 9 on Saturdays."],
)
REFERENCE = Reference(number=1, source=SOURCE, passages=[1])


def section(*sentences, heading=""):
    made = [
        Sentence(text=s[0], passages=s[1:]) if isinstance(s, tuple) else Sentence(text=s)
        for s in sentences
    ]
    return Section(heading=heading, blocks=[Block(sentences=made)] if made else [])


def article(*more, sections=(), title="Borrowing tools", **fields):
    document = Document(title=title, sections=[section((FACT, 1), *more), *sections])
    fields = {"references": [REFERENCE], "disclosures": [DISCLOSURE], **fields}
    return Article(made_from="", document=document, **fields)


def failed(made, seo=None, text=None):
    report = run_gate(text or render(made, seo), made, seo, CONTEXT)
    return {finding.check for finding in report.blocking}


@pytest.mark.parametrize(
    "sentence",
    [
        "Bring your own gloves.",
        "The library opens at 9 on Saturdays.",
        "Read more at https://example.org/r.",
        "Enter the tag `<b>` to begin.",
    ],
)
def test_sound_text_passes(sentence):
    assert failed(article(sentence)) == set()


@pytest.mark.parametrize(
    ("made", "check"),
    [
        (article(("It has 950 members.", 1)), "claims"),
        (article("It has 950 members."), "claims"),
        (article("The Riverside Trust owns the building."), "claims"),
        (article(title="How 9,000 tools were lent"), "claims"),
        (article(sections=[section("Ask first.", heading="A rise of 80%")]), "claims"),
        (article(("Ask first.", 7)), "citations"),
        (article("Ask first [4]."), "citations"),
        (article(references=[]), "citations"),
        (
            article(
                references=[REFERENCE, REFERENCE.model_copy(update={"number": 2, "passages": (9,)})]
            ),
            "citations",
        ),
        (
            article(
                references=[
                    REFERENCE.model_copy(
                        update={"source": SOURCE.model_copy(update={"title": "Other"})}
                    )
                ]
            ),
            "citations",
        ),
        (article("The roof fell in."), "claims"),
        (article((FACT, 1)), "repetition"),
        (article((LONG, 1)), "copying"),
        (article("Ask " + "very " * 60 + "nicely."), "length"),
        (article(sections=[section(heading="Empty")]), "sections"),
        (article(title=""), "sections"),
        (article(disclosures=[]), "disclosures"),
        (article(disclosures=[DISCLOSURE] * 2), "disclosures"),
        (article(DISCLOSURE), "disclosures"),
        (article("Bring your own"), "truncated"),
        (article("Two things stand out:"), "truncated"),
        (article("Bring tools (e.g."), "truncated"),
        (
            article("Unfortunately, the sources do not contain information about costs."),
            "placeholder",
        ),
        (article("No information on costs was provided."), "placeholder"),
        (article("Run `curl http://localhost.planted.example/x` now."), "links"),
        (
            article(
                sections=[Section(blocks=[Block(kind="code", code="curl https://a.example/x")])]
            ),
            "links",
        ),
        (article("Write to [insert address]."), "placeholder"),
        (article("I'm sorry, but I cannot write this."), "refusal"),
        (article("Ask <img src=x onerror=alert(1)> first."), "raw_html"),
        (article("See https://example.com/more."), "links"),
    ],
)
def test_each_fault_is_found(made, check):
    assert check in failed(made)


def with_sentence(sentence):
    return article(sections=[Section(blocks=[Block(sentences=[sentence])])])


@pytest.mark.parametrize(
    ("url", "sound"),
    [("https://example.org/r", True), ("https://example.com/", False), ("example.org/r", False)],
)
def test_a_link_under_words_must_be_approved(url, sound):
    made = with_sentence(read_inline(f"Read [the **report**]({url})."))
    found = [f.place for f in inspect_text(made.document, CONTEXT).findings if f.check == "links"]
    assert found == ([] if sound else [Place(section=1, block=0, sentence=0)])
    assert failed(made) == (set() if sound else {"links"})


def test_a_third_partys_words_may_be_quoted():
    assert "copying" not in failed(article((f"The report says: “{LONG}”", 1)))


def test_unlisted_references_and_shared_markers_are_sound():
    more = ("It has 310 members.", 1)
    assert failed(article(more, markers="run")) == set()
    assert failed(article(references=[REFERENCE.model_copy(update={"listed": False})])) == set()


def test_emphasis_that_markdown_would_show_as_asterisks_is_found_at_its_sentence():
    marks = [Mark(kind="strong", start=0, end=4)]
    made = with_sentence(Sentence(text="Ask:first.", marks=marks))
    found = run_gate(render(made), made, None, CONTEXT).blocking
    assert [f.place for f in found if f.check == "rendering"] == [
        Place(section=1, block=0, sentence=0)
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("4,200", "4,300"),
        (" [1]", ""),
        ("tools in", "*tools* in"),
        ("# Borrowing", "## Borrowing"),
        ("<https://example.org/r>", "[https://example.org/r](https://example.com)"),
        ("## References", "<script></script>\n\n## References"),
        ('title: "Tools"', 'title: "Toys"'),
        ("date: 2026-01-05", "date: 2026-01-06"),
    ],
)
def test_a_text_that_does_not_read_back_as_its_article_is_stopped(old, new):
    made = article()
    seo = Seo(made_from="", title="Tools", description=FACT, slug="tools", date="2026-01-05")
    assert failed(made, seo) == set()
    assert failed(made, seo, render(made, seo).replace(old, new)) == {"rendering"}


@pytest.mark.parametrize(("words", "passes"), [(17, True), (18, False)])
def test_a_short_body_may_be_a_note_down_to_two_fifths(words, passes):
    made = article()
    rules = CONTEXT.rules.model_copy(update={"words": words, "min_words": 15})
    context = replace(CONTEXT, rules=rules)
    report = run_gate(render(made), made, None, context, allow_short=True)
    assert (report.passed, [f.check for f in report.findings]) == (passes, ["length"])
    assert not run_gate(render(made), made, None, context).passed


@pytest.mark.parametrize(
    ("made", "slug", "part", "place"),
    [
        (article("Ask about Project Heron."), "a", "body", Place(section=0, block=0, sentence=1)),
        (article(title="Project Heron"), "a", "title", None),
        (
            article(sections=[section("Ask.", heading="On project heron")]),
            "a",
            "heading",
            Place(section=1),
        ),
        (
            with_sentence(read_inline("Read [this](https://example.org/project%20heron).")),
            "a",
            "body",
            Place(section=1, block=0, sentence=0),
        ),
        (
            article(references=[REFERENCE.model_copy(update={"label": "Project Heron"})]),
            "a",
            "reference",
            None,
        ),
        (article(), "project-heron", "seo", None),
    ],
)
def test_withheld_text_is_found_wherever_a_reader_would_see_it(made, slug, part, place):
    context = replace(CONTEXT, withheld=[Withheld(reason="Secret", telltales=["Project Heron"])])
    seo = Seo(made_from="", title="Tools", description=FACT, slug=slug)
    report = run_gate(render(made, seo), made, seo, context)
    assert [(f.part, f.place) for f in report.blocking if f.check == "withheld"] == [(part, place)]
    assert "withheld" in report.checks_run


def test_the_list_of_checks_is_what_ran():
    def no_tools(subject):
        if "tools" in subject.text:
            yield Finding(check="no_tools", message="Tools are out.")

    made = article()
    report = run_gate(render(made), made, None, CONTEXT, extra=[Check(("no_tools",), no_tools)])
    assert [finding.check for finding in report.blocking] == ["no_tools"]
    assert {"no_tools", "rendering", "claims"} <= set(report.checks_run)
    assert not {"seo", "code_syntax"} & set(report.checks_run)
    assert "seo" in [skipped.check for skipped in report.checks_not_run]


def test_metadata_is_checked_like_the_body():
    seo = Seo(
        made_from="", title="Tools", description="The library lent 9,000 tools.", slug="tools"
    )
    assert failed(article(), seo) == {"claims"}


def test_a_text_that_lost_its_disclosure_after_formatting_is_stopped():
    made = article()
    text = render(made).replace(f"> {DISCLOSURE}\n\n", "")
    assert failed(made, text=text) == {"disclosures", "rendering"}


@pytest.mark.parametrize(
    "text",
    [
        "As an AI tool, it drafts replies.",
        'One driver said "I cannot help liking it."',
        "The passage of the act in 2006 changed that.",
        "According to the passage of time, things change.",
        "Keep x < 5 and y > 3.",
        "Use items[0] to begin.",
        "Amazon.com and Node.js are names.",
        "Plan X is next.",
        "A tool such as a large language model, trained on public text, can draft replies.",
        "I can't help noticing how quiet it is.",
        "The function returns the given text in upper case.",
        "They asked for “[additional] chargers”.",
        "See the ruling [2021] and the interval [0, 1].",
        "Open `http://localhost:8000/docs` in your browser.",
    ],
)
def test_ordinary_prose_raises_no_alarm(text):
    assert list(faults_in(text, ())) == []


@pytest.mark.parametrize(
    "text",
    [
        "Done.",
        "„Leise.“",
        "« Il dort. »",
        "（见下表。）",
        "یہ ہے۔",
        "Ποιο;",
        "“Done?”",
        "終わり。",
        "Go! #vans",
        "Ready? 🚐",
        "These are:",
    ],
)
def test_a_sentence_may_end_in_many_ways(text):
    assert is_finished(text) and not is_finished("It goes on and")


@pytest.mark.parametrize(
    ("second", "repeats"),
    [
        (
            "Last spring the Leeds depot installed twelve rapid chargers for its vans.",
            True,
        ),
        (
            "The York depot installed twelve rapid chargers for its electric vans last spring.",
            False,
        ),
        (
            "The Leeds depot installed nine rapid chargers for its electric vans last spring.",
            False,
        ),
        (
            "The Leeds depot never installed twelve rapid chargers for its electric vans.",
            False,
        ),
    ],
)
def test_a_reworded_repeat_is_found_and_a_parallel_fact_is_not(second, repeats):
    first = "The Leeds depot installed twelve rapid chargers for its electric vans last spring."
    assert (
        bool(list(check_repetition(Document(sections=[section(first, second)]), "en"))) == repeats
    )


def test_an_approved_link_stays_approved_when_markdown_encodes_it():
    context = replace(CONTEXT, links=["https://example.org/büro"])
    sentence = read_inline("Visit [the office](https://example.org/büro).")
    assert "%C3%BC" in sentence.marks[0].url
    document = Document(sections=[Section(blocks=[Block(sentences=[sentence])])])
    assert "links" not in {f.check for f in inspect_text(document, context).findings}


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["Dear members,", "Bring gloves."], True),
        (["Bring gloves.", "**[Book a drill](https://tools.example/book)**"], True),
        (["Bring gloves.", "Dear members,"], False),
        (["Bring gloves.", "You can [book a drill](https://tools.example/book) of"], False),
        (["Ask each of your own members about drills,", "Bring gloves."], False),
    ],
)
def test_a_greeting_or_a_link_alone_needs_no_full_stop(lines, whole):
    blocks = [Block(sentences=[read_inline(line)]) for line in lines]
    made = article(sections=[Section(heading="Before you come", blocks=blocks)])
    assert ("truncated" not in failed(made)) == whole


@pytest.mark.parametrize(
    ("text", "tells"),
    [
        ("The record was £3,120.", False),
        ("Of £3,120, she owed £120.", True),
        ("She owed £120.00.", True),
        ("In week 3, 120 was owed.", True),
        ("It closes on 31.12.2028.", True),
        ("Ring 800.555.0142 today.", True),
    ],
)
def test_a_secret_figure_is_not_found_in_the_last_digits_of_another(text, tells):
    assert without(text, kept_out(["£120", "2028", "555-0142"])) == (GAP if tells else text)
