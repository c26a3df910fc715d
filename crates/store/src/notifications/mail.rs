//! The team's mail server, and the letters that carry a link which works once.

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::notifications::MailSettings;
use uuid::Uuid;

use crate::{Result, Store};

pub struct MailServer {
    pub settings: MailSettings,
    pub password: Option<SecretString>,
    pub app_url: String,
}

pub async fn server(store: &Store) -> Result<Option<MailServer>> {
    let select = sqlx::query!(
        r#"SELECT mail AS "mail: Json<MailSettings>", sealed_mail_password, mail_app_url FROM team"#
    );
    let row = select.fetch_one(store.pool()).await?;
    let password =
        row.sealed_mail_password.map(|sealed| store.keys.open(Scope::TEAM.id, &sealed)).transpose()?;
    Ok(row.mail.zip(row.mail_app_url).map(|(Json(settings), app_url)| MailServer {
        settings,
        password,
        app_url,
    }))
}

/// What is waiting for another try gets it at once, since the old settings may have been why it failed.
pub async fn set_server(store: &Store, server: Option<&MailServer>) -> Result<()> {
    let password = server.and_then(|server| server.password.as_ref());
    sqlx::query!(
        "WITH retried AS (UPDATE deliveries SET due_at = now() WHERE due_at IS NOT NULL AND channel = 'email' AND NOT is_claimed)
         UPDATE team SET mail = $1, sealed_mail_password = $2, mail_app_url = $3",
        server.map(|server| Json(&server.settings)) as _,
        password.map(|password| store.keys.seal(Scope::TEAM.id, password)).transpose()?,
        server.map(|server| server.app_url.as_str()),
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Settings, Scope::TEAM.id, Scope::TEAM).await;
    Ok(())
}

/// It is sealed until it has been sent, and then forgotten.
#[derive(Serialize, Deserialize)]
pub(crate) struct Letter {
    pub text: String,
    pub path: String,
}

/// Returns whether there is a mail server to send it.
pub(crate) async fn post(
    store: &Store,
    connection: &mut PgConnection,
    (target_id, address): (Uuid, &str),
    subject: &str,
    letter: Letter,
) -> Result<bool> {
    let id = Uuid::now_v7();
    let insert = sqlx::query!(
        "INSERT INTO deliveries (id, sealed_letter, channel, target_id, target, title)
         SELECT $1, $2, 'email', $3, $4, $5 FROM team WHERE mail IS NOT NULL",
        id,
        store.keys.seal(id, &serde_json::json!(letter).to_string().into())?,
        target_id,
        address,
        subject,
    );
    Ok(insert.execute(connection).await?.rows_affected() > 0)
}
