-- Who owns a thing: one user, one project, or the team. A user's or a project's scope has that
-- user's or project's id; the team's has the nil id.
CREATE TABLE scopes (
    id uuid PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('user', 'project', 'team'))
);
INSERT INTO scopes VALUES ('00000000-0000-0000-0000-000000000000', 'team');

CREATE TABLE users (
    id uuid PRIMARY KEY REFERENCES scopes ON DELETE CASCADE,
    email text NOT NULL CONSTRAINT users_email_key UNIQUE,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('admin', 'member')),
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'disabled', 'removed')),
    password_hash text,
    -- An admin or the identity provider has said that the address is theirs.
    is_vouched_for boolean NOT NULL,
    sso_issuer text,
    sso_subject text,
    default_model_id uuid CONSTRAINT users_model_fkey REFERENCES models ON DELETE SET NULL,
    default_effort text,
    send_key text NOT NULL DEFAULT 'enter',
    theme text NOT NULL DEFAULT 'system',
    timezone text,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- For each kind that the person has chosen for, its channels.
    notification_choices jsonb NOT NULL DEFAULT '{}',
    UNIQUE (sso_issuer, sso_subject)
);

-- One sign-in, and the family of refresh tokens that descends from it. Deleting it signs out.
CREATE TABLE logins (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON logins (user_id);

CREATE TABLE refresh_tokens (
    hash bytea PRIMARY KEY,
    login_id uuid NOT NULL REFERENCES logins ON DELETE CASCADE,
    used_at timestamptz
);
CREATE INDEX ON refresh_tokens (login_id);

CREATE TABLE api_keys (
    id uuid PRIMARY KEY,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    name text NOT NULL,
    hash bytea NOT NULL UNIQUE,
    hint text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz
);
CREATE INDEX ON api_keys (user_id);

CREATE TABLE password_resets (
    user_id uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    hash bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE projects (
    id uuid PRIMARY KEY REFERENCES scopes ON DELETE CASCADE,
    name text NOT NULL,
    color text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE project_members (
    project_id uuid REFERENCES projects ON DELETE CASCADE,
    user_id uuid REFERENCES users ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('owner', 'editor', 'viewer')),
    PRIMARY KEY (project_id, user_id)
);
CREATE INDEX ON project_members (user_id);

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
