-- Whatever a worker does. No index names `status` or the lease, so that claiming and renewing
-- are heap-only updates.
CREATE TABLE jobs (
    id uuid PRIMARY KEY,
    kind text NOT NULL DEFAULT 'run' CHECK (kind IN ('run')),
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    message_id uuid NOT NULL,
    -- Taken under the session's row lock, so it is the order in which the session's runs commit.
    position bigint GENERATED ALWAYS AS IDENTITY,
    status text NOT NULL DEFAULT 'queued'
        CHECK (status IN ('queued', 'running', 'waiting', 'succeeded', 'failed', 'cancelled')),
    admitted boolean NOT NULL DEFAULT false,
    enqueued_at timestamptz,
    -- Raised by each claim. Every write of a worker names it, which fences off the workers before.
    attempt integer NOT NULL DEFAULT 0,
    lease_until timestamptz,
    -- Leases that have run out since the last commit.
    stalls integer NOT NULL DEFAULT 0,
    -- The tool call that may be having its effect right now, and so must never be repeated.
    started_call text,
    cancel_requested boolean NOT NULL DEFAULT false,
    cancelled_by uuid,
    -- Its message is to join the session's running run, and has once `joined_run_id` is set.
    steers boolean NOT NULL DEFAULT false,
    joined_run_id uuid,
    -- What a slash command has it do first.
    opening jsonb,
    -- Whether it asks the model, and so can move its task.
    is_work boolean NOT NULL DEFAULT true,
    -- For a task's run: the workspace in which it takes its turn.
    turn_in uuid,
    -- Why its changes to files could not be recorded.
    untracked text,
    -- It is skipped unless this run has succeeded.
    after_run_id uuid,
    -- What it is parked for, kept until its next commit.
    waits_for text,
    -- Its subagents that have not finished.
    awaited integer NOT NULL DEFAULT 0,
    -- For a subagent: the run, the reply and the call that started it.
    parent_id uuid,
    parent_reply_id uuid,
    parent_call_id text,
    error_code text,
    error text,
    idempotency_key text,
    request_hash bytea,
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    finished_at timestamptz,
    CHECK ((finished_at IS NOT NULL) = (status IN ('succeeded', 'failed', 'cancelled')))
) WITH (fillfactor = 80);
CREATE INDEX ON jobs (session_id, id);
CREATE INDEX ON jobs (session_id, position) WHERE finished_at IS NULL;
CREATE INDEX ON jobs (user_id, admitted, position) WHERE finished_at IS NULL;
CREATE INDEX ON jobs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON jobs (turn_in, position) WHERE turn_in IS NOT NULL AND finished_at IS NULL;
CREATE INDEX ON jobs (user_id, id) WHERE error_code IS NOT NULL;
CREATE UNIQUE INDEX jobs_idempotency_key ON jobs (user_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX ON jobs (user_id, request_hash) WHERE idempotency_key IS NULL AND request_hash IS NOT NULL;

-- Queues a parked parent with the end of its last subagent, whichever statement ends that. It fires
-- BEFORE, so that the same statement's `admit_runs` sees the parent. A subagent is locked before its parent.
CREATE FUNCTION count_finished_subagent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE jobs SET awaited = awaited - 1, status = CASE WHEN awaited = 1 AND status = 'waiting' THEN 'queued' ELSE status END
    WHERE id = NEW.parent_id;
    RETURN NEW;
END
$$;
CREATE TRIGGER subagent_finished BEFORE UPDATE OF finished_at ON jobs FOR EACH ROW
WHEN (NEW.parent_id IS NOT NULL AND OLD.finished_at IS NULL AND NEW.finished_at IS NOT NULL)
EXECUTE FUNCTION count_finished_subagent();

-- The ledger. It has no foreign keys because what was spent outlives the session and the model.
CREATE TABLE model_calls (
    id uuid PRIMARY KEY,
    -- Null for the call that makes a title.
    run_id uuid,
    user_id uuid NOT NULL,
    scope_id uuid NOT NULL,
    model_id uuid NOT NULL,
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cost double precision,
    estimated boolean NOT NULL,
    -- Its prompt was not the conversation, and so says nothing of how full the window is.
    is_side boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON model_calls (run_id);
CREATE INDEX ON model_calls (created_at);

-- Admits the runs that may now go on the queue, and returns their ids: those that are next in their
-- session, and for a task in its workspace, while their person is under the limit. It looks at `person`, and at whoever is next in
-- `in_session`.
--
-- It is a function because it must take a fresh snapshot after each lock, and that lock must not
-- be held across a round trip. Callers lock in the order job, session, workspace, person; it never waits for a job.
--
-- Nor may the lock be held while the disk syncs, or one person's runs would each wait for a sync of
-- their own. So the transaction commits without waiting, and the caller MUST wait afterwards, before
-- it tells anyone (`await_disk` in the store).
CREATE FUNCTION admit_runs(person uuid, in_session uuid, runs_per_user integer) RETURNS uuid[]
LANGUAGE plpgsql
-- The unfinished jobs are always a sliver of the table, whatever its statistics say.
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
DECLARE
    candidate uuid;
    ids uuid[] := '{}';
BEGIN
    SET LOCAL synchronous_commit = off;
    FOR candidate IN
        SELECT person
        UNION (SELECT user_id FROM jobs WHERE session_id = in_session AND finished_at IS NULL ORDER BY position LIMIT 1)
        ORDER BY 1
    LOOP
        PERFORM pg_advisory_xact_lock(uuid_hash_extended(candidate, 0));
        CONTINUE WHEN NOT EXISTS (SELECT FROM jobs WHERE user_id = candidate AND NOT admitted AND finished_at IS NULL);

        WITH changed AS (
            UPDATE jobs SET admitted = true, enqueued_at = clock_timestamp()
            WHERE id = ANY (ARRAY (
                SELECT id FROM jobs next
                WHERE user_id = candidate AND NOT admitted AND finished_at IS NULL AND status = 'queued'
                  AND position = (SELECT min(position) FROM jobs WHERE session_id = next.session_id AND finished_at IS NULL)
                  AND (turn_in IS NULL OR attempt > 0 OR NOT EXISTS (
                      SELECT FROM jobs other WHERE other.turn_in = next.turn_in AND other.finished_at IS NULL
                        AND (other.position < next.position OR other.admitted OR other.attempt > 0)))
                ORDER BY position
                LIMIT greatest(0, runs_per_user - (
                    SELECT count(*) FROM jobs WHERE user_id = candidate AND admitted AND finished_at IS NULL))
                FOR NO KEY UPDATE SKIP LOCKED))
            RETURNING id, position
        )
        SELECT ids || ARRAY (SELECT id FROM changed ORDER BY position) INTO ids;
    END LOOP;
    RETURN ids;
END
$$;
