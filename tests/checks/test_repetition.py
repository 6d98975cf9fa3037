from langgraph_app.checks.repetition import copied_run

RUN = (
    "the keepers open each hive every nine days in spring, and add an empty box "
    "before the colony fills its frames with honey"
)
SOURCE = f"At Orla, {RUN}. Then they wait."


def test_a_long_run_is_found_whatever_its_case_and_punctuation():
    disguised = RUN.upper().replace(",", " —")
    assert copied_run(f"We hear {disguised}, mostly.", SOURCE) == disguised


def test_a_quotation_or_a_short_run_is_no_copy():
    assert copied_run(f"Its guide says “{RUN}”.", SOURCE) is None
    assert copied_run("The keepers open each hive every nine days in spring.", SOURCE) is None


def test_a_stray_quotation_mark_hides_nothing():
    assert copied_run(f'A 5" frame is used: {RUN}.', SOURCE) == RUN
