create table api_keys (
    id text primary key,
    sha256 text not null unique,
    name text not null,
    role text not null check (role in ('writer', 'reviewer', 'admin')),
    workspace text not null,
    created_at timestamptz not null default now(),
    revoked_at timestamptz
);

create table audit_log (
    id bigint generated always as identity,
    workspace text not null,
    at timestamptz not null default now(),
    actor text not null,
    action text not null,
    subject text not null,
    detail json not null,
    primary key (workspace, id)
);
