CREATE TABLE schedules (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL CONSTRAINT schedules_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    owner_id uuid NOT NULL REFERENCES users,
    name text NOT NULL,
    prompt text NOT NULL,
    -- As it was typed, and what that meant then.
    schedule text NOT NULL,
    timing jsonb NOT NULL,
    timezone text NOT NULL,
    workspace_id uuid CONSTRAINT schedules_workspace_fkey REFERENCES workspaces ON DELETE SET NULL,
    profile_id uuid NOT NULL DEFAULT '00000000-0000-7000-8000-000000000001'
        CONSTRAINT schedules_profile_fkey REFERENCES profiles ON DELETE SET DEFAULT,
    model_id uuid CONSTRAINT schedules_model_fkey REFERENCES models ON DELETE SET NULL,
    effort text,
    toolsets jsonb,
    skills text[] NOT NULL,
    repeat integer,
    deliver jsonb,
    keep_days integer,
    status text NOT NULL CHECK (status IN ('active', 'paused', 'finished')),
    paused_reason text,
    next_run_at timestamptz,
    runs integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    last_run_id uuid,
    idempotency_key text,
    request_hash bytea,
    created_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((next_run_at IS NOT NULL) = (status = 'active'))
);
CREATE INDEX ON schedules (next_run_at) WHERE next_run_at IS NOT NULL;
CREATE INDEX ON schedules (scope_id, id);
CREATE INDEX ON schedules (owner_id);
CREATE UNIQUE INDEX schedules_idempotency_key ON schedules (owner_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE firings (
    run_id uuid PRIMARY KEY,
    session_id uuid NOT NULL UNIQUE REFERENCES sessions ON DELETE CASCADE,
    -- Null from the deletion of its schedule until it is pruned.
    schedule_id uuid REFERENCES schedules ON DELETE SET NULL,
    due_at timestamptz NOT NULL,
    triggered_by uuid,
    missed integer NOT NULL,
    missed_since timestamptz,
    skipped integer NOT NULL DEFAULT 0,
    is_silent boolean NOT NULL DEFAULT false
);
-- Whoever writes this row has fired the schedule.
CREATE UNIQUE INDEX ON firings (schedule_id, due_at) WHERE triggered_by IS NULL;
CREATE INDEX ON firings (schedule_id, run_id);

-- A firing is adopted, and so never pruned, once it is imported, continued, commented on or pinned.
CREATE VIEW firing_standings AS
SELECT f.*, s.updated_at, EXISTS (SELECT FROM jobs WHERE session_id = s.id AND finished_at IS NULL) AS is_busy,
       s.source_id IS NOT NULL OR EXISTS (SELECT FROM jobs WHERE session_id = s.id AND id <> f.run_id)
           OR EXISTS (SELECT FROM comments WHERE session_id = s.id) OR EXISTS (SELECT FROM pins WHERE session_id = s.id) AS is_adopted
FROM firings f JOIN sessions s ON s.id = f.session_id;

CREATE VIEW untouched_firings AS SELECT * FROM firing_standings WHERE NOT is_busy AND NOT is_adopted;

CREATE INDEX ON pins (session_id);

-- When a worker last looked for schedules that are due. It is not worth a write to the log.
CREATE UNLOGGED TABLE scheduler (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    beat_at timestamptz NOT NULL
);
