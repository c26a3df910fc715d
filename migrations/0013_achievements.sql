ALTER TABLE profiles ADD with_achievements boolean NOT NULL DEFAULT false;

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
