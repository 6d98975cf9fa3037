create table calls (
    id bigint generated always as identity,
    run_id text not null references runs on delete cascade,
    key text not null,
    fault text,
    set_aside boolean not null default false,  -- By a retry, which then makes the call anew.
    in_trail boolean not null default false,  -- A faulty call of a stage that went on to finish.
    recorded json not null,
    primary key (run_id, id)
);

create unique index calls_by_key on calls (run_id, key) where not set_aside;

create table events (
    id bigint generated always as identity,
    run_id text not null references runs on delete cascade,
    kind text not null,
    event json not null,
    primary key (run_id, id)
);

create table stages (
    id bigint generated always as identity,
    run_id text not null references runs on delete cascade,
    workspace text not null,
    position integer,  -- In the run's trail. A visit that failed has none.
    stage text not null,
    failure text,
    seconds double precision not null,
    calls integer not null,
    tokens bigint not null,
    dollars double precision not null,
    repairs integer not null,
    faults integer not null,  -- Calls that failed or whose reply was refused.
    record json not null,
    created_at timestamptz not null default now(),
    primary key (run_id, id),
    unique (run_id, position)
);

create index stages_by_age on stages (workspace, created_at)
    include (stage, position, failure, seconds, calls, tokens, dollars, repairs);
create index stages_in_trouble on stages (workspace, created_at)
    where failure is not null or repairs > 0 or faults > 0;
