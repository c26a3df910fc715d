//! Argon2id, with the parameters that OWASP recommends.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use crate::problem::{Problem, Result};

/// Each hash takes 19 MiB and a whole core, so a crowd that signs in at once must queue.
static HASHERS: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: SecretString) -> Result<String> {
    let hashed =
        in_turn(move || Argon2::default().hash_password(password.expose_secret().as_bytes())).await?;
    Ok(hashed.map_err(Problem::internal)?.to_string())
}

/// Takes as long without a hash as with one, so that the time does not tell who has an account.
pub async fn verify(password: SecretString, stored: Option<String>) -> Result<bool> {
    let Some(stored) = stored else { return hash(password).await.map(|_| false) };
    let stored = PasswordHash::new(&stored).map_err(Problem::internal)?;
    in_turn(move || Argon2::default().verify_password(password.expose_secret().as_bytes(), &stored).is_ok())
        .await
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHERS.acquire().await.map_err(Problem::internal)?;
    // The thread holds the turn, since it goes on when the client hangs up.
    let done = tokio::task::spawn_blocking(move || (work(), drop(turn)).0);
    done.await.map_err(Problem::internal)
}
