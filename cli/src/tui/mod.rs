//! `stoa tui`. The screens only draw and ask: this loop alone touches the terminal and the network.

mod achievements;
mod app;
mod asking;
mod board;
mod chat;
mod dialog;
mod help;
mod inbox;
mod markdown;
mod news;
mod picker;
mod schedules;
mod server;
mod terminal;
#[cfg(test)]
mod tests;
mod text;

use std::io::{IsTerminal, stdin, stdout};
use std::time::Duration;

use anyhow::{Result, ensure};
use crossterm::event::EventStream;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use reqwest::Method;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use self::app::App;
use self::server::Call;
use crate::client::http::Api;

const FRAME: Duration = Duration::from_millis(30);
/// A run changes several things in a moment, and one fetch covers them all.
const GATHERING: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub struct Arguments {
    /// Open this session, and not a new chat
    #[arg(long, short, value_name = "ID")]
    session: Option<Uuid>,
}

pub async fn run(Arguments { session }: Arguments) -> Result<()> {
    ensure!(stdin().is_terminal() && stdout().is_terminal(), "this needs a terminal. Scripts use `stoa run`");
    let api = Api::signed_in()?;
    // What is wrong from the start is said plainly, with its exit code.
    api.get::<Value>(&session.map_or("sessions?limit=1".into(), |id| format!("sessions/{id}"))).await?;
    let zone = iana_time_zone::get_timezone().ok().and_then(|name| name.parse().ok());
    let mut app = App::new(zone.unwrap_or_default());
    chat::open(&mut app, session);

    let mut ended = std::pin::pin!(terminal::asked_to_end()?);
    let mut screen = terminal::Screen::take()?;
    let (mut keys, mut calls) = (EventStream::new(), FuturesUnordered::new());
    let (mut watched, mut news) = (session, news::listen(&api, session));
    let (mut draw_at, mut fetch_at) = (Some(Instant::now()), None);
    let at =
        |time: Option<Instant>| time.map_or(std::future::pending().boxed(), |it| sleep_until(it).boxed());
    while !app.is_leaving {
        if draw_at.take_if(|time| *time <= Instant::now()).is_some() {
            screen.draw(|frame| app.draw(frame))?;
            calls.extend(app.server.take_calls().into_iter().map(|call| make(&api, call)));
        }
        if watched != app.chat.session_id() {
            watched = app.chat.session_id();
            news = news::listen(&api, watched);
        }
        tokio::select! {
            event = keys.next() => {
                let Some(event) = event else { break };
                app.handle(event?);
                // The next key acts on what is then on the screen.
                draw_at = Some(Instant::now());
            }
            Some((call, answer)) = calls.next() => {
                app.answer(call, answer);
                draw_at.get_or_insert(Instant::now() + FRAME);
            }
            Some(news) = news.next() => {
                app.hear(news);
                draw_at.get_or_insert(Instant::now() + FRAME);
                fetch_at.get_or_insert(Instant::now() + GATHERING);
            }
            () = at(fetch_at) => {
                app.server.apply_changes();
                (fetch_at, draw_at) = (None, Some(Instant::now()));
            }
            () = at(draw_at) => {}
            () = &mut ended => break,
        }
    }
    Ok(())
}

async fn make(api: &Api, call: Call) -> (Call, Result<Value>) {
    let answer = match call.method {
        Method::POST if call.starts_work => api.start(&call.path, call.body.clone()).await,
        _ => api.call(call.method.clone(), &call.path, call.body.clone()).await,
    };
    (call, answer)
}
