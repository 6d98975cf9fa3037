import random

import pytest

from langgraph_app.article.corpus import BadQuery, Column, DataTable
from langgraph_app.research import sql
from langgraph_app.research.sql import SqlTable, run_query

COLUMNS = (Column(name="Depot", type="text"), Column(name="Cost ($)", type="number"))
ROWS = (("North", 1.0), ("South", 2.0), ("North", "n/a"), ("Total", 3.0))


def query(text, rows=ROWS, totals=(3,)):
    data = DataTable(columns=COLUMNS, rows=rows, totals=totals)
    return run_query(text, {"t1": SqlTable("t1", "hash", data)})


def test_a_sum_leaves_out_the_tables_own_total_and_text_among_figures():
    assert query("select sum(cost), max(cost), avg(cost) from t1").rows == ((3.0, 2.0, 1.5),)


def test_a_share_is_no_integer_division():
    share = "select cost / (select sum(cost) from t1) * 100 share from t1 where depot = 'South'"
    assert query(share).text == "share: 66.6667"


@pytest.mark.parametrize("seed", range(10))
def test_totals_agree_with_pythons(seed):
    rng = random.Random(seed)
    rows = [(rng.choice("abc"), float(rng.randint(-999, 999))) for _ in range(500)]
    expected = {name: sum(cost for own, cost in rows if own == name) for name in "abc"}
    assert dict(query("select depot, sum(cost) from t1 group by 1", rows, ()).rows) == expected


@pytest.mark.parametrize(
    "text",
    [
        "delete from t1",
        "drop table t1",
        "select * from t1; delete from t1",
        "attach '{folder}/other.db' as t1x -- t1",
        "vacuum into '{folder}/copy.db' -- t1",
        "pragma table_info(t1)",
        "select load_extension('{folder}/x') from t1",
        "select zeroblob(1000000000) from t1",
        "with recursive r(n) as (select 1 union all select n + 1 from r) select n from r, t1",
        "select 27500 as total",
        'select sum("cots") from t1',
        "select cost from t1 where depot = 'West'",
    ],
)
def test_only_a_reading_of_the_tables_gives_a_result(text, tmp_path):
    with pytest.raises(BadQuery):
        query(text.format(folder=tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_long_result_is_refused_and_never_cut_short():
    with pytest.raises(BadQuery, match="too large"):
        query("select * from t1", [("a", float(n)) for n in range(61)], ())


def test_a_runaway_query_is_stopped(monkeypatch):
    monkeypatch.setattr(sql, "SECONDS", 0)
    rows = [("a", float(n)) for n in range(500)]
    with pytest.raises(BadQuery, match="it ran for"):
        query("select sum(a.cost * d.cost) from t1 a, t1 b, t1 c, t1 d", rows, ())


def test_a_year_as_text_has_no_decimal():
    assert query("select 'FY ' || cost from t1", [("a", 2008.0)], ()).rows == (("FY 2008",),)
