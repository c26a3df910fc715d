//! Where a Stoa is, and what a typed address may mean.

use url::{Host, Url};

/// The root of a Stoa: an origin and perhaps a sub-path, with a slash at its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Server(Url);

impl Server {
    pub fn at(mut url: Url) -> Self {
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        url.set_query(None);
        url.set_fragment(None);
        Self(url)
    }

    /// Every root that a page at this address could have, the longest first.
    pub fn roots_above(page: &Url) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(Self::at(page.clone())), |Self(url)| {
            url.join("..").ok().filter(|parent| parent != url).map(Self)
        })
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The path below the root, if the address is this server's.
    pub fn route_of<'a>(&self, url: &'a Url) -> Option<&'a str> {
        if url.scheme() != self.0.scheme() || url.origin() != self.0.origin() {
            return None;
        }
        let rest = url.path().strip_prefix(self.0.path().trim_end_matches('/'))?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// The address of a route. One that would lead off the server gives its root.
    pub fn page(&self, route: &str) -> Url {
        let url = self.0.join(&format!("./{}", route.trim_start_matches(['/', '\\'])));
        url.ok().filter(|it| self.route_of(it).is_some()).unwrap_or_else(|| self.0.clone())
    }

    /// A URL pattern that matches this origin and no other.
    pub fn origin_pattern(&self) -> String {
        let mut pattern = format!("{}://", self.0.scheme());
        for character in self.0.host_str().unwrap_or_default().chars() {
            if ":*+(){}".contains(character) {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        pattern + &self.0.port().map(|port| format!(":{port}")).unwrap_or_default()
    }
}

/// The addresses to try for what was typed, in order. None if it is no web address.
///
/// Plain http is guessed only for a local host: elsewhere, whoever can block https could read the password.
pub fn readings(typed: &str) -> Vec<Url> {
    let typed = typed.trim().trim_matches(['<', '>', '"', '\'', '“', '”', '\u{200b}', '\u{feff}']);
    let parse = |text: &str| Url::parse(text).ok().filter(is_plain);
    if typed.contains("://") {
        return parse(typed).into_iter().collect();
    }
    let secure = parse(&format!("https://{typed}"));
    let plain = parse(&format!("http://{typed}")).filter(is_local);
    secure.into_iter().chain(plain).collect()
}

fn is_plain(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
}

pub fn is_local(url: &Url) -> bool {
    const SUFFIXES: [&str; 5] = [".localhost", ".local", ".lan", ".internal", ".home.arpa"];
    match url.host() {
        Some(Host::Domain(name)) => !name.contains('.') || SUFFIXES.iter().any(|it| name.ends_with(it)),
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_private(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        None => false,
    }
}

/// The host, with its port if that is not the usual one.
pub fn host_of(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

#[cfg(test)]
mod tests {
    use tauri::utils::url::UrlPattern;

    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    fn read(typed: &str) -> Vec<String> {
        readings(typed).into_iter().map(String::from).collect()
    }

    #[test]
    fn an_address_is_read_as_people_type_it() {
        for typed in ["stoa.example.com", " Stoa.Example.com/\n", "<HTTPS://stoa.example.com:443>"] {
            assert_eq!(read(typed), ["https://stoa.example.com/"], "{typed}");
        }
        assert_eq!(read("http://example.com/stoa"), ["http://example.com/stoa"]);
        assert_eq!(read("bücher.example:8443"), ["https://xn--bcher-kva.example:8443/"]);
    }

    #[test]
    fn plain_http_is_guessed_only_for_local_hosts() {
        for host in ["localhost:8780", "127.0.0.1:8780", "[::1]:8780", "192.168.1.4", "nas", "nas.local"] {
            assert_eq!(read(host), [format!("https://{host}/"), format!("http://{host}/")]);
        }
        assert_eq!(read("203.0.113.9:8780"), ["https://203.0.113.9:8780/"]);
    }

    #[test]
    fn what_is_no_web_address_has_no_reading() {
        for typed in ["", "my stoa", "ada@example.com", "file:///etc", "javascript:alert(1)", "host:99999"] {
            assert_eq!(read(typed), [""; 0], "{typed}");
        }
    }

    #[test]
    fn a_page_may_be_below_any_part_of_its_path() {
        let roots = Server::roots_above(&url("https://a.example/stoa/board?view=mine#top"));
        assert_eq!(
            roots.map(|it| it.0.path().to_owned()).collect::<Vec<_>>(),
            ["/stoa/board/", "/stoa/", "/"]
        );
    }

    #[test]
    fn a_server_has_only_what_is_below_its_root() {
        let server = Server::at(url("https://a.example/stoa"));
        assert_eq!(server.route_of(&url("https://a.example/stoa")), Some(""));
        assert_eq!(server.route_of(&url("https://a.example/stoa/t/1?x")), Some("t/1"));
        for other in ["https://a.example/stoat", "http://a.example/stoa/", "https://a.example:444/stoa/"] {
            assert_eq!(server.route_of(&url(other)), None, "{other}");
        }
    }

    #[test]
    fn no_route_leads_off_the_server() {
        let server = Server::at(url("https://a.example/stoa"));
        assert_eq!(server.page("/t/1?tab=files").as_str(), "https://a.example/stoa/t/1?tab=files");
        for route in ["//b.example", "\\\\b.example", "https://b.example", "../wiki", "javascript:alert(1)"] {
            assert!(server.page(route).as_str().starts_with("https://a.example/stoa/"), "{route}");
        }
    }

    #[test]
    fn an_origins_pattern_matches_it_alone() {
        let origins = [
            "https://a.example", "http://a.example", "https://a.example:8443", "https://b.a.example",
            "https://*.example", "http://[::1]:8780",
        ];
        for chosen in origins {
            let pattern: UrlPattern = Server::at(url(chosen)).origin_pattern().parse().unwrap();
            let matched = origins.into_iter().filter(|it| pattern.test(&url(&format!("{it}/t/1?x#y"))));
            assert_eq!(matched.collect::<Vec<_>>(), [chosen]);
        }
    }
}
