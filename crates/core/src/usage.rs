//! Tokens and what they cost.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Close enough for English and code; other scripts take more bytes for each token.
pub const BYTES_PER_TOKEN: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// The whole prompt, the part read from or written to the provider's cache included.
    pub input_tokens: i64,
    /// Reasoning included.
    pub output_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    /// In US dollars, for the calls whose price is known. Null if none is.
    #[schema(required)]
    pub cost: Option<f64>,
    /// Whether some call reported no counts, so that they were judged from its size.
    pub estimated: bool,
}

impl Usage {
    /// For a call that was cut off, or a server that reports nothing.
    pub fn estimate(input_bytes: usize, output_bytes: usize) -> Self {
        Self {
            input_tokens: estimate_tokens(input_bytes),
            output_tokens: estimate_tokens(output_bytes),
            estimated: true,
            ..Self::default()
        }
    }
}

pub fn estimate_tokens(bytes: usize) -> i64 {
    i64::try_from(bytes.div_ceil(BYTES_PER_TOKEN)).unwrap_or(i64::MAX)
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    /// Null means the input price.
    pub cache_read: Option<f64>,
    /// Null means the input price.
    pub cache_write: Option<f64>,
}

impl Prices {
    pub fn cost(&self, usage: &Usage) -> f64 {
        let uncached = (usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens).max(0);
        let parts = [
            (uncached, self.input),
            (usage.cache_read_tokens, self.cache_read.unwrap_or(self.input)),
            (usage.cache_write_tokens, self.cache_write.unwrap_or(self.input)),
            (usage.output_tokens, self.output),
        ];
        parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_tokens_are_charged_once_at_their_own_price() {
        let prices = Prices { input: 4.0, output: 16.0, cache_read: Some(0.5), cache_write: None };
        let usage = Usage {
            input_tokens: 2_000_000,
            cache_read_tokens: 1_000_000,
            cache_write_tokens: 250_000,
            output_tokens: 500_000,
            ..Usage::default()
        };
        assert_eq!(prices.cost(&usage), 3.0 + 0.5 + 1.0 + 8.0);
    }
}
