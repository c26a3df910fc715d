//! Web Push: encrypted for the browser (RFC 8291), and signed for its push service (RFC 8292).

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use p256::pkcs8::EncodePrivateKey;
use reqwest::{RequestBuilder, header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use stoa_core::text::printable;
use stoa_store::notifications::deliveries::Parcel;
use stoa_store::notifications::targets;
use url::Url;

use super::{Setback, post, within_bytes};
use crate::Worker;

/// How long the service keeps it for a phone that is off.
const TIME_TO_LIVE: Duration = Duration::from_secs(24 * 3600);
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// A push has 4,096 bytes in all, and JSON may double these.
const MAX_TEXT_BYTES: usize = 1_000;

pub async fn request(
    worker: &Worker,
    parcel: &Parcel,
    base: &str,
    endpoint: &str,
    public_key: &str,
    auth: &SecretString,
) -> Result<RequestBuilder, Setback> {
    let endpoint = Url::parse(endpoint).map_err(Setback::lasting)?;
    let payload = json!({
        "id": parcel.notification_id,
        "kind": parcel.kind,
        "title": parcel.title,
        "text": within_bytes(&printable(&parcel.text), MAX_TEXT_BYTES),
        "path": parcel.path,
    });
    let body = encrypt(payload.to_string(), public_key, auth)
        .ok_or(Setback::lasting("This device's keys are not valid."))?;
    let key = targets::push_key(&worker.store)
        .await
        .map_err(|_| Setback::passing("Stoa could not read its key."))?;
    let signature = sign(key, &endpoint, base).ok_or(Setback::lasting("Stoa could not sign it."))?;
    Ok(post(&worker.net, endpoint)?
        .header(header::AUTHORIZATION, signature)
        .header(header::CONTENT_ENCODING, "aes128gcm")
        .header(header::CONTENT_TYPE, "application/octet-stream")
        .header("ttl", TIME_TO_LIVE.as_secs())
        .header("urgency", "high")
        .body(body))
}

fn encrypt(payload: String, public_key: &str, auth: &SecretString) -> Option<Vec<u8>> {
    let public_key = p256::PublicKey::from_sec1_bytes(&BASE64.decode(public_key).ok()?).ok()?;
    let auth: [u8; 16] = BASE64.decode(auth.expose_secret()).ok()?.try_into().ok()?;
    web_push_native::encrypt(payload.into_bytes(), &public_key, &auth.into()).ok()
}

fn sign((key, public_key): (p256::SecretKey, String), endpoint: &Url, base: &str) -> Option<String> {
    let base = Url::parse(base).ok()?;
    // Push services want to know whom to contact, and take no address without TLS.
    let contact = match base.scheme() {
        "https" => base.origin().ascii_serialization(),
        _ => format!("mailto:stoa@{}", base.host_str()?),
    };
    let claims = json!({
        "aud": endpoint.origin().ascii_serialization(),
        "exp": jsonwebtoken::get_current_timestamp() + SIGNATURE_LIFETIME.as_secs(),
        "sub": contact,
    });
    let key = EncodingKey::from_ec_der(key.to_pkcs8_der().ok()?.as_bytes());
    let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &key).ok()?;
    Some(format!("vapid t={token}, k={public_key}"))
}
