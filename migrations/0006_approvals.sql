-- What a parked run asks of a person: leave to make a call, or the answer to a question.
CREATE TABLE approvals (
    id uuid PRIMARY KEY,
    run_id uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- The session at the top, which is where a subagent's approvals are shown.
    root_session_id uuid NOT NULL,
    -- The reply that has the call. A call's id alone may come again after a summary.
    reply_id uuid NOT NULL,
    tool_call_id text NOT NULL,
    request jsonb NOT NULL,
    status text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'answered', 'expired', 'cancelled')),
    decision text,
    note text,
    decided_by uuid,
    decided_at timestamptz,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (run_id, reply_id, tool_call_id)
);
CREATE INDEX ON approvals (root_session_id, id);
CREATE INDEX ON approvals (root_session_id) WHERE status = 'waiting';

-- A rule under which calls are no longer asked about, in one session or in one workspace.
CREATE TABLE grants (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    session_id uuid REFERENCES sessions ON DELETE CASCADE,
    rule text NOT NULL,
    description text NOT NULL,
    granted_by uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE NULLS NOT DISTINCT (workspace_id, session_id, rule)
);
CREATE INDEX ON grants (session_id) WHERE session_id IS NOT NULL;
