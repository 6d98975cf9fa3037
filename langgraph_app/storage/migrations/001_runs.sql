-- Documents are `json`, not `jsonb`: it keeps their key order, and can hold an escaped NUL.

create table runs (
    id text primary key,
    number bigint generated always as identity,  -- The order of creation, for paging.
    workspace text not null,
    pipeline text not null,
    title text not null,
    words tsvector not null,  -- What a search of the library matches.
    input json not null,
    sources text not null default '',  -- The id of the stored copy of its sources.
    created_by text not null,
    parent_id text references runs,
    root_id text not null,  -- The first version. All versions share it.
    version integer not null default 1,
    revision json,
    status text not null default 'queued' check (
        status in ('queued', 'running', 'awaiting_review', 'published', 'failed', 'cancelled')
    ),
    review integer not null default 0,  -- The number of its latest review.
    route text[] not null default '{}',
    cost json not null default '{}',
    seconds double precision not null default 0,
    error json,
    error_detail text not null default '',
    out json,  -- Where the command that began the run was asked to write its files.
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),

    -- Whoever claims a run raises its epoch, and every write names the epoch that it expects.
    epoch integer not null default 0,
    holder text,
    lease_until timestamptz,
    takeovers integer not null default 0,
    for_workers boolean not null,  -- Otherwise a command drives it, and no worker takes it over.
    pruned boolean not null default false,
    unique (root_id, version)
) with (fillfactor = 80);

create index runs_by_age on runs (workspace, number);
create index runs_by_status on runs (status, workspace, number);
create index runs_by_words on runs using gin (words);
create index runs_to_prune on runs (status) where not pruned;

-- The state as it was when the run last stopped. It outlives the checkpoints.
create table run_results (
    run_id text primary key references runs on delete cascade,
    state json not null,
    publication json
);

create function copydesk_fence(run text, expected integer) returns void language plpgsql as $$
begin
    perform from runs where id = run and epoch = expected for no key update;
    if not found then
        raise exception 'epoch % of run % is over', expected, run using errcode = 'CD001';
    end if;
end
$$;

create table reviews (
    run_id text not null references runs on delete cascade,
    number integer not null,
    interrupt_id text not null,
    text_sha256 text not null,
    request json not null,
    created_at timestamptz not null default now(),
    decision json,
    decided_at timestamptz,
    primary key (run_id, number)
);
