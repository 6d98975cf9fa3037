-- One article, in all its versions, at one destination.
create table posts (
    root_id text not null references runs on delete cascade,
    destination text not null,
    progress json not null default '{}',  -- How far the last sender got.
    holder text,  -- The one sender at work, until its lease runs out.
    lease_until timestamptz not null default now(),
    primary key (root_id, destination)
);

-- A row is written before anything is sent.
create table releases (
    release_id text primary key,  -- Also the id of a webhook's message.
    run_id text not null references runs on delete cascade,
    destination text not null,
    live boolean not null,
    target text not null,
    kind text not null,
    text_sha256 text not null,
    status text not null check (status in ('sending', 'released', 'unclear', 'failed')),
    holder text not null,
    url text,
    state text,
    error text,
    released_by text not null,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    unique (run_id, destination, live)
);
