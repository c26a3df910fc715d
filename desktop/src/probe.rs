//! Finds the Stoa that a typed address means, by asking how one signs in to it.

use std::io::ErrorKind;
use std::time::Duration;

use serde::Deserialize;
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Proxy, ResponseExt};
use url::Url;

use crate::address::{self, Server, host_of};

const ROUTE: &str = "api/v1/auth/methods";
const PATIENCE: Duration = Duration::from_secs(8);
const MAX_ANSWER_BYTES: u64 = 16 * 1024;

#[derive(Debug, PartialEq)]
pub struct Found {
    pub server: Server,
    /// The page that was typed, such as an invitation's, or else the root.
    pub page: Url,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("Enter an address such as stoa.example.com.")]
    NoAddress,
    #[error("{0} cannot be reached. Check the address and your network, and that the server is running.")]
    Unreachable(String),
    #[error(
        "There is no secure connection to {0}. This computer may not trust its certificate. If it has none, \
         begin the address with http://."
    )]
    Insecure(String),
    #[error("{0} answers with error {1}. Stoa may be starting or down.")]
    Failing(String, u16),
    #[error("{0} answers, but not as a Stoa. If yours is under a path, add that, as in {0}/stoa.")]
    NotStoa(String),
}

#[derive(Deserialize)]
struct SignInMethods {
    #[serde(rename = "passwords")]
    _passwords: bool,
}

pub fn find(typed: &str) -> Result<Found, Problem> {
    let mut problem = Problem::NoAddress;
    for page in address::readings(typed) {
        match find_above(&page) {
            Ok(found) => return Ok(found),
            // What https said tells more than that nothing listens for http.
            Err(Problem::Unreachable(_)) if problem != Problem::NoAddress => {}
            Err(latest) => problem = latest,
        }
    }
    Err(problem)
}

fn find_above(page: &Url) -> Result<Found, Problem> {
    let agent = agent_for(page);
    for root in Server::roots_above(page) {
        if let Some(server) = ask(&agent, &root)? {
            let mut found = server.page(root.route_of(page).unwrap_or_default());
            found.set_query(page.query());
            found.set_fragment(page.fragment());
            return Ok(Found { server, page: found });
        }
    }
    Err(Problem::NotStoa(host_of(page).into()))
}

/// The Stoa at this root, or the one that it redirects to.
fn ask(agent: &Agent, root: &Server) -> Result<Option<Server>, Problem> {
    let host = || host_of(root.url()).to_owned();
    let mut answer = match agent.get(root.page(ROUTE).as_str()).call() {
        Ok(answer) => answer,
        Err(ureq::Error::StatusCode(status @ (429 | 500..))) => return Err(Problem::Failing(host(), status)),
        Err(ureq::Error::NativeTls(_) | ureq::Error::RequireHttpsOnly(_)) => {
            return Err(Problem::Insecure(host()));
        }
        Err(ureq::Error::StatusCode(_) | ureq::Error::Protocol(_) | ureq::Error::TooManyRedirects) => {
            return Ok(None);
        }
        Err(ureq::Error::Io(error)) if error.kind() == ErrorKind::InvalidData => return Ok(None),
        Err(_) => return Err(Problem::Unreachable(host())),
    };
    let body = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec().unwrap_or_default();
    if serde_json::from_slice::<SignInMethods>(&body).is_err() {
        return Ok(None);
    }
    Ok(answer.get_uri().to_string().strip_suffix(ROUTE).and_then(|it| it.parse().ok()).map(Server::at))
}

fn agent_for(url: &Url) -> Agent {
    let tls = TlsConfig::builder().provider(TlsProvider::NativeTls).root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .https_only(url.scheme() == "https")
        .proxy(Proxy::try_from_env().filter(|_| !address::is_local(url)))
        .timeout_global(Some(PATIENCE))
        .build()
        .into()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const STOA: &str = "200 OK\r\n\r\n{\"passwords\":true,\"sso\":null}";
    const PAGE: &str = "200 OK\r\n\r\n<!doctype html>";

    /// A plain http server that answers by the path. Returns its host.
    fn serve(answer: fn(&str) -> &'static str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                if reader.fill_buf().unwrap().starts_with(b"GET ") {
                    let head: Vec<_> =
                        reader.lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
                    write!(stream, "HTTP/1.0 {}", answer(head[0].split(' ').nth(1).unwrap())).unwrap();
                }
            }
        });
        host
    }

    fn root_and_page(typed: &str) -> [String; 2] {
        let found = find(typed).unwrap();
        [found.server.url().to_string(), found.page.into()]
    }

    #[test]
    fn a_pasted_page_gives_its_server_under_a_sub_path() {
        let host = serve(|path| if path == "/stoa/api/v1/auth/methods" { STOA } else { PAGE });
        assert_eq!(
            root_and_page(&format!("{host}/stoa/invite/abc?from=mail")),
            [format!("http://{host}/stoa/"), format!("http://{host}/stoa/invite/abc?from=mail")]
        );
    }

    #[test]
    fn a_redirect_is_followed_to_the_new_root() {
        let host = serve(|path| match path {
            "/new/api/v1/auth/methods" => STOA,
            _ => "308 Moved\r\nlocation: /new/api/v1/auth/methods\r\ncontent-length: 0\r\n\r\n",
        });
        assert_eq!(root_and_page(&host), [format!("http://{host}/new/"), format!("http://{host}/new/")]);
    }

    #[test]
    fn other_sites_are_not_taken_for_a_stoa() {
        for host in [serve(|_| PAGE), serve(|_| "200 OK\r\n\r\n{}"), serve(|_| "404 Not Found\r\n\r\n")] {
            assert_eq!(find(&host), Err(Problem::NotStoa(host)));
        }
    }

    #[test]
    fn a_proxy_whose_stoa_is_down_is_told_apart() {
        let host = serve(|_| "502 Bad Gateway\r\n\r\n");
        assert_eq!(find(&host), Err(Problem::Failing(host, 502)));
    }

    #[test]
    fn https_that_was_asked_for_is_not_given_up() {
        let host = serve(|_| STOA);
        assert_eq!(find(&format!("https://{host}")), Err(Problem::Insecure(host)));
    }
}
