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

-- Sessions that have messages to count. A turn pays for this one insert and no more. A row is deleted by the
-- transaction that stores the counts, so nothing is counted twice, and a scan that is killed goes on.
CREATE TABLE uncounted (
    user_id uuid NOT NULL,
    -- Null asks for the record to be added up again from its tallies.
    session_id uuid,
    from_the_start boolean NOT NULL DEFAULT false
);
CREATE INDEX ON uncounted (user_id, from_the_start);

CREATE FUNCTION note_uncounted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'jobs' THEN
        INSERT INTO uncounted VALUES (NEW.user_id, NEW.session_id);
    ELSE
        INSERT INTO uncounted VALUES (NEW.id);
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER uncounted AFTER UPDATE OF finished_at ON jobs FOR EACH ROW
WHEN (OLD.finished_at IS NULL AND NEW.finished_at IS NOT NULL) EXECUTE FUNCTION note_uncounted();
CREATE TRIGGER uncounted AFTER UPDATE OF timezone ON users FOR EACH ROW
WHEN (OLD.timezone IS DISTINCT FROM NEW.timezone) EXECUTE FUNCTION note_uncounted();

-- What one person did in one session. It has numbers and no text, and outlives the session.
CREATE TABLE tallies (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    session_id uuid,
    -- The number of the last message that has been counted.
    through integer NOT NULL,
    -- For an import: how many messages it had, and the fingerprints of those that no other tally has counted.
    source_id text,
    generation integer NOT NULL,
    imported integer NOT NULL,
    counted bytea NOT NULL,
    is_copy boolean NOT NULL,
    -- Its import was undone. It is taken out of the record, and then deleted.
    is_void boolean NOT NULL DEFAULT false,
    tally text NOT NULL,
    PRIMARY KEY (user_id, session_id)
);
CREATE INDEX ON tallies (user_id, source_id) WHERE source_id IS NOT NULL;
CREATE INDEX ON tallies (user_id) WHERE is_void;

CREATE TABLE achievement_records (
    user_id uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    record text,
    counted_at timestamptz,
    error text,
    scans integer NOT NULL DEFAULT 0,
    scan_total integer NOT NULL DEFAULT 0,
    scan_started_at timestamptz,
    scan_finished_at timestamptz
);

-- What Hermes had awarded.
CREATE TABLE imported_unlocks (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    badge text,
    tier text,
    unlocked_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, badge)
);
