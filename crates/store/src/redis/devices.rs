//! Terminals that wait for a person to sign them in from a browser. If one is lost, its person starts again.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Redis;
use crate::Result;
use crate::keys::{random_token, sha256};

pub const LIFETIME: Duration = Duration::from_secs(600);
/// A terminal that is really waiting comes for its sign-in at once.
const ONCE_APPROVED: Duration = Duration::from_secs(60);
/// They spell no words, and none looks like a digit.
const LETTERS: &[u8; 16] = b"BCDFHJKLMNPRTVWX";
const CODE_LETTERS: usize = 8;

#[derive(Serialize, Deserialize)]
struct Waiting {
    secret_hash: Vec<u8>,
    user_id: Option<Uuid>,
}

pub struct Codes {
    /// Short, for the person to type.
    pub user_code: String,
    /// The terminal's secret.
    pub device_code: String,
}

pub enum Claim {
    Approved { user_id: Uuid },
    Pending,
    Unknown,
}

/// In any case, and with or without its hyphen.
fn key(user_code: &str) -> String {
    let letters = user_code.chars().filter(|c| c.is_alphanumeric()).take(2 * CODE_LETTERS);
    format!("stoa:device:{}", String::from_iter(letters).to_uppercase())
}

fn user_code_of(secret_hash: &[u8]) -> String {
    let letter = |byte: &u8| char::from(LETTERS[usize::from(*byte) % LETTERS.len()]);
    let halves = secret_hash.chunks(CODE_LETTERS / 2).take(2);
    Vec::from_iter(halves.map(|half| String::from_iter(half.iter().map(letter)))).join("-")
}

pub async fn begin(redis: &Redis) -> Result<Codes> {
    loop {
        let device_code = random_token()?;
        let waiting = Waiting { secret_hash: sha256(&device_code), user_id: None };
        let user_code = user_code_of(&waiting.secret_hash);
        if put(redis, &user_code, &waiting, "NX", LIFETIME).await? {
            return Ok(Codes { user_code, device_code });
        }
    }
}

/// False if no terminal waits with this code.
pub async fn approve(redis: &Redis, user_code: &str, user_id: Uuid) -> Result<bool> {
    match get(redis, user_code).await?.filter(|waiting| waiting.user_id.is_none_or(|it| it == user_id)) {
        Some(it) => {
            put(redis, user_code, &Waiting { user_id: Some(user_id), ..it }, "XX", ONCE_APPROVED).await
        }
        None => Ok(false),
    }
}

/// An approval is given out once.
pub async fn claim(redis: &Redis, device_code: &str) -> Result<Claim> {
    let secret_hash = sha256(device_code);
    let user_code = user_code_of(&secret_hash);
    Ok(match get(redis, &user_code).await?.filter(|waiting| waiting.secret_hash == secret_hash) {
        None => Claim::Unknown,
        Some(Waiting { user_id: None, .. }) => Claim::Pending,
        Some(Waiting { user_id: Some(user_id), .. }) => {
            let (was_there,): (bool,) = redis.run(redis::pipe().cmd("DEL").arg(key(&user_code))).await?;
            if was_there { Claim::Approved { user_id } } else { Claim::Unknown }
        }
    })
}

async fn get(redis: &Redis, user_code: &str) -> Result<Option<Waiting>> {
    let (json,): (Option<String>,) = redis.run(redis::pipe().cmd("GET").arg(key(user_code))).await?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}

async fn put(redis: &Redis, user_code: &str, it: &Waiting, condition: &str, life: Duration) -> Result<bool> {
    let mut set = redis::pipe();
    set.cmd("SET").arg(key(user_code)).arg(serde_json::json!(it).to_string());
    let (was_set,): (bool,) = redis.run(set.arg(condition).arg("EX").arg(life.as_secs())).await?;
    Ok(was_set)
}
