//! How many times better than Hermes each figure is, as bars in an SVG.

use std::fmt::{self, Write};

use crate::report::{Figures, Report};

const LABELS: f64 = 215.0;
const BARS: f64 = 380.0;
const ROW: usize = 30;

type Figure = fn(&Figures) -> f64;

/// The workload, what is compared, a figure that is better when lower, and the aim.
const COMPARED: [(&str, &str, Figure, f64); 5] = [
    ("W1", "Time to first token", |it| it.first_token_ms.p50, 5.0),
    ("W2", "Turns a second, 32 at once", |it| 1.0 / it.turns_per_s, 20.0),
    ("W2", "CPU a turn, 32 at once", cpu, 20.0),
    ("W3-files", "CPU a turn, file tools", cpu, 20.0),
    ("W3-terminal", "CPU a turn, terminal", cpu, 5.0),
];

fn cpu(figures: &Figures) -> f64 {
    figures.cost.as_ref().map_or(f64::NAN, |cost| cost.cpu_ms_per_turn.total)
}

/// What is compared, the ratio and the aim, for those that both have run.
pub fn ratios(report: &Report) -> Vec<(&'static str, f64, f64)> {
    let ratio = |(name, label, figure, aim): (&str, &'static str, Figure, f64)| {
        let row = report.workloads.iter().find(|row| row.name == name)?;
        Some((label, figure(row.hermes.as_ref()?) / figure(&row.stoa), aim))
    };
    COMPARED.into_iter().filter_map(ratio).collect()
}

pub fn svg(report: &Report) -> Result<String, fmt::Error> {
    let (ratios, mut svg) = (ratios(report), String::new());
    let unit = BARS / ratios.iter().map(|(_, ratio, aim)| ratio.max(*aim)).fold(1.0, f64::max);
    let height = ROW * (ratios.len() + 2);
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{height}" font-family="sans-serif" font-size="13">"#
    )?;
    writeln!(svg, r#"<rect width="660" height="{height}" rx="8" fill="white"/>"#)?;
    writeln!(
        svg,
        r#"<text x="14" y="26" font-weight="bold">Times better than Hermes Agent. The mark is the aim.</text>"#
    )?;
    for (row, (label, ratio, aim)) in ratios.into_iter().enumerate() {
        let (top, width, mark) = (44 + row * ROW, ratio * unit, LABELS + aim * unit);
        let (line, after) = (top + 15, (LABELS + width).max(mark) + 8.0);
        writeln!(
            svg,
            r#"<text x="14" y="{line}">{label}</text><text x="{after:.0}" y="{line}">{ratio:.1}×</text>"#
        )?;
        writeln!(
            svg,
            r#"<rect x="{LABELS}" y="{top}" width="{width:.0}" height="20" rx="3" fill="cornflowerblue"/>"#
        )?;
        writeln!(svg, r#"<path d="M{mark:.0} {}v26" stroke="black" stroke-width="2"/>"#, top - 3)?;
    }
    Ok(svg + "</svg>\n")
}
