CREATE TABLE workspaces (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    -- Random and unrelated to the id, so that a command cannot name another workspace's folder.
    folder text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text, '-', ''),
    -- Set for an existing folder that an admin registered. No two of these lie in each other.
    registered_path text,
    -- Set for a task's own copy.
    copy_of uuid REFERENCES workspaces ON DELETE CASCADE,
    is_default boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Null leaves the network open. Otherwise these are the only hosts, and none closes it.
    allowed_hosts text[]
);
CREATE INDEX ON workspaces (scope_id, id);

CREATE TABLE workspace_secrets (
    workspace_id uuid CONSTRAINT workspace_secrets_workspace_fkey REFERENCES workspaces ON DELETE CASCADE,
    name text,
    sealed_value text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, name)
);

CREATE TABLE profiles (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL CONSTRAINT profiles_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    description text NOT NULL DEFAULT '',
    persona text NOT NULL DEFAULT '',
    model_id uuid CONSTRAINT profiles_model_fkey REFERENCES models ON DELETE SET NULL,
    -- One that has been deleted is passed over.
    fallback_model_ids uuid[] NOT NULL DEFAULT '{}',
    effort text,
    -- Null means all, those of later releases included.
    toolsets jsonb,
    skills text[],
    approval_policy text NOT NULL DEFAULT 'risky',
    version integer NOT NULL DEFAULT 1,
    created_at timestamptz NOT NULL DEFAULT now(),
    with_achievements boolean NOT NULL DEFAULT false,
    CONSTRAINT profiles_name_key UNIQUE (scope_id, name)
);
INSERT INTO profiles (id, scope_id, name, description)
VALUES ('00000000-0000-7000-8000-000000000001', '00000000-0000-0000-0000-000000000000', 'stoa', 'The default agent');

ALTER TABLE users ADD default_profile_id uuid CONSTRAINT users_profile_fkey REFERENCES profiles ON DELETE SET NULL;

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

CREATE TABLE skills (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL CONSTRAINT skills_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    description text NOT NULL,
    category text,
    -- Raised by a change to any of its files.
    version integer NOT NULL DEFAULT 1,
    -- Who made the last change, or for whom the agent did, and then in which session.
    author_id uuid,
    session_id uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    plugin_id uuid REFERENCES plugins ON DELETE CASCADE,
    origin jsonb,
    -- Each file's SHA-256 as it was installed, by path. What differs from that is a local edit.
    installed_hashes jsonb,
    CONSTRAINT skills_name_key UNIQUE (scope_id, name)
);

-- SKILL.md is one of them.
CREATE TABLE skill_files (
    skill_id uuid REFERENCES skills ON DELETE CASCADE,
    path text,
    content bytea NOT NULL,
    sha256 bytea NOT NULL GENERATED ALWAYS AS (sha256(content)) STORED,
    PRIMARY KEY (skill_id, path)
);

CREATE TABLE memories (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL CONSTRAINT memories_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    profile_id uuid NOT NULL CONSTRAINT memories_profile_fkey REFERENCES profiles ON DELETE CASCADE,
    target text NOT NULL CHECK (target IN ('memory', 'user')),
    -- Names its current row in `memory_versions`.
    version integer NOT NULL
);
CREATE INDEX ON memories (scope_id, profile_id, id);

CREATE TABLE memory_versions (
    memory_id uuid REFERENCES memories ON DELETE CASCADE,
    version integer,
    text text NOT NULL,
    removed boolean NOT NULL,
    author_id uuid,
    -- Set when the agent made the change. The session may be gone.
    session_id uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (memory_id, version)
);

CREATE TABLE mcp_servers (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL CONSTRAINT mcp_servers_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    transport jsonb NOT NULL,
    -- Its headers or its variables: the names, and the whole map sealed.
    credential_names text[] NOT NULL,
    sealed_credentials text NOT NULL,
    filter jsonb NOT NULL,
    enabled boolean NOT NULL,
    timeout_seconds integer NOT NULL,
    -- Raised by each change, so that a check of the old settings is not recorded.
    version integer NOT NULL DEFAULT 1,
    -- What the last check found. Runs offer these without connecting. Text, since the order of keys matters.
    tools text NOT NULL DEFAULT '[]',
    error text,
    checked_at timestamptz,
    -- When a worker may take up the check that was asked for. Taking it moves this on, as a lease.
    check_due timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    plugin_id uuid REFERENCES plugins ON DELETE CASCADE,
    CONSTRAINT mcp_servers_name_key UNIQUE (scope_id, name)
);
CREATE INDEX ON mcp_servers (check_due) WHERE check_due IS NOT NULL;

-- The last audit of each profile in each workspace.
CREATE TABLE audits (
    workspace_id uuid CONSTRAINT audits_workspace_fkey REFERENCES workspaces ON DELETE CASCADE,
    profile_id uuid CONSTRAINT audits_profile_fkey REFERENCES profiles ON DELETE CASCADE,
    -- What has been asked for.
    scope text NOT NULL,
    -- When a worker may take it up. Taking it moves this on, as a lease.
    due_at timestamptz,
    -- Raised by each request and each claim, so that an older audit cannot overwrite a newer one.
    attempt integer NOT NULL DEFAULT 0,
    claims integer NOT NULL DEFAULT 0,
    report text,
    error text,
    finished_at timestamptz,
    PRIMARY KEY (workspace_id, profile_id)
);
CREATE INDEX ON audits (due_at) WHERE due_at IS NOT NULL;

-- A finding's id is a hash of its passages, so one whose text changes is no longer dismissed.
CREATE TABLE dismissed_findings (
    workspace_id uuid CONSTRAINT dismissed_findings_workspace_fkey REFERENCES workspaces ON DELETE CASCADE,
    finding_id text,
    PRIMARY KEY (workspace_id, finding_id)
);
