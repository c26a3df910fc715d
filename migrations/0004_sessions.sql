CREATE TABLE sessions (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL REFERENCES scopes ON DELETE CASCADE,
    workspace_id uuid NOT NULL CONSTRAINT sessions_workspace_fkey REFERENCES workspaces,
    kind text NOT NULL CHECK (kind IN ('chat', 'cron', 'subagent', 'api')),
    -- For a subagent: the session that started it, and the one at the top.
    parent_id uuid REFERENCES sessions ON DELETE CASCADE,
    root_id uuid,
    depth integer NOT NULL DEFAULT 0,
    profile_id uuid NOT NULL DEFAULT '00000000-0000-7000-8000-000000000001'
        CONSTRAINT sessions_profile_fkey REFERENCES profiles ON DELETE SET DEFAULT,
    -- Null follows the profile.
    toolsets jsonb,
    todos jsonb,
    goal jsonb,
    title text,
    -- For search. Null while the title is only the first message's first line, which a generated one may replace.
    title_words tsvector,
    tags text[] NOT NULL DEFAULT '{}',
    model_id uuid CONSTRAINT sessions_model_fkey REFERENCES models ON DELETE SET NULL,
    effort text,
    source_id text,
    -- Whether it has a row in `tasks`. It is here so that a statement that locks the session sees it as it is.
    is_task boolean NOT NULL DEFAULT false,
    archived boolean NOT NULL DEFAULT false,
    -- The system prompt, fixed by the first run so that providers' caches keep hitting.
    prompt text,
    -- The profile, its version and the toolsets that the prompt was made for. With others it is made anew.
    prompt_basis text,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    cache_read_tokens bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    cost double precision,
    estimated boolean NOT NULL DEFAULT false,
    context_tokens bigint,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON sessions (scope_id, kind, archived, updated_at, id);
CREATE INDEX ON sessions (scope_id) WHERE is_task;
CREATE INDEX ON sessions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON sessions (root_id) WHERE root_id IS NOT NULL;

CREATE TABLE pins (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    session_id uuid CONSTRAINT pins_session_fkey REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (user_id, session_id)
);

CREATE TABLE messages (
    id uuid PRIMARY KEY,
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Null until its run starts, so that a message sent in mid-run never lands among that run's steps.
    number integer,
    run_id uuid,
    role text NOT NULL CHECK (role IN ('system', 'user', 'assistant', 'tool')),
    author_id uuid,
    origin text,
    text text NOT NULL,
    reasoning text,
    -- Each call's arguments are one JSON string in here, so they stay as the model wrote them.
    tool_calls jsonb NOT NULL,
    tool_call_id text,
    tool jsonb,
    attachments jsonb NOT NULL,
    native text,
    summary boolean NOT NULL DEFAULT false,
    kept integer NOT NULL DEFAULT 0,
    incomplete boolean NOT NULL DEFAULT false,
    replaced boolean NOT NULL DEFAULT false,
    -- For search. Each word begins with a mark of the session's scope, so a search never reads others' entries.
    words tsvector,
    created_at timestamptz NOT NULL,
    UNIQUE (session_id, number)
);
CREATE INDEX ON messages (session_id, number) WHERE summary;
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX ON messages USING gin (words) WITH (gin_pending_list_limit = 1024) WHERE words IS NOT NULL AND number IS NOT NULL;
