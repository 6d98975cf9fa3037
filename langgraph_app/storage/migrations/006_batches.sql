-- A batch's rows are ordinary runs, with ids made from their briefs. Only the choice among a
-- row's candidates needs a home of its own.
create table batch_choices (
    id text primary key,
    run_id text references runs on delete cascade,  -- Null when the judge failed.
    choice json not null,
    created_at timestamptz not null default now()
);

create index batch_choices_by_run on batch_choices (run_id);
