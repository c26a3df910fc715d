//! A progress bar. It is drawn only on a terminal, and goes when it is dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:30} {human_pos} of {human_len}, {elapsed}");
        let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_message(doing).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, done: u64, total: u64) {
        self.0.set_length(total);
        self.0.set_position(done);
    }
}
