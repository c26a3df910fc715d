//! Where a Stoa is, as its servers and its clients both read it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use url::Url;

pub const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8780);

/// With a slash at its end, so that routes can be joined to it.
pub fn base_url(typed: &str) -> Result<Url, &'static str> {
    let is_plain =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none();
    let url = Url::parse(&format!("{}/", typed.trim().trim_end_matches('/'))).ok().filter(is_plain);
    url.ok_or("must be an address such as https://stoa.example.com")
}
