CREATE TABLE invitations (
    id uuid PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    email text,
    role text NOT NULL,
    project_id uuid REFERENCES projects ON DELETE SET NULL,
    project_role text NOT NULL,
    created_by uuid NOT NULL REFERENCES users,
    expires_at timestamptz NOT NULL
);

CREATE TABLE password_resets (
    user_id uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    hash bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

ALTER TABLE team ADD sso jsonb, ADD sealed_sso_secret text, ADD spending_summed_until timestamptz NOT NULL DEFAULT '-infinity';

CREATE TABLE budgets (
    scope_id uuid PRIMARY KEY CONSTRAINT budgets_scope_fkey REFERENCES scopes ON DELETE CASCADE,
    monthly_limit double precision NOT NULL CHECK (monthly_limit >= 0),
    set_by_admin boolean NOT NULL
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

-- Names are copied in, so that an entry outlives what it speaks of.
CREATE TABLE activity (
    id uuid PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor_id uuid,
    actor_name text,
    category text NOT NULL,
    action text NOT NULL,
    subject_id uuid,
    summary text NOT NULL,
    project_id uuid,
    project_name text,
    address text
);
CREATE INDEX ON activity (actor_id, id);
CREATE INDEX ON activity (project_id, id) WHERE project_id IS NOT NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE '% is append-only', TG_TABLE_NAME;
END
$$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON activity EXECUTE FUNCTION refuse_change();
