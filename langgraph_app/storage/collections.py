"""Named collections of documents. Every way in names a workspace, or says that it is shared."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from langgraph_app.article.corpus import Reading
from langgraph_app.core.errors import NotFound
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database
from langgraph_app.storage.documents import INSERT_DOCUMENTS, Weigh, columns_of, sweep

UPLOADS = "uploads"
_REPLACE = (
    "on conflict (collection, name) do update set document = excluded.document, added_at = now()"
)


class CollectionInfo(Value):
    name: str
    shared: bool
    files: int


@dataclass(frozen=True)
class Member:
    name: str
    document: str
    shared: bool


def _key(name: str, workspace: str, shared: bool) -> list[object]:
    return [name, "" if shared else workspace, shared]


def _missing(name: str, kind: str = "") -> NotFound:
    return NotFound(
        f'There is no {kind}collection named "{name}".',
        remedy="See `copydesk collections list`.",
    )


async def create(database: Database, name: str, workspace: str, shared: bool) -> int:
    """The collection's id, made if it is new."""
    [row] = await database.rows(
        """
        insert into collections (name, workspace, shared) values (%s, %s, %s)
        on conflict (name, workspace, shared) do update set name = excluded.name returning id
        """,
        _key(name, workspace, shared),
    )
    return int(row["id"])


async def writable(database: Database, name: str, workspace: str, shared: bool) -> int:
    row = await database.row(
        "select id from collections where (name, workspace, shared) = (%s, %s, %s)",
        _key(name, workspace, shared),
    )
    if row is None:
        raise _missing(name, "shared " if shared else "private ")
    return int(row["id"])


async def readable(database: Database, name: str, workspace: str) -> int:
    """The workspace's own collection of that name, or else the shared one."""
    row = await database.row(
        "select id from collections where name = %s and (shared or workspace = %s) order by shared",
        [name, workspace],
    )
    if row is None:
        raise _missing(name)
    return int(row["id"])


async def visible(database: Database, workspace: str) -> list[CollectionInfo]:
    rows = await database.rows(
        """
        select name, shared,
            (select count(*) from collection_files where collection = c.id) as files
        from collections c where shared or workspace = %s order by name, shared
        """,
        [workspace],
    )
    return [CollectionInfo(**row) for row in rows]


async def members(database: Database, collection: int, name: str | None = None) -> list[Member]:
    rows = await database.rows(
        """
        select f.name, document, shared
        from collection_files f join collections c on id = collection
        where collection = %(id)s and (%(name)s::text is null or f.name = %(name)s) order by f.name
        """,
        {"id": collection, "name": name},
    )
    return [Member(**row) for row in rows]


async def link(database: Database, collection: int, files: Mapping[str, str]) -> set[str]:
    """Add, by name and hash, the files whose content is stored already. Returns their names."""
    rows = await database.rows(
        f"""
        insert into collection_files
        select %s, name, id
        from unnest(%s::text[], %s::text[]) f (name, id) join documents d using (id)
        order by name for key share of d {_REPLACE} returning name
        """,
        [collection, list(files), list(files.values())],
    )
    return {row["name"] for row in rows}


async def store(
    database: Database, collection: int, files: Mapping[str, Reading], weigh: Weigh
) -> None:
    columns = await asyncio.to_thread(columns_of, files.values(), weigh)
    await database.execute(
        f"""
        with stored as ({INSERT_DOCUMENTS} returning id)
        insert into collection_files select %(collection)s, name, id
        from unnest(%(names)s::text[], %(of)s::text[]) f (name, id) join stored using (id)
        order by name {_REPLACE}
        """,
        {
            **columns,
            "collection": collection,
            "names": list(files),
            "of": [one.id for one in files.values()],
        },
    )


async def unlink(database: Database, collection: int, names: Sequence[str]) -> int:
    rows = await database.rows(
        "delete from collection_files where collection = %s and name = any(%s) returning document",
        [collection, list(names)],
    )
    await sweep(database, [row["document"] for row in rows])
    return len(rows)


async def drop(database: Database, collection: int) -> int:
    held = await members(database, collection)
    await database.execute("delete from collections where id = %s", [collection])
    await sweep(database, [member.document for member in held])
    return len(held)


async def most_about(
    database: Database, collections: Sequence[int], terms: Sequence[str], count: int
) -> list[Member]:
    """The documents in which the terms weigh most, the rarer terms counting for more."""
    rows = await database.rows(
        """
        with files as (
            select distinct on (document) f.name, document, shared
            from collection_files f join collections c on id = collection
            where collection = any(%(collections)s) order by document, shared, f.name
        ), hits as (
            select files.*, weight::real, count(*) over (partition by term)::real as holders
            from files,
                -- The concatenation fetches a document's terms once, not once for each term.
                lateral (select terms || '{}' as own from documents where id = document offset 0) d,
                unnest(%(terms)s::text[]) term, jsonb_extract_path_text(d.own, term) weight
            where weight is not null
        )
        select name, document, shared from hits, (select count(*)::real as total from files) t
        group by 1, 2, 3 order by sum(weight * ln((total + 1) / (holders + 0.5))) desc, name
        limit %(count)s
        """,
        {"collections": list(collections), "terms": list(terms), "count": count},
    )
    return [Member(**row) for row in rows]
