import asyncio
from urllib.parse import quote

import psycopg
import pytest

from langgraph_app.core.errors import BadSettings
from langgraph_app.storage.database import _options, open_database


async def count_runs(url):
    async with open_database(url) as database:
        return (await database.row("select count(*) from runs"))["count"]


async def test_several_may_migrate_an_empty_database_at_once(empty_database_url):
    assert await asyncio.gather(*(count_runs(empty_database_url) for _ in range(5))) == [0] * 5


async def test_a_database_of_a_later_version_is_refused(database, database_url):
    await database.execute("insert into copydesk_migrations values ('999_future')")
    with pytest.raises(BadSettings, match="later version"):
        await count_runs(database_url)


async def test_a_table_of_the_users_own_is_left_as_it_was(empty_database_url):
    with psycopg.connect(empty_database_url, autocommit=True) as theirs:
        theirs.execute("create table events as select 1 as mine")
        with pytest.raises(BadSettings, match="database of its own"):
            await count_runs(empty_database_url)
        tables = theirs.execute("select tablename from pg_tables where schemaname = 'public'")
        assert tables.fetchall() == [("events",)]


async def test_a_malformed_url_is_refused_without_repeating_its_password():
    with pytest.raises(BadSettings) as caught:
        await count_runs("mysql://me:hunter2@db/x")
    assert "hunter2" not in str(caught.value)


async def test_atomically_is_all_or_nothing_and_keeps_text_as_text(database):
    await database.execute("create table notes (text text unique)")
    text = "100%s '); drop table notes; -- \\ é"
    insert = ("insert into notes values (%s)", [text])
    with pytest.raises(psycopg.errors.UniqueViolation):
        await database.atomically([insert, insert])
    await database.atomically([insert])
    assert await database.rows("table notes") == [{"text": text}]


async def test_connections_that_the_server_closed_are_replaced_unnoticed(database, database_url):
    await asyncio.gather(*(database.row("select pg_sleep(0.05)") for _ in range(5)))
    with psycopg.connect(database_url) as other:
        other.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity "
            "where datname = current_database() and pid <> pg_backend_pid()"
        )
    assert await database.row("select 1 as one") == {"one": 1}


@pytest.mark.parametrize("password", ["hunter@twelve", "hunter/twelve"])
def test_a_password_that_was_not_escaped_is_refused_before_any_connection(password):
    with pytest.raises(BadSettings, match="%40") as raised:
        _options(f"postgresql://ada:{password}@127.0.0.1/copydesk")
    assert "hunter" not in str(raised.value) and "twelve" not in str(raised.value)
    escaped = f"postgresql://ada:{quote(password, safe='')}@127.0.0.1/copydesk"
    assert _options(escaped)["password"] == password
