CREATE TABLE sessions (
    id uuid PRIMARY KEY,
    scope_id uuid NOT NULL REFERENCES scopes ON DELETE CASCADE,
    workspace_id uuid NOT NULL CONSTRAINT sessions_workspace_fkey REFERENCES workspaces,
    kind text NOT NULL CHECK (kind IN ('chat', 'cron', 'subagent', 'api')),
    -- For a subagent: the session that started it, and the one at the top.
    parent_id uuid REFERENCES sessions ON DELETE CASCADE,
    root_id uuid,
    depth integer NOT NULL DEFAULT 0,
    profile_id uuid NOT NULL DEFAULT '00000000-0000-7000-8000-000000000001'
        CONSTRAINT sessions_profile_fkey REFERENCES profiles ON DELETE SET DEFAULT,
    -- Null follows the profile.
    toolsets jsonb,
    todos jsonb,
    goal jsonb,
    title text,
    -- For search. Null while the title is only the first message's first line, which a generated one may replace.
    title_words tsvector,
    tags text[] NOT NULL DEFAULT '{}',
    model_id uuid CONSTRAINT sessions_model_fkey REFERENCES models ON DELETE SET NULL,
    effort text,
    source_id text,
    -- Whether it has a row in `tasks`. It is here so that a statement that locks the session sees it as it is.
    is_task boolean NOT NULL DEFAULT false,
    archived boolean NOT NULL DEFAULT false,
    -- The system prompt, fixed by the first run so that providers' caches keep hitting.
    prompt text,
    -- The profile, its version and the toolsets that the prompt was made for. With others it is made anew.
    prompt_basis text,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    cache_read_tokens bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    cost double precision,
    estimated boolean NOT NULL DEFAULT false,
    context_tokens bigint,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON sessions (scope_id, kind, archived, updated_at, id);
CREATE INDEX ON sessions (scope_id) WHERE is_task;
CREATE INDEX ON sessions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON sessions (root_id) WHERE root_id IS NOT NULL;
CREATE UNIQUE INDEX sessions_source_key ON sessions (scope_id, source_id) WHERE source_id IS NOT NULL;

CREATE TABLE pins (
    user_id uuid REFERENCES users ON DELETE CASCADE,
    session_id uuid CONSTRAINT pins_session_fkey REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (user_id, session_id)
);
CREATE INDEX ON pins (session_id);

CREATE TABLE messages (
    id uuid PRIMARY KEY,
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Null until its run starts, so that a message sent in mid-run never lands among that run's steps.
    number integer,
    run_id uuid,
    role text NOT NULL CHECK (role IN ('system', 'user', 'assistant', 'tool')),
    author_id uuid,
    origin text,
    text text NOT NULL,
    reasoning text,
    -- Each call's arguments are one JSON string in here, so they stay as the model wrote them.
    tool_calls jsonb NOT NULL,
    tool_call_id text,
    tool jsonb,
    attachments jsonb NOT NULL,
    native text,
    summary boolean NOT NULL DEFAULT false,
    kept integer NOT NULL DEFAULT 0,
    incomplete boolean NOT NULL DEFAULT false,
    replaced boolean NOT NULL DEFAULT false,
    -- For search. Each word begins with a mark of the session's scope, so a search never reads others' entries.
    words tsvector,
    created_at timestamptz NOT NULL,
    UNIQUE (session_id, number)
);
CREATE INDEX ON messages (session_id, number) WHERE summary;
-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX ON messages USING gin (words) WITH (gin_pending_list_limit = 1024) WHERE words IS NOT NULL AND number IS NOT NULL;
-- By that mark, for a search to try a scope's newest messages first.
CREATE INDEX ON messages (left((tsvector_to_array(words))[1], 8), created_at) WHERE words IS NOT NULL AND number IS NOT NULL;

-- Long texts are written and read several times faster so. Not every build of Postgres has it.
DO $$
BEGIN
    ALTER TABLE messages ALTER text SET COMPRESSION lz4, ALTER reasoning SET COMPRESSION lz4,
        ALTER tool_calls SET COMPRESSION lz4, ALTER words SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END
$$;

-- Runs. No index names `status` or the lease, so that claiming and renewing
-- are heap-only updates.
CREATE TABLE jobs (
    id uuid PRIMARY KEY,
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
    -- The span that a run's own go on from, as W3C Trace Context writes it.
    trace_parent text,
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

-- The unique index alone would wait for a worker that is writing to the key's first run. That worker may in turn be
-- waiting for the session, which the repeated request has locked. A function reads afresh, and waits for nobody.
CREATE FUNCTION refuse_used_key() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM jobs WHERE user_id = NEW.user_id AND idempotency_key = NEW.idempotency_key) THEN
        RAISE unique_violation USING CONSTRAINT = 'jobs_idempotency_key';
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER key_is_new BEFORE INSERT ON jobs FOR EACH ROW WHEN (NEW.idempotency_key IS NOT NULL)
EXECUTE FUNCTION refuse_used_key();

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

CREATE TABLE budgets (
    scope_id uuid PRIMARY KEY CONSTRAINT budgets_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    monthly_limit double precision NOT NULL CHECK (monthly_limit >= 0),
    set_by_admin boolean NOT NULL,
    -- The month and the state that its last check found.
    checked text
);

-- The ledger up to `spending_summed_until`, by the day in UTC. Nothing adds to it as a call is recorded,
-- since every run of a person's would then wait for the same row.
CREATE TABLE summed_spending (
    day date,
    user_id uuid,
    scope_id uuid,
    model text,
    calls bigint NOT NULL,
    unpriced_calls bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cost double precision,
    PRIMARY KEY (day, user_id, scope_id, model)
);

CREATE VIEW spending AS
SELECT * FROM summed_spending
UNION ALL
SELECT (created_at AT TIME ZONE 'UTC')::date, user_id, scope_id, model, 1, (cost IS NULL)::int, input_tokens, output_tokens,
       cache_read_tokens, cache_write_tokens, cost
FROM model_calls WHERE created_at >= (SELECT spending_summed_until FROM team);
