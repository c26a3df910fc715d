//! The keys derived from `STOA_SECRET_KEY`, and random tokens.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::{digest, hmac, rand};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

use crate::{Error, Result};

const KEY_ID_CHARS: usize = 11;

/// A secret that does not open with this key.
#[derive(Clone, Copy)]
pub struct Unreadable;

pub struct Keys {
    root: hmac::Key,
    id: String,
    cipher: RandomizedNonceKey,
    /// During a change of keys: the other one, which opens and verifies but never seals or signs.
    pub spare: Option<Box<Keys>>,
}

impl Keys {
    pub fn new(secret: &SecretString) -> Result<Self> {
        let root = hmac::Key::new(hmac::HMAC_SHA256, secret.expose_secret().as_bytes());
        let id = BASE64.encode(derive(&root, "key id", ""))[..KEY_ID_CHARS].to_owned();
        let cipher = RandomizedNonceKey::new(&AES_256_GCM, derive(&root, "encryption", "").as_ref())?;
        Ok(Self { root, id, cipher, spare: None })
    }

    /// Names the key without revealing it.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn has(&self, id: &str) -> bool {
        self.id == id || self.spare.as_ref().is_some_and(|spare| spare.has(id))
    }

    /// A secret that every process derives alike, and that is unrelated to any other purpose's.
    pub fn derive(&self, purpose: &'static str, input: &str) -> String {
        BASE64.encode(derive(&self.root, purpose, input))
    }

    /// Encrypts a secret as `key id.nonce.ciphertext`. It opens only in the row that it was sealed for.
    pub(crate) fn seal(&self, row: Uuid, secret: &SecretString) -> Result<String> {
        let mut bytes = secret.expose_secret().as_bytes().to_vec();
        let nonce = self.cipher.seal_in_place_append_tag(Aad::from(row.as_bytes()), &mut bytes)?;
        Ok(format!("{}.{}.{}", self.id, BASE64.encode(nonce.as_ref()), BASE64.encode(bytes)))
    }

    pub(crate) fn open(&self, row: Uuid, sealed: &str) -> Result<SecretString> {
        let open = || {
            let (nonce, ciphertext) = sealed.strip_prefix(&self.id)?.strip_prefix('.')?.split_once('.')?;
            let nonce: [u8; NONCE_LEN] = BASE64.decode(nonce).ok()?.try_into().ok()?;
            let mut bytes = BASE64.decode(ciphertext).ok()?;
            let plain =
                self.cipher.open_in_place(Nonce::from(&nonce), Aad::from(row.as_bytes()), &mut bytes).ok()?;
            Some(std::str::from_utf8(plain).ok()?.into())
        };
        open().or_else(|| self.spare.as_ref()?.open(row, sealed).ok()).ok_or(Error::WrongKey)
    }

    pub(crate) fn open_key(
        &self,
        row: Uuid,
        sealed: Option<String>,
    ) -> Result<Option<SecretString>, Unreadable> {
        sealed.map(|sealed| self.open(row, &sealed).map_err(|_| Unreadable)).transpose()
    }
}

fn derive(root: &hmac::Key, purpose: &str, input: &str) -> hmac::Tag {
    hmac::sign(root, format!("{purpose}\0{input}").as_bytes())
}

/// 256 random bits, safe in a URL, a header and a shell.
pub fn random_token() -> Result<String> {
    let mut bytes = [0; 32];
    rand::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

/// Tokens are random, so a fast hash protects them as well as a slow one would.
pub fn sha256(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    digest::digest(&digest::SHA256, bytes.as_ref()).as_ref().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_with_its_key_and_in_its_row() {
        let (keys, other_keys) = (Keys::new(&"one".into()).unwrap(), Keys::new(&"two".into()).unwrap());
        let row = Uuid::now_v7();
        let sealed = keys.seal(row, &"sk-123".into()).unwrap();

        assert_eq!(keys.open(row, &sealed).unwrap().expose_secret(), "sk-123");
        assert!(keys.open(Uuid::now_v7(), &sealed).is_err());
        assert!(other_keys.open(row, &sealed.replace(keys.id(), other_keys.id())).is_err());
    }
}
