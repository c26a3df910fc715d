//! Exit codes. 2 is the parser's, for wrong arguments.

use std::process::ExitCode;

use reqwest::StatusCode;

use super::http::{Refusal, Unreachable};

const NOT_ALLOWED: u8 = 3;
const NOT_FOUND: u8 = 4;
const UNREACHABLE: u8 = 5;
pub const CANCELLED: u8 = 130;

pub fn code_of(error: &anyhow::Error) -> ExitCode {
    match error.downcast_ref::<Refusal>().map(|refusal| refusal.status) {
        Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => NOT_ALLOWED.into(),
        Some(StatusCode::NOT_FOUND) => NOT_FOUND.into(),
        Some(StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT) => {
            UNREACHABLE.into()
        }
        None if error.is::<Unreachable>() => UNREACHABLE.into(),
        _ => ExitCode::FAILURE,
    }
}
