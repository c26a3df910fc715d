CREATE TABLE plugins (
    id uuid PRIMARY KEY,
    name text NOT NULL CONSTRAINT plugins_name_key UNIQUE,
    -- Raised by each change, so that a plan which was made before it is refused.
    revision integer NOT NULL DEFAULT 1,
    -- What its files say. Both are null for a bundled one that is as the release has it.
    manifest jsonb,
    digest text,
    enabled boolean NOT NULL DEFAULT true,
    -- It is enabled, can be read and has its settings. Only then has it rows in `skills` and `mcp_servers`.
    is_active boolean NOT NULL DEFAULT true,
    -- All its settings as one JSON object, since some are secrets.
    sealed_settings text,
    error text,
    updated_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO plugins (id, name)
VALUES ('00000000-0000-7000-8000-000000000002', 'achievements'), ('00000000-0000-7000-8000-000000000003', 'northstar');

CREATE TABLE plugin_files (
    plugin_id uuid REFERENCES plugins ON DELETE CASCADE,
    path text,
    content bytea NOT NULL,
    PRIMARY KEY (plugin_id, path)
);

ALTER TABLE skills
    ADD plugin_id uuid REFERENCES plugins ON DELETE CASCADE,
    ADD origin jsonb,
    -- Each file's SHA-256 as it was installed, by path. What differs from that is a local edit.
    ADD installed_hashes jsonb;
ALTER TABLE mcp_servers ADD plugin_id uuid REFERENCES plugins ON DELETE CASCADE;
ALTER TABLE team ADD skill_registry_url text;
