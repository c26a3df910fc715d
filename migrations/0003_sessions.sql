CREATE TABLE sessions (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL REFERENCES scopes ON DELETE CASCADE,
    workspace_id uuid NOT NULL REFERENCES workspaces,
    kind text NOT NULL CHECK (kind IN ('chat', 'cron', 'subagent', 'api')),
    title text,
    model_id uuid CONSTRAINT sessions_model_fkey REFERENCES models ON DELETE SET NULL,
    source_id text,
    archived boolean NOT NULL DEFAULT false,
    -- The system prompt, fixed by the first run so that providers' caches keep hitting.
    prompt text,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    cache_read_tokens bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    cost double precision,
    estimated boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON sessions (scope_id, kind, archived, updated_at, id);

CREATE TABLE messages (
    id uuid PRIMARY KEY,
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Null until its run starts, so that a message sent in mid-run never lands among that run's steps.
    number integer,
    run_id uuid,
    role text NOT NULL CHECK (role IN ('system', 'user', 'assistant', 'tool')),
    author_id uuid,
    text text NOT NULL,
    reasoning text,
    -- Each call's arguments are one JSON string in here, so they stay as the model wrote them.
    tool_calls jsonb NOT NULL,
    tool_call_id text,
    tool jsonb,
    attachments jsonb NOT NULL,
    native text,
    summary boolean NOT NULL DEFAULT false,
    incomplete boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL,
    UNIQUE (session_id, number)
);
