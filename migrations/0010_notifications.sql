-- For each kind that the person has chosen for, its channels.
ALTER TABLE users ADD notification_choices jsonb NOT NULL DEFAULT '{}';

-- `app_url`, here and below, is where links lead unless STOA_PUBLIC_URL is set: the address at which this was set up.
ALTER TABLE team ADD mail jsonb, ADD sealed_mail_password text, ADD mail_app_url text;

-- By which push services know this Stoa (VAPID). Every subscription is tied to it, so it outlives the secret key.
ALTER TABLE team ADD sealed_push_key text;

-- The month and the state that its last check found.
ALTER TABLE budgets ADD checked text;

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
