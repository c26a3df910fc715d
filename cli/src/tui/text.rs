//! Anybody's text as rows of a given width. All that is drawn passes through here.

use ratatui::prelude::*;
use stoa_core::text::printable;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const ACCENT: Color = Color::Cyan;

pub type Rows = Vec<Line<'static>>;

/// What can be laid out. Ratatui's own `Line::from` would drop a string's line ends, and join its lines.
pub trait Words<'a> {
    fn line(self) -> Line<'a>;
}

impl<'a> Words<'a> for &'a str {
    fn line(self) -> Line<'a> {
        Span::raw(self).into()
    }
}

impl<'a> Words<'a> for String {
    fn line(self) -> Line<'a> {
        Span::raw(self).into()
    }
}

impl<'a> Words<'a> for Span<'a> {
    fn line(self) -> Line<'a> {
        self.into()
    }
}

impl<'a> Words<'a> for Vec<Span<'a>> {
    fn line(self) -> Line<'a> {
        self.into()
    }
}

impl<'a> Words<'a> for Line<'a> {
    fn line(self) -> Line<'a> {
        self
    }
}

/// With tabs as spaces, and stand-ins for what a terminal would obey.
pub fn clean(text: &str) -> String {
    printable(text).replace('\t', "    ")
}

/// Breaks at line ends, then between words or wide characters, and inside a word if it must.
pub fn prose<'a>(words: impl Words<'a>, width: usize) -> Rows {
    let line = words.line();
    let spans = Vec::from_iter(line.spans.iter().map(|it| (clean(&it.content), line.style.patch(it.style))));
    let (mut rows, mut row, mut used, mut gap) = (Vec::new(), Vec::new(), 0, None);
    for (text, style) in &spans {
        for grapheme in text.graphemes(true) {
            let (cells, is_blank) = (grapheme.width(), matches!(grapheme, " " | "\n"));
            if grapheme == "\n" || (used + cells > width && !row.is_empty()) {
                let at = gap.take().filter(|_| !is_blank && cells < 2).unwrap_or(row.len());
                rows.push(joined(row.drain(..at)));
                used = row.iter().map(|(it, _): &(&str, Style)| it.width()).sum();
                if is_blank {
                    continue;
                }
            }
            row.push((grapheme, *style));
            used += cells;
            if is_blank || cells > 1 {
                gap = Some(row.len());
            }
        }
    }
    rows.push(joined(row.into_iter()));
    rows
}

/// On one row, with an ellipsis for what is left out.
pub fn fit<'a>(words: impl Words<'a>, width: usize) -> Line<'static> {
    let line = words.line();
    let flat = |it: &Span| (clean(&it.content).replace('\n', " "), line.style.patch(it.style));
    let spans = Vec::from_iter(line.spans.iter().map(flat));
    let is_cut = spans.iter().map(|(text, _)| text.width()).sum::<usize>() > width;
    let mut used = usize::from(is_cut);
    let graphemes = spans.iter().flat_map(|(text, style)| text.graphemes(true).map(|it| (it, *style)));
    let kept = graphemes.take_while(|(grapheme, _)| {
        used += grapheme.width();
        used <= width
    });
    joined(kept.chain(is_cut.then_some(("…", line.style))))
}

/// One at each end of a row. The left gives way.
pub fn spread<'a, 'b>(left: impl Words<'a>, right: impl Words<'b>, width: usize) -> Line<'static> {
    let right = fit(right, width / 2);
    let mut row = fit(left, width.saturating_sub(right.width() + 1));
    row.push_span(" ".repeat(width.saturating_sub(row.width() + right.width())));
    row.extend(right.spans);
    row
}

fn joined<'a>(graphemes: impl Iterator<Item = (&'a str, Style)>) -> Line<'static> {
    let mut spans: Vec<Span> = Vec::new();
    for (grapheme, style) in graphemes {
        match spans.last_mut().filter(|last| last.style == style) {
            Some(last) => last.content.to_mut().push_str(grapheme),
            None => spans.push(Span::styled(grapheme.to_owned(), style)),
        }
    }
    spans.into()
}

/// Wrapped, with the margin before each row.
pub fn behind<'a>(margin: Span<'static>, words: impl Words<'a>, width: usize) -> Rows {
    let mut rows = prose(words, width.saturating_sub(margin.width()));
    rows.iter_mut().for_each(|row| row.spans.insert(0, margin.clone()));
    rows
}

/// A unified diff, without the lines that name the file.
pub fn diff(diff: &str, width: usize) -> Rows {
    let hunks = diff.lines().skip_while(|line| !line.starts_with("@@"));
    let styled = hunks.map(|line| match line.chars().next() {
        Some('+') => line.green(),
        Some('-') => line.red(),
        Some('@') => line.dim(),
        _ => line.into(),
    });
    styled.flat_map(|line| behind("  ".into(), line, width)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: usize) -> Vec<String> {
        prose(text, width).iter().map(|row| row.to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn rows_break_between_words_and_never_inside_a_character() {
        assert_eq!(wrapped("one two three\n\nfour", 8), ["one two", "three", "", "four"]);
        assert_eq!(wrapped("abcdefgh", 3), ["abc", "def", "gh"]);
        assert_eq!(wrapped("a日本語です", 6), ["a日本", "語です"]);
        assert_eq!(wrapped("e\u{301}e\u{301}👩‍🔬👩‍🔬", 4), ["e\u{301}e\u{301}👩‍🔬", "👩‍🔬"]);
        assert_eq!(wrapped("日本", 0), ["日", "本"]);
    }

    #[test]
    fn what_is_cut_fits_and_says_so() {
        assert_eq!(fit("日本語です", 6).to_string(), "日本…");
        assert_eq!(fit("a\nb\x1b[2J", 9).to_string(), "a b␛[2J");
        assert_eq!(spread("日本語です", "12", 9).to_string(), "日本…  12");
    }
}
