//! Spans. They hold only what is set on them, never a log line, and cost nothing until [`export`] is called.

use std::collections::HashMap;
use std::sync::OnceLock;

use opentelemetry::context::{FutureExt, WithContext};
use opentelemetry::propagation::TextMapPropagator;
pub use opentelemetry::trace::SpanKind;
use opentelemetry::trace::{Status, TraceContextExt, Tracer, TracerProvider};
use opentelemetry::{Context, KeyValue, StringValue, Value};
use opentelemetry_otlp::{ExporterBuildError, SpanExporter};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};

const HEADER: &str = "traceparent";

static TRACING: OnceLock<Tracing> = OnceLock::new();

struct Tracing {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
    with_content: bool,
}

/// Sends spans where the `OTEL_*` variables say. `service` is `None` if one of them names it.
pub fn export(service: Option<&'static str>, with_content: bool) -> Result<(), ExporterBuildError> {
    let resource =
        Resource::builder().with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let resource = service.into_iter().fold(resource, |resource, name| resource.with_service_name(name));
    let exporter = SpanExporter::builder().with_http().build()?;
    let provider =
        SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build();
    let _ = TRACING.set(Tracing { tracer: provider.tracer("stoa"), provider, with_content });
    Ok(())
}

/// Sends what is left. It blocks, for five seconds at most.
pub fn finish() {
    let _ = TRACING.get().map(|tracing| tracing.provider.shutdown());
}

/// The span that is being worked in, for another process to go on from.
pub fn current_parent() -> Option<String> {
    let mut headers = HashMap::new();
    TRACING.get().map(|_| TraceContextPropagator::new().inject(&mut headers))?;
    headers.remove(HEADER)
}

/// For a task that is spawned, and is part of the work in hand.
pub fn carried<F: Future>(work: F) -> WithContext<F> {
    work.with_current_context()
}

/// It ends when it is dropped.
pub struct Span(Option<Context>);

impl Span {
    /// Within the span that is being worked in.
    pub fn begin(kind: SpanKind, name: impl FnOnce() -> String) -> Self {
        Self::under(Context::current, kind, name)
    }

    /// Under another process's span, or without one as the start of a trace.
    pub fn continuing(parent: Option<&str>, kind: SpanKind, name: impl FnOnce() -> String) -> Self {
        let remote = || {
            let headers: HashMap<_, _> =
                parent.map(|it| (HEADER.to_owned(), it.to_owned())).into_iter().collect();
            TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)
        };
        Self::under(remote, kind, name)
    }

    pub fn none() -> Self {
        Self(None)
    }

    fn under(parent: impl FnOnce() -> Context, kind: SpanKind, name: impl FnOnce() -> String) -> Self {
        Self(TRACING.get().map(|Tracing { tracer, .. }| {
            let parent = parent();
            parent.with_span(tracer.span_builder(name()).with_kind(kind).start_with_context(tracer, &parent))
        }))
    }

    pub fn text(&self, key: &'static str, value: impl ToString) -> &Self {
        self.set(key, || value.to_string().into())
    }

    pub fn texts(&self, key: &'static str, values: &[&'static str]) -> &Self {
        self.set(key, || {
            Value::Array(values.iter().map(|it| StringValue::from(*it)).collect::<Vec<_>>().into())
        })
    }

    pub fn number(&self, key: &'static str, value: impl Into<i64>) -> &Self {
        self.set(key, || value.into().into())
    }

    /// What a person, a model or a tool has said. It is left out unless the operator has asked for it.
    pub fn content(&self, key: &'static str, value: impl FnOnce() -> String) -> &Self {
        if TRACING.get().is_some_and(|tracing| tracing.with_content) {
            self.set(key, || value().into())
        } else {
            self
        }
    }

    /// `kind` is a code, since a message may quote a prompt.
    pub fn fail(&self, kind: impl ToString) {
        self.text("error.type", kind)
            .0
            .iter()
            .for_each(|context| context.span().set_status(Status::error("")));
    }

    /// Spans that the work begins are within this one.
    pub fn around<F: Future>(&self, work: F) -> WithContext<F> {
        work.with_context(self.0.clone().unwrap_or_default())
    }

    fn set(&self, key: &'static str, value: impl FnOnce() -> Value) -> &Self {
        if let Some(context) = &self.0 {
            context.span().set_attribute(KeyValue::new(key, value()));
        }
        self
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        self.0.iter().for_each(|context| context.span().end());
    }
}
