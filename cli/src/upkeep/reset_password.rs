//! `stoa reset-password`, for whoever runs the server. It needs no sign-in, and so lets a locked-out admin back in.

use std::io::Write;

use anyhow::{Context, Result};
use stoa_core::activity::Deed;
use stoa_core::users::normalise_email;
use stoa_store::activity::Entry;
use stoa_store::users::{self, links};

use crate::settings;

pub async fn print_link(email: &str) -> Result<()> {
    let store = super::open_store().await?;
    let email = normalise_email(email);
    let (id, ..) =
        users::by_email(&store, &email).await?.with_context(|| format!("nobody has the address {email}"))?;
    let path = links::issue_reset(&store, id, false).await?.path;
    let summary = format!("A link that resets the password of {email} was made on the server's command line");
    Entry::new(None, Deed::PasswordResetIssued, summary).about(id).record(&store).await?;
    let api = settings::Api::read()?;
    let base = api.settings.public_url.map_or(format!("http://{}/", api.listen), |url| url.to_string());
    Ok(writeln!(std::io::stdout(), "{base}{path}")?)
}
