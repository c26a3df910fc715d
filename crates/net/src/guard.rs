//! The rule for where an agent may connect.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use stoa_core::network::allows;
use url::{Host, Url};

use crate::addresses::{is_public, unwrapped};

#[derive(Debug, Clone, Default)]
pub struct Guard {
    /// What an admin has opened, beside the public internet.
    pub allowed_private: Vec<IpNet>,
    /// Postgres' and Redis'. They stay shut at every address, even in a range that has been opened.
    pub store_ports: Vec<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("only http and https addresses can be reached")]
    NotHttp,
    #[error("this workspace's network is closed")]
    Closed,
    #[error("{0} is not among this workspace's allowed hosts")]
    NotListed(String),
    #[error("{0} is a private address, and is not in STOA_ALLOW_PRIVATE")]
    Private(String),
    #[error("port {0} is closed to agents")]
    StorePort(u16),
    #[error("{0} was not found")]
    Unknown(String),
}

impl Guard {
    pub fn permits(&self, address: IpAddr) -> bool {
        is_public(address) || self.allowed_private.iter().any(|range| range.contains(&unwrapped(address)))
    }

    /// All that can be told without resolving. Returns the port.
    pub fn check(&self, url: &Url, allowed_hosts: Option<&[String]>) -> Result<u16, Refusal> {
        let is_http = matches!(url.scheme(), "http" | "https");
        let (host, port) =
            url.host().zip(url.port_or_known_default()).filter(|_| is_http).ok_or(Refusal::NotHttp)?;
        let address = match host {
            Host::Ipv4(address) => Some(IpAddr::from(address)),
            Host::Ipv6(address) => Some(IpAddr::from(address)),
            Host::Domain(_) => None,
        };
        match () {
            () if allowed_hosts.is_some_and(<[String]>::is_empty) => Err(Refusal::Closed),
            () if !allows(allowed_hosts, &host) => Err(Refusal::NotListed(host.to_string())),
            () if address.is_some_and(|address| !self.permits(address)) => {
                Err(Refusal::Private(host.to_string()))
            }
            () if self.store_ports.contains(&port) => Err(Refusal::StorePort(port)),
            () => Ok(port),
        }
    }

    /// Those of a host's addresses that may be used.
    pub(crate) async fn resolve(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Refusal> {
        let found = tokio::net::lookup_host((host.trim_matches(['[', ']']), port)).await;
        let found = found.map_err(|_| Refusal::Unknown(host.to_owned()))?;
        let permitted: Vec<SocketAddr> = found.filter(|address| self.permits(address.ip())).collect();
        if permitted.is_empty() { Err(Refusal::Private(host.to_owned())) } else { Ok(permitted) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_judged_however_it_is_written() {
        let guard = Guard { allowed_private: vec!["10.1.0.0/16".parse().unwrap()], store_ports: vec![5432] };
        let check = |url: &str| guard.check(&url.parse().unwrap(), None);
        for url in [
            "http://2130706433", "http://0x7f.1", "http://127.1", "http://[::ffff:7f00:1]",
            "http://a@10.2.0.1",
        ] {
            assert!(matches!(check(url), Err(Refusal::Private(_))), "{url}");
        }
        assert_eq!([check("https://10.1.2.3"), check("http://[::ffff:10.1.2.3]:81")], [Ok(443), Ok(81)]);
        assert_eq!(check("http://10.1.2.3:5432"), Err(Refusal::StorePort(5432)));
        assert_eq!(
            [check("file:///etc/passwd"), check("ftp://example.com")],
            [Err(Refusal::NotHttp), Err(Refusal::NotHttp)]
        );
    }
}
