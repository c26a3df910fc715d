//! A tab's one stream: changes to all that its person can see, and one session's live events.

use std::collections::{HashSet, VecDeque};

use stoa_core::access::Scope;
use stoa_core::events::{ChangeKind, EventId, LogEntry};
use stoa_core::runs::Run;
use stoa_core::sessions::Session;
use stoa_store::redis::{Channel, Listener, Signal};
use stoa_store::watchers::Watch;
use stoa_store::{Error, Result, projects, runs};
use uuid::Uuid;

use super::follower::Follower;
use super::heartbeat::{Beat, Pulse};
use super::{Item, until};
use crate::App;
use crate::access::Caller;

pub struct TabFeed {
    app: App,
    caller: Caller,
    session: Option<Session>,
    scopes: Vec<Scope>,
    listener: Listener,
    pulse: Pulse,
    /// Oldest run first. There are two when a queued run is cancelled, or one's end was lost.
    followers: Vec<Follower>,
    /// A replaced worker may still speak of these.
    finished_runs: HashSet<Uuid>,
    ready: VecDeque<Item>,
}

impl TabFeed {
    pub async fn open(
        app: &App,
        caller: Caller,
        session: Option<Session>,
        last_event_id: Option<&str>,
    ) -> Result<Self> {
        let scopes = projects::visible_scopes(&app.store, caller.actor.id).await?;
        let mut feed = Self {
            listener: listen(app, &scopes, session.as_ref()).await,
            pulse: app.heartbeat.join(Vec::new()),
            app: app.clone(),
            caller,
            session,
            scopes,
            followers: Vec::new(),
            finished_runs: HashSet::new(),
            // Whatever the client fetched before it was listening may have changed since.
            ready: VecDeque::from([Item::Resync]),
        };
        if let (Some(session), Some(Ok(id))) = (&feed.session, last_event_id.map(str::parse::<EventId>))
            && let Some(run) =
                runs::get(&app.store, id.run_id).await?.filter(|run| run.session_id == session.id)
        {
            feed.followers.push(Follower::resume(&app.store, &run, last_event_id).await);
        }
        feed.follow_current_run(last_event_id).await?;
        Ok(feed)
    }

    /// `None` once the watcher has lost access to anything that it covers. It can then be opened anew.
    pub async fn next(&mut self) -> Option<Item> {
        loop {
            if let Some(item) = self.ready.pop_front().or_else(|| self.next_run_event()) {
                return Some(item);
            }
            let recheck_at = self.followers.iter().filter_map(|follower| follower.recheck_at).min();
            tokio::select! {
                biased;
                beat = self.pulse.next() => {
                    let Beat::Alive { finished_runs } = beat else { return None };
                    for follower in self.followers.iter_mut().filter(|it| finished_runs.contains(&it.run_id)) {
                        follower.catch_up(&self.app.store).await;
                    }
                    return Some(Item::Heartbeat);
                }
                signal = self.listener.next() => self.take(&signal).await.ok()?,
                () = until(recheck_at) => {
                    for follower in self.followers.iter_mut().filter(|it| it.recheck_at == recheck_at) {
                        follower.recheck(&self.app.store).await;
                    }
                }
            }
        }
    }

    fn next_run_event(&mut self) -> Option<Item> {
        let (id, event) = self.followers.iter_mut().find_map(Follower::next_event).unzip();
        if self.followers.iter().any(Follower::is_spent) {
            self.finished_runs.extend(self.followers.extract_if(.., |it| it.is_spent()).map(|it| it.run_id));
            self.update_watches();
        }
        Some(Item::Run(id?, event?))
    }

    async fn take(&mut self, signal: &Signal) -> Result<()> {
        match signal {
            Signal::Entry(entry) => self.hear(entry).await?,
            Signal::Change(change) => {
                self.ready.push_back(Item::Change(*change));
                if change.kind == ChangeKind::Project && self.add_new_scopes().await? {
                    self.resync().await?;
                }
            }
            Signal::Missed => {
                self.add_new_scopes().await?;
                self.resync().await?;
            }
            _ => {}
        }
        Ok(())
    }

    async fn hear(&mut self, entry: &LogEntry) -> Result<()> {
        if self.finished_runs.contains(&entry.run_id) {
            return Ok(());
        }
        if !self.follows(entry.run_id) {
            let run = runs::get(&self.app.store, entry.run_id).await?.ok_or(Error::Missing("run"))?;
            self.check_scope(&run)?;
            for earlier in &mut self.followers {
                earlier.catch_up(&self.app.store).await;
            }
            self.followers.push(Follower::new(run.id, run.session_id));
            self.update_watches();
        }
        for follower in self.followers.iter_mut().filter(|follower| follower.run_id == entry.run_id) {
            follower.hear(&self.app.store, entry).await;
        }
        Ok(())
    }

    /// Between two runs the session may have been moved to where the watcher may not look.
    fn check_scope(&self, run: &Run) -> Result<()> {
        let is_as_opened = self.session.as_ref().is_some_and(|session| session.scope() == run.scope());
        if is_as_opened { Ok(()) } else { Err(Error::Missing("session")) }
    }

    /// Scopes that were lost stay, so that the heartbeat ends the stream.
    async fn add_new_scopes(&mut self) -> Result<bool> {
        let mut scopes = projects::visible_scopes(&self.app.store, self.caller.actor.id).await?;
        scopes.retain(|scope| !self.scopes.contains(scope));
        if scopes.is_empty() {
            return Ok(false);
        }
        self.scopes.extend(scopes);
        self.listener = listen(&self.app, &self.scopes, self.session.as_ref()).await;
        Ok(true)
    }

    async fn resync(&mut self) -> Result<()> {
        self.ready.push_back(Item::Resync);
        for follower in &mut self.followers {
            follower.catch_up(&self.app.store).await;
        }
        self.follow_current_run(None).await
    }

    /// A `last_event_id` of another run gets a snapshot, since the watcher may have a part of this one.
    async fn follow_current_run(&mut self, last_event_id: Option<&str>) -> Result<()> {
        if let Some(session) = &self.session
            && let Some(run) = runs::current(&self.app.store, session.id).await?
            && !self.follows(run.id)
        {
            self.check_scope(&run)?;
            self.followers.push(Follower::resume(&self.app.store, &run, last_event_id).await);
        }
        self.update_watches();
        Ok(())
    }

    fn follows(&self, run_id: Uuid) -> bool {
        self.followers.iter().any(|follower| follower.run_id == run_id)
    }

    fn update_watches(&self) {
        let watch = |scope, run_id| Watch { credential: self.caller.credential, scope, run_id };
        let mut watches: Vec<Watch> = self.scopes.iter().map(|scope| watch(*scope, None)).collect();
        if let Some(scope) = self.session.as_ref().map(Session::scope) {
            watches.push(watch(scope, None));
            watches.extend(self.followers.iter().map(|follower| watch(scope, Some(follower.run_id))));
        }
        self.pulse.watch(watches);
    }
}

async fn listen(app: &App, scopes: &[Scope], session: Option<&Session>) -> Listener {
    let changes = scopes.iter().map(|scope| Channel::Scope(scope.id));
    let channels: Vec<Channel> = changes.chain(session.map(|session| Channel::Session(session.id))).collect();
    app.hub.listen(channels).await
}
