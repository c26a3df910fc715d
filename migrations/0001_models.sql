CREATE TABLE providers (
    id uuid PRIMARY KEY,
    name text NOT NULL CONSTRAINT providers_name_key UNIQUE,
    protocol text NOT NULL,
    base_url text NOT NULL,
    sealed_key text,
    dialect jsonb NOT NULL DEFAULT '{}',
    -- Made from STOA_MODEL_*, which it follows until an admin changes it.
    follows_settings boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE models (
    id uuid PRIMARY KEY,
    provider_id uuid NOT NULL CONSTRAINT models_provider_fkey REFERENCES providers ON DELETE CASCADE,
    name text NOT NULL,
    context_window integer,
    max_output_tokens integer,
    effort text,
    prices jsonb,
    CONSTRAINT models_name_key UNIQUE (provider_id, name)
);

-- The one row of what the whole team shares.
CREATE TABLE team (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Names the STOA_SECRET_KEY that this database was first started with.
    secret_key_id text,
    default_model_id uuid CONSTRAINT team_model_fkey REFERENCES models ON DELETE SET NULL,
    default_effort text,
    search_engine text,
    search_url text,
    sealed_search_key text,
    sso jsonb,
    sealed_sso_secret text,
    spending_summed_until timestamptz NOT NULL DEFAULT '-infinity',
    -- Like every `app_url`, `mail_app_url` is where links lead unless STOA_PUBLIC_URL is set: the address at which this was set up.
    mail jsonb,
    sealed_mail_password text,
    mail_app_url text,
    -- By which push services know this Stoa (VAPID). Every subscription is tied to it, so it outlives the secret key.
    sealed_push_key text,
    skill_registry_url text
);
INSERT INTO team DEFAULT VALUES;
