-- What a file says, under the hash of its content. A row is reached only through a collection or
-- a snapshot, and is deleted when none holds it.
create table documents (
    id text primary key,
    reading text not null,
    terms jsonb not null
);
-- A search looks into the terms of every document of a collection, so they are not compressed.
alter table documents alter column terms set storage external;

create table collections (
    id bigint generated always as identity primary key,
    shared boolean not null,
    workspace text not null check (not shared or workspace = ''),
    name text not null,
    unique (name, workspace, shared)
);

create table collection_files (
    collection bigint not null references collections on delete cascade,
    name text not null,
    document text not null references documents,
    primary key (collection, name)
);
create index on collection_files (document);

-- The sources of a run, as they were when it was created.
create table snapshots (
    id text primary key,
    manifest text not null,
    created_at timestamptz not null default now()
);

create table snapshot_documents (
    snapshot text not null references snapshots on delete cascade,
    document text not null references documents,
    primary key (snapshot, document)
);
create index on snapshot_documents (document);
