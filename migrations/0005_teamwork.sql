-- A session on the board. It is changed only under its session's row lock.
CREATE TABLE tasks (
    id uuid PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    status text NOT NULL CHECK (status IN ('backlog', 'in_progress', 'in_review', 'done')),
    -- Its latest work has succeeded, and no more is queued.
    has_result boolean NOT NULL,
    since timestamptz NOT NULL DEFAULT now(),
    owner_id uuid NOT NULL REFERENCES users,
    reviewer_id uuid REFERENCES users,
    -- What is to be sent when it starts, and for how many turns if that is a goal.
    brief text,
    goal_turns integer,
    round integer NOT NULL DEFAULT 1,
    round_began timestamptz NOT NULL DEFAULT '-infinity',
    CHECK (status <> 'in_review' OR has_result)
);
CREATE INDEX ON tasks (status, since);

-- Admits the run whose turn it now is in a workspace. The lock waits for one that is being accepted.
CREATE FUNCTION pass_turn(workspace uuid, runs_per_user integer) RETURNS uuid[] LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(uuid_hash_extended(workspace, 0));
    RETURN admit_runs(
        (SELECT user_id FROM jobs WHERE turn_in = workspace AND finished_at IS NULL ORDER BY position LIMIT 1),
        NULL, runs_per_user);
END
$$;

-- What one run did to one file. The versions name objects in the workspace's snapshots.
CREATE TABLE file_changes (
    run_id uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    place bigint GENERATED ALWAYS AS IDENTITY,
    path text NOT NULL,
    session_id uuid NOT NULL,
    -- Never a copy, but its original.
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    before jsonb,
    after jsonb,
    added integer NOT NULL,
    removed integer NOT NULL,
    undone boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON file_changes (run_id);
CREATE INDEX ON file_changes (session_id, created_at);
CREATE INDEX ON file_changes (workspace_id);

-- What people say to each other in a session, and how its task was moved. The agent sees none of it.
CREATE TABLE comments (
    id uuid PRIMARY KEY,
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    author_id uuid,
    text text NOT NULL,
    mentions uuid[] NOT NULL DEFAULT '{}',
    moved_to text,
    after_number integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON comments (session_id, id);
CREATE INDEX ON comments USING gin (mentions) WHERE mentions <> '{}';

CREATE TABLE read_marks (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    session_id uuid CONSTRAINT read_marks_session_fkey REFERENCES sessions ON DELETE CASCADE,
    read_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, session_id)
);
CREATE INDEX ON read_marks (session_id);

-- What a person has taken out of their inbox.
CREATE TABLE dismissals (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    item_id uuid,
    PRIMARY KEY (user_id, item_id)
);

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

-- When a worker last looked for schedules that are due. It is not worth a write to the log.
CREATE UNLOGGED TABLE scheduler (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    beat_at timestamptz NOT NULL
);

CREATE TABLE webhooks (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    name text NOT NULL,
    format text NOT NULL,
    host text NOT NULL,
    sealed_url text NOT NULL,
    sealed_secret text NOT NULL,
    app_url text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON webhooks (user_id);

CREATE TABLE push_subscriptions (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Signing out ends it. Null if it was made with an API key.
    login_id uuid REFERENCES logins ON DELETE CASCADE,
    name text NOT NULL,
    endpoint text NOT NULL UNIQUE,
    public_key text NOT NULL,
    sealed_auth text NOT NULL,
    app_url text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON push_subscriptions (user_id);
CREATE INDEX ON push_subscriptions (login_id);

CREATE TABLE notifications (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    kind text NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    path text NOT NULL,
    -- Its text comes from this session, so it is shown and sent only while its person can see that.
    session_id uuid REFERENCES sessions ON DELETE CASCADE,
    -- The firing's run, the approval or the comment.
    cause_id uuid,
    in_app boolean NOT NULL,
    is_read boolean NOT NULL DEFAULT false,
    -- Any change clears it, and a worker then tells the person's open tabs.
    is_announced boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON notifications (user_id, id);
CREATE INDEX ON notifications (user_id) WHERE in_app AND NOT is_read;
CREATE INDEX ON notifications (session_id);
CREATE INDEX ON notifications (cause_id);
CREATE INDEX ON notifications (id) WHERE NOT is_announced;

CREATE VIEW visible_notifications AS
SELECT * FROM notifications n
WHERE session_id IS NULL OR EXISTS (
    SELECT FROM sessions s WHERE s.id = n.session_id AND (s.scope_id = n.user_id
        OR EXISTS (SELECT FROM project_members WHERE project_id = s.scope_id AND user_id = n.user_id)));

-- A job that takes a notification, or a letter with a link that works once, to one place.
CREATE TABLE deliveries (
    id uuid PRIMARY KEY,
    notification_id uuid REFERENCES notifications ON DELETE CASCADE,
    -- Removed when the delivery ends.
    sealed_letter text,
    channel text NOT NULL,
    -- The webhook, the subscription, the person or the invitation. It may be gone.
    target_id uuid NOT NULL,
    target text NOT NULL,
    title text NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    -- Raised by each claim, and named by the write that follows it.
    attempts integer NOT NULL DEFAULT 0,
    -- When it is next tried. A claim moves this on, as a lease.
    due_at timestamptz DEFAULT now(),
    is_claimed boolean NOT NULL DEFAULT false,
    error text,
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    CHECK ((due_at IS NOT NULL) = (status = 'pending'))
);
CREATE INDEX ON deliveries (notification_id, id);
CREATE INDEX ON deliveries (due_at) WHERE due_at IS NOT NULL;
