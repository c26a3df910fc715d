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
