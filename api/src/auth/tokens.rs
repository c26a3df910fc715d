//! Access tokens: short JWTs that name a sign-in.

use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use stoa_store::keys::Keys;
use stoa_store::logins::Login;
use uuid::Uuid;

use crate::problem::{Problem, Result};

pub const LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: Uuid,
    /// The sign-in.
    sid: Uuid,
    iat: u64,
    exp: u64,
}

pub struct AccessTokens {
    signing: EncodingKey,
    verifying: DecodingKey,
    validation: Validation,
    spare: Option<Box<AccessTokens>>,
}

impl AccessTokens {
    pub fn new(keys: &Keys) -> jsonwebtoken::errors::Result<Self> {
        let secret = keys.derive("access token", "");
        Ok(Self {
            signing: EncodingKey::from_secret(secret.as_bytes())?,
            verifying: DecodingKey::from_secret(secret.as_bytes())?,
            validation: Validation::new(Algorithm::HS256),
            spare: keys.spare.as_deref().map(Self::new).transpose()?.map(Box::new),
        })
    }

    pub fn sign(&self, login: &Login) -> Result<String> {
        self.sign_at(login, jsonwebtoken::get_current_timestamp())
    }

    fn sign_at(&self, login: &Login, now: u64) -> Result<String> {
        let claims = Claims { sub: login.user_id, sid: login.id, iat: now, exp: now + LIFETIME.as_secs() };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing)
            .map_err(Problem::internal)
    }

    /// The sign-in that the token names, if it is Stoa's own and has not expired.
    pub fn verify(&self, token: &str) -> Option<Uuid> {
        let own = jsonwebtoken::decode::<Claims>(token, &self.verifying, &self.validation);
        own.map(|token| token.claims.sid).ok().or_else(|| self.spare.as_ref()?.verify(token))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_holds_only_under_its_key_and_while_it_is_young() {
        let under = |secret: &str| AccessTokens::new(&Keys::new(&secret.into()).unwrap()).unwrap();
        let login = Login { id: Uuid::now_v7(), user_id: Uuid::now_v7(), refresh_token: String::new() };
        let fresh = under("one").sign(&login).unwrap();
        let old = under("one").sign_at(&login, jsonwebtoken::get_current_timestamp() - 20 * 60).unwrap();

        assert_eq!(under("one").verify(&fresh), Some(login.id));
        assert_eq!(under("another").verify(&fresh), None);
        assert_eq!(under("one").verify(&old), None);
    }
}
