//! Webhooks, in the form that their receiver takes, and signed as Standard Webhooks describes.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use reqwest::{RequestBuilder, header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use stoa_core::notifications::WebhookFormat;
use stoa_store::notifications::deliveries::Parcel;
use url::Url;

use super::{Setback, post, within_bytes};

const SLACK_BYTES: usize = 3_500;
/// With the title and the link it must stay within 2,000 characters.
const DISCORD_BYTES: usize = 1_500;
/// From 4,096 bytes ntfy makes a message an attachment.
const NTFY_BYTES: usize = 3_800;
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;
const CROWDS: [&str; 4] = ["channel", "here", "everyone", "all"];

pub fn request(
    net: &stoa_net::Client,
    parcel: &Parcel,
    base: &str,
    url: &SecretString,
    secret: &SecretString,
    format: WebhookFormat,
) -> Result<RequestBuilder, Setback> {
    let (mut url, link) =
        (Url::parse(url.expose_secret()).map_err(Setback::lasting)?, format!("{base}{}", parcel.path));
    let mut content_type = "application/json";
    if format == WebhookFormat::Ntfy {
        url.query_pairs_mut().append_pair("title", &parcel.title).append_pair("click", &link);
        content_type = "text/plain; charset=utf-8";
    }
    let (body, timestamp) = (body(parcel, &link, format), chrono::Utc::now().timestamp());
    let key = BASE64.decode(secret.expose_secret().trim_start_matches("whsec_")).map_err(Setback::lasting)?;
    let signed = format!("{}.{timestamp}.{body}", parcel.id);
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes());
    Ok(post(net, url)?
        .header(header::CONTENT_TYPE, content_type)
        .header("webhook-id", parcel.id.to_string())
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", format!("v1,{}", BASE64.encode(signature)))
        .body(body))
}

/// Links are not unfurled, since fetching one that a model wrote could carry data away.
fn body(parcel: &Parcel, link: &str, format: WebhookFormat) -> String {
    let Parcel { id, kind, title, text, session_id, created_at, .. } = parcel;
    match format {
        // It has no `text` or `content`, so a chat service that gets it by mistake posts nothing.
        WebhookFormat::Json => json!({
            "id": id, "type": kind, "created_at": created_at, "title": title, "body": text, "url": link, "session_id": session_id,
        })
        .to_string(),
        WebhookFormat::Slack => {
            let escape = |text: &str| defuse(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let text = format!("*{}*\n{}\n<{link}|Open in Stoa>", escape(title), escape(&within_bytes(text, SLACK_BYTES)));
            json!({"text": text, "unfurl_links": false, "unfurl_media": false}).to_string()
        }
        WebhookFormat::Discord => {
            let content = format!("**{}**\n{}\n<{link}>", defuse(title), within_bytes(&defuse(text), DISCORD_BYTES));
            json!({"content": content, "allowed_mentions": {"parse": []}, "flags": DISCORD_SUPPRESS_EMBEDS}).to_string()
        }
        WebhookFormat::Ntfy => within_bytes(if text.is_empty() { title } else { text }, NTFY_BYTES),
    }
}

/// Puts a space of no width into `@channel` and its kin. Slack's imitators obey those even in plain text.
fn defuse(text: &str) -> String {
    let mut parts = text.split('@');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        let is_crowd =
            |crowd: &&str| part.get(..crowd.len()).is_some_and(|start| start.eq_ignore_ascii_case(crowd));
        done + if CROWDS.iter().any(is_crowd) { "@\u{200b}" } else { "@" } + part
    })
}
