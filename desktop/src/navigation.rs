//! Where the window may go, and whose page it is showing.
//!
//! The web view reports a frame's navigations like the page's, and does not say who began one. So the decision
//! rests on the address and on what the app itself last asked for.

use url::Url;

use crate::address::Server;

const SSO_ROUTE: &str = "api/v1/auth/sso";

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Load,
    Browser,
    Refuse,
}

/// What becomes of a link that asks for a new window.
#[derive(Debug, PartialEq)]
pub enum Opening {
    /// A page of the web app, by its route.
    Page(String),
    /// An attachment or the like, which needs the sign-in that the browser does not have.
    Viewer,
    Browser,
    Refuse,
}

#[derive(Default)]
pub struct Course {
    /// None while the address screen is wanted.
    server: Option<Server>,
    /// The document that last arrived. The web view's own address changes sooner, as a navigation begins.
    shown: Option<Url>,
    /// Single sign-on may pass through any site, until a page of the server arrives again.
    is_signing_in: bool,
}

impl Course {
    pub fn set_server(&mut self, server: Option<Server>) {
        *self = Self { server, shown: self.shown.take(), is_signing_in: false };
    }

    pub fn server(&self) -> Option<&Server> {
        self.server.as_ref()
    }

    pub fn judge(&mut self, url: &Url) -> Verdict {
        let Some(server) = &self.server else {
            return if is_bundled(url) { Verdict::Load } else { Verdict::Refuse };
        };
        self.is_signing_in |= server.route_of(url) == Some(SSO_ROUTE);
        if self.is_signing_in && is_web(url) { Verdict::Load } else { judge_within(server, url) }
    }

    pub fn judge_opening(&self, url: &Url) -> Opening {
        match self.server.as_ref().and_then(|server| server.route_of(url)) {
            Some(route) if route.starts_with("api/") => Opening::Viewer,
            Some(route) => Opening::Page(format!("{route}{}", &url[url::Position::AfterPath..])),
            None if is_for_browser(url) => Opening::Browser,
            None => Opening::Refuse,
        }
    }

    pub fn arrive(&mut self, url: Url) {
        self.shown = Some(url);
        self.is_signing_in &= !self.shows_server();
    }

    pub fn shows_server(&self) -> bool {
        self.server
            .as_ref()
            .zip(self.shown.as_ref())
            .is_some_and(|(server, url)| server.route_of(url).is_some())
    }

    pub fn shows_address_screen(&self) -> bool {
        self.server.is_none() && self.shown.as_ref().is_some_and(is_bundled)
    }

    /// The identity provider's page, if that is what is shown.
    pub fn outside_page(&self) -> Option<&Url> {
        self.shown.as_ref().filter(|url| is_web(url) && !self.shows_server())
    }
}

/// For a window that stays on the server.
pub fn judge_within(server: &Server, url: &Url) -> Verdict {
    match url.scheme() {
        _ if server.route_of(url).is_some() => Verdict::Load,
        // The frames of previews, and downloads that the page makes itself.
        "about" => Verdict::Load,
        "blob" if url.origin() == server.url().origin() => Verdict::Load,
        _ if is_for_browser(url) => Verdict::Browser,
        _ => Verdict::Refuse,
    }
}

/// Where Tauri serves the app's own files.
pub const BUNDLED: &str = if cfg!(windows) { "http://tauri.localhost/" } else { "tauri://localhost/" };

fn is_bundled(url: &Url) -> bool {
    url[..url::Position::BeforePath] == *BUNDLED.trim_end_matches('/')
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && !is_bundled(url)
}

/// Any other scheme would let a page start a program of its choice.
fn is_for_browser(url: &Url) -> bool {
    is_web(url) || url.scheme() == "mailto"
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOT: &str = "https://a.example/stoa/";

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    fn on_server() -> Course {
        let mut course = Course::default();
        course.set_server(Some(Server::at(url(ROOT))));
        course.arrive(url(ROOT));
        course
    }

    #[test]
    fn the_window_stays_on_its_server() {
        for (address, verdict) in [
            ("https://a.example/stoa/t/1", Verdict::Load),
            ("about:srcdoc", Verdict::Load),
            ("blob:https://a.example/1234", Verdict::Load),
            ("https://a.example/wiki", Verdict::Browser),
            ("https://a.example.b.example/stoa/", Verdict::Browser),
            ("mailto:ada@example.com", Verdict::Browser),
            ("blob:https://b.example/1234", Verdict::Refuse),
            ("data:text/html,hello", Verdict::Refuse),
            ("file:///etc/passwd", Verdict::Refuse),
            ("ssh://b.example", Verdict::Refuse),
            (BUNDLED, Verdict::Refuse),
        ] {
            assert_eq!(on_server().judge(&url(address)), verdict, "{address}");
        }
    }

    #[test]
    fn single_sign_on_may_leave_until_it_is_back() {
        let (mut course, provider) = (on_server(), url("https://id.example/authorize"));
        assert_eq!(course.judge(&url("https://a.example/stoa/api/v1/auth/sso?next=/")), Verdict::Load);
        assert_eq!(course.judge(&provider), Verdict::Load);
        course.arrive(provider.clone());
        assert_eq!((course.shows_server(), course.outside_page()), (false, Some(&provider)));
        assert_eq!(course.judge(&url("https://second-factor.example/")), Verdict::Load);
        assert_eq!(course.judge(&url(BUNDLED)), Verdict::Refuse);

        course.arrive(url(ROOT));
        assert_eq!((course.shows_server(), course.outside_page()), (true, None));
        assert_eq!(course.judge(&provider), Verdict::Browser);
    }

    #[test]
    fn a_page_that_is_being_left_is_not_taken_for_the_address_screen() {
        let mut course = on_server();
        course.set_server(None);
        assert_eq!(course.judge(&url(ROOT)), Verdict::Refuse);
        assert_eq!(course.judge(&url(BUNDLED)), Verdict::Load);
        assert!(!course.shows_address_screen() && !course.shows_server());
        course.arrive(url(BUNDLED));
        assert!(course.shows_address_screen());
    }

    #[test]
    fn a_new_window_opens_where_its_address_works() {
        for (address, opening) in [
            ("https://a.example/stoa/t/1?tab=files#end", Opening::Page("t/1?tab=files#end".into())),
            ("https://a.example/stoa/api/v1/attachments/1", Opening::Viewer),
            ("https://b.example/", Opening::Browser),
            ("file:///etc/passwd", Opening::Refuse),
        ] {
            assert_eq!(on_server().judge_opening(&url(address)), opening, "{address}");
        }
    }
}
