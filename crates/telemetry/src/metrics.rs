//! Every metric. A process reports those that it has touched.

use std::sync::LazyLock;

use prometheus::{
    Gauge, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, TextEncoder, register_gauge,
    register_histogram_vec, register_int_counter, register_int_counter_vec, register_int_gauge,
    register_int_gauge_vec,
};

const SECONDS: [f64; 11] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0];

/// Registering fails only for a name that is misspelt or used twice.
macro_rules! metrics {
    ($($name:ident: $kind:ty = $registered:expr;)*) => {$(
        pub static $name: LazyLock<$kind> = LazyLock::new(|| $registered.expect("a metric's name is wrong"));
    )*};
}

metrics! {
    RUNS: IntGaugeVec = register_int_gauge_vec!("stoa_runs", "The whole service's unfinished runs.", &["state"]);
    QUEUE_OLDEST: Gauge = register_gauge!("stoa_queue_oldest_seconds", "How long the oldest queued run has waited for a worker.");
    WORKERS: IntGauge = register_int_gauge!("stoa_workers", "Workers that are alive.");
    SCHEDULE_LATENESS: Gauge = register_gauge!("stoa_schedule_lateness_seconds", "How long the most overdue schedule has been due.");
    DELIVERIES_PENDING: IntGauge = register_int_gauge!("stoa_deliveries_pending", "Mails, pushes and webhooks that have yet to arrive.");
    STORE_UP: IntGaugeVec = register_int_gauge_vec!("stoa_store_up", "Whether a store answers this process.", &["store"]);

    RUNS_ENDED: IntCounterVec = register_int_counter_vec!("stoa_runs_ended_total", "Runs that this worker has ended.", &["outcome"]);
    FIRST_TOKEN: HistogramVec =
        register_histogram_vec!("stoa_first_token_seconds", "From a request to a model to its first word.", &["model"], SECONDS.into());
    TOKENS: IntCounterVec = register_int_counter_vec!("stoa_tokens_total", "Tokens of this worker's model calls.", &["model", "type"]);
    TAKEOVERS: IntCounter = register_int_counter!("stoa_takeovers_total", "Runs that this worker has taken over from a lost one.");
    SANDBOX_UP: IntGauge = register_int_gauge!("stoa_sandbox_up", "Whether this worker's commands run confined.");

    OPEN_STREAMS: IntGauge = register_int_gauge!("stoa_open_streams", "Event streams that this process has open.");
    HTTP_REQUESTS: IntCounterVec = register_int_counter_vec!("stoa_http_requests_total", "Requests answered, but for probes.", &["class"]);
}

/// A counter that first appears at 1 shows no increase, so each begins at 0.
pub fn begin(counter: &IntCounterVec, labels: &[&str]) {
    labels.iter().for_each(|label| drop(counter.with_label_values(&[label])));
}

/// In Prometheus' text format.
pub fn render() -> String {
    TextEncoder::new().encode_to_string(&prometheus::gather()).unwrap_or_default()
}

/// Counts in a gauge for as long as it lives.
pub struct Counted(&'static IntGauge);

impl Counted {
    pub fn within(gauge: &'static IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
