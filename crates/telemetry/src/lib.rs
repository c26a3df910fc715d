//! What operators watch: traces over OTLP, and Prometheus metrics. Neither holds people's text unless asked to.

pub mod metrics;
pub mod traces;
