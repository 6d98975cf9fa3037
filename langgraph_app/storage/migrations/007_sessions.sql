-- Who is signed in to the desk. Only the hash of each secret is kept.
create table desk_sessions (
    sha256 text primary key,
    is_link boolean not null,  -- A sign-in link: good for one exchange, and never as a cookie.
    key_id text references api_keys,  -- Revoking the key ends the session.
    name text not null,
    role text not null check (role in ('writer', 'reviewer', 'admin')),
    workspace text not null,
    expires_at timestamptz not null
);
