//! Mail over SMTP. An admin names the server, so it may be at a private address.

use lettre::message::header::{ContentType, HeaderName, HeaderValue, MIME_VERSION_1_0};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::Credentials;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use secrecy::ExposeSecret;
use stoa_core::notifications::MailSecurity;
use stoa_store::notifications::deliveries::Parcel;
use stoa_store::notifications::mail::MailServer;

use super::Setback;

type Smtp = AsyncSmtpTransport<Tokio1Executor>;

pub async fn send(parcel: &Parcel, base: &str, address: &str, server: MailServer) -> Result<(), Setback> {
    let message = compose(parcel, base, address, &server)?;
    let MailServer { settings, password, .. } = server;
    let transport = match settings.security {
        MailSecurity::Starttls => Smtp::starttls_relay(&settings.host),
        MailSecurity::Tls => Smtp::relay(&settings.host),
        MailSecurity::None => Ok(Smtp::builder_dangerous(&settings.host)),
    };
    let mut transport = transport.map_err(Setback::passing)?.port(settings.port);
    if let Some((name, password)) = settings.username.zip(password) {
        transport = transport.credentials(Credentials::new(name, password.expose_secret().into()));
    }
    let sent = transport.build::<Tokio1Executor>().send(message).await;
    sent.map(drop).map_err(|error| {
        // The 55x codes refuse this recipient or this message. What else fails, an admin can mend meanwhile.
        let is_refused = error.status().is_some_and(|code| u16::from(code) / 10 == 55);
        if is_refused { Setback::lasting(error) } else { Setback::passing(error) }
    })
}

/// Plain text only. The title is one line, and nothing else of a person's or a model's is in a header.
fn compose(parcel: &Parcel, base: &str, address: &str, server: &MailServer) -> Result<Message, Setback> {
    let parse = |address: &str| {
        address
            .parse::<lettre::Address>()
            .map_err(|_| Setback::lasting(format!("{address} is no address for mail.")))
    };
    let (name, sender) = server.settings.sender();
    let sender = parse(sender)?;
    let footer = match parcel.kind {
        Some(_) => format!("\n\n-- \nChoose what Stoa mails you: {base}settings/notifications"),
        None => String::new(),
    };
    Message::builder()
        .message_id(Some(format!("<{}@{}>", parcel.id, sender.domain())))
        .from(Mailbox::new(Some(name.to_owned()).filter(|name| !name.is_empty()), sender))
        .to(Mailbox::new(None, parse(address)?))
        .subject(parcel.title.replace(char::is_control, " "))
        .raw_header(HeaderValue::new(
            HeaderName::new_from_ascii_str("Auto-Submitted"),
            "auto-generated".into(),
        ))
        .header(MIME_VERSION_1_0)
        .header(ContentType::TEXT_PLAIN)
        .body(format!("{}\n\n{base}{}{footer}\n", parcel.text, parcel.path))
        .map_err(Setback::lasting)
}
