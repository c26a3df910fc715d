-- What each worker says of itself. Nothing depends on it but what operators are shown.
CREATE UNLOGGED TABLE workers (
    id uuid PRIMARY KEY,
    report jsonb NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL,
    alive_until timestamptz NOT NULL
);

-- Folders of the volume whose rows are gone. Whoever deletes a row removes its folder at once, and a worker
-- does so again a little later, in case that process died or a run was still writing there.
CREATE TABLE discarded_folders (
    path text NOT NULL,
    discarded_at timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION discard_folder() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'workspaces' THEN
        INSERT INTO discarded_folders VALUES ('workspaces/' || OLD.folder);
    ELSE
        INSERT INTO discarded_folders VALUES (TG_ARGV[0] || '/' || OLD.id);
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER discarded AFTER DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION discard_folder('sessions');
CREATE TRIGGER discarded AFTER DELETE ON mcp_servers FOR EACH ROW EXECUTE FUNCTION discard_folder('mcp');
CREATE TRIGGER discarded AFTER DELETE ON workspaces FOR EACH ROW WHEN (OLD.copy_of IS NULL) EXECUTE FUNCTION discard_folder();
CREATE TRIGGER discarded AFTER DELETE ON imports FOR EACH ROW WHEN (OLD.has_files) EXECUTE FUNCTION discard_folder('imports');
