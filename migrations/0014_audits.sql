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
