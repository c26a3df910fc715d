CREATE TABLE imports (
    id uuid PRIMARY KEY,
    -- Only they see it, wherever its things go.
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    scope_id uuid NOT NULL CONSTRAINT imports_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    status text NOT NULL DEFAULT 'open',
    dry_run boolean NOT NULL,
    kinds jsonb,
    with_secrets boolean NOT NULL,
    has_files boolean NOT NULL DEFAULT false,
    done integer NOT NULL DEFAULT 0,
    total integer NOT NULL DEFAULT 0,
    error text,
    attempt integer NOT NULL DEFAULT 0,
    -- Claims since it last got further.
    stalls integer NOT NULL DEFAULT 0,
    -- When a worker may take it up. Taking it moves this on, as a lease.
    due_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);
CREATE INDEX ON imports (user_id, id);
CREATE INDEX ON imports (due_at) WHERE due_at IS NOT NULL;
CREATE TRIGGER discarded AFTER DELETE ON imports FOR EACH ROW WHEN (OLD.has_files) EXECUTE FUNCTION discard_folder('imports');

-- What became of each item. It commits with the item, so one that is sent again is not counted again.
CREATE TABLE import_items (
    import_id uuid REFERENCES imports ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    source_id text NOT NULL,
    name text NOT NULL,
    outcome text NOT NULL,
    note text,
    thing_id uuid,
    -- This import created the thing, and so an undo removes it.
    made boolean NOT NULL,
    -- The thing's own, as this import left it, and a hash of the item. They tell which side has changed since.
    version integer,
    fingerprint bytea,
    kept boolean NOT NULL DEFAULT false,
    PRIMARY KEY (import_id, number)
);
CREATE UNIQUE INDEX ON import_items (source_id, kind, import_id, (outcome = 'refused'));
CREATE INDEX ON import_items (thing_id) WHERE kind <> 'conversation';

CREATE UNIQUE INDEX sessions_source_key ON sessions (scope_id, source_id) WHERE source_id IS NOT NULL;

-- The last read of a conversation. A fork has a row too, and the newest row is the one that later reads meet.
CREATE TABLE imported_sessions (
    session_id uuid PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    user_id uuid NOT NULL,
    source_id text NOT NULL,
    -- The ids of its later sessions. One becomes a root when Hermes prunes those before it.
    continuations text[] NOT NULL,
    reading text NOT NULL,
    -- Eight bytes for each message.
    fingerprints bytea NOT NULL,
    -- Raised when messages are replaced, and not just added.
    generation integer NOT NULL DEFAULT 0,
    last_at timestamptz NOT NULL,
    models text[] NOT NULL,
    profile text NOT NULL,
    -- As they were read. Where the session's differ, a person has changed them, and that stands.
    title text,
    archived boolean NOT NULL,
    profile_id uuid NOT NULL,
    -- The title that an import last gave the session, which for a fork or a task is another.
    given_title text
);
CREATE INDEX ON imported_sessions (source_id);
CREATE INDEX ON imported_sessions (user_id);
CREATE INDEX ON imported_sessions USING gin (continuations) WITH (fastupdate = off) WHERE continuations <> '{}';

-- Long texts are written and read several times faster so. Not every build of Postgres has it.
DO $$
BEGIN
    ALTER TABLE messages ALTER text SET COMPRESSION lz4, ALTER reasoning SET COMPRESSION lz4,
        ALTER tool_calls SET COMPRESSION lz4, ALTER words SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END
$$;
