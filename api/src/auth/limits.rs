//! Limits on guessing passwords, which all API processes share.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use axum::http::StatusCode;
use stoa_store::Store;
use stoa_store::redis::limits::{self, Limit};

use crate::problem::{Problem, Result};

const WINDOW: Duration = Duration::from_secs(15 * 60);
const FOR_ACCOUNT_FROM_ADDRESS: u32 = 10;
const FROM_ADDRESS: u32 = 50;
/// Far above what one address may try, so that one stranger cannot lock a person out.
const FOR_ACCOUNT: u32 = 100;

/// Counts as a wrong guess, unless it is said to have succeeded.
pub struct Attempt([Limit; 3]);

impl Attempt {
    pub async fn begin(store: &Store, email: &str, address: IpAddr) -> Result<Self> {
        let (account, network) = (store.keys.derive("login limit", email), network_of(address));
        let limits = [
            Limit::new(&format!("login:{account}:{network}"), FOR_ACCOUNT_FROM_ADDRESS),
            Limit::new(&format!("login:{network}"), FROM_ADDRESS),
            Limit::new(&format!("login:{account}"), FOR_ACCOUNT),
        ];
        let Some(wait) = limits::take(&store.redis, &limits, WINDOW).await? else { return Ok(Self(limits)) };
        let detail =
            format!("Too many wrong passwords. Try again in {} min.", wait.as_secs().div_ceil(60).max(1));
        Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", detail).retry_after(wait))
    }

    pub async fn succeeded(self, store: &Store) {
        if let Err(error) = limits::give_back(&store.redis, &self.0).await {
            tracing::warn!(%error, "a right password stays counted as a guess");
        }
    }
}

/// One IPv6 customer has a whole /64.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
