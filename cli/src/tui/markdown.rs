//! Markdown as rows of a terminal.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::prelude::*;

use super::text::{ACCENT, Rows, clean, prose};

const COLUMN_GAP: &str = " │ ";
/// Deeper nesting would leave no room for the words.
const MAX_MARGINS: usize = 8;

pub fn render(markdown: &str, width: usize) -> Rows {
    let mut page = Page { width, ..Page::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, options).for_each(|event| page.take(event));
    page.end_line();
    page.rows
}

#[derive(Default)]
struct Page {
    width: usize,
    rows: Rows,
    line: Line<'static>,
    styles: Vec<Style>,
    /// What the next row of each open block begins with, and what those after it do.
    margins: Vec<(String, String)>,
    /// Each open list's next number.
    lists: Vec<Option<u64>>,
    /// Each open link's address, and where its text begins.
    links: Vec<(String, usize)>,
    table: Vec<Vec<Line<'static>>>,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Code(code) => self.write(&code, Style::new().fg(ACCENT)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.write(&text, Style::new())
            }
            Event::SoftBreak | Event::HardBreak => self.write("\n", Style::new()),
            Event::TaskListMarker(is_done) => self.write(if is_done { "[x] " } else { "[ ] " }, Style::new()),
            Event::Rule => {
                self.begin_block();
                self.write(&"─".repeat(self.room()), Style::new().dim());
                self.end_line();
            }
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        if let Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock = tag {
            self.begin_block();
        } else if let Tag::BlockQuote(_) | Tag::List(_) | Tag::Table(_) = tag {
            self.begin_block();
        }
        match &tag {
            Tag::CodeBlock(_) | Tag::BlockQuote(_) => self.margins.push(("│ ".into(), "│ ".into())),
            Tag::List(first) => self.lists.push(*first),
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let mark =
                    number.map_or("• ".into(), |next| format!("{}. ", std::mem::replace(next, *next + 1)));
                self.margins.push((mark.clone(), " ".repeat(mark.chars().count())));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.to_string(), self.line.spans.len()));
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
        let outer = self.styles.last().copied().unwrap_or_default();
        self.styles.push(match tag {
            Tag::Heading { .. } => outer.bold().underlined(),
            Tag::Strong | Tag::TableHead => outer.bold(),
            Tag::Emphasis | Tag::BlockQuote(_) => outer.italic(),
            Tag::Strikethrough => outer.crossed_out(),
            Tag::Link { .. } => outer.underlined(),
            Tag::CodeBlock(_) => Style::new().fg(ACCENT),
            _ => outer,
        });
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.end_line(),
            TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.end_line();
                self.margins.pop();
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            // The address is spelled out, so that a link's words cannot hide where it leads.
            TagEnd::Link | TagEnd::Image => {
                let (address, start) = self.links.pop().unwrap_or_default();
                if String::from_iter(self.line.spans.iter().skip(start).map(|it| &*it.content)) != address {
                    self.write(&format!(" ({address})"), Style::new().dim());
                }
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.line);
                self.table.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => self.end_table(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str, style: Style) {
        let outer = self.styles.last().copied().unwrap_or_default();
        self.line.push_span(Span::styled(clean(text), outer.patch(style)));
    }

    fn room(&self) -> usize {
        let margins = self.margins.iter().take(MAX_MARGINS);
        self.width.saturating_sub(margins.map(|(_, later)| later.chars().count()).sum())
    }

    fn begin_block(&mut self) {
        self.end_line();
        if self.lists.is_empty() && self.rows.last().is_some_and(|last| last.width() > 0) {
            self.rows.push(Line::default());
        }
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        let Some(last) = line.spans.last_mut() else { return };
        last.content = last.content.trim_end_matches('\n').to_owned().into();
        prose(line, self.room()).into_iter().for_each(|row| self.put(row));
    }

    fn put(&mut self, row: Line<'static>) {
        let margins = self.margins.iter_mut().take(MAX_MARGINS);
        let margins = margins.map(|(next, later)| std::mem::replace(next, later.clone()).dim());
        self.rows.push(Line::from_iter(margins.chain(row.spans)));
    }

    /// Narrow columns keep their width, and the others share the rest and wrap.
    fn end_table(&mut self) {
        let table = std::mem::take(&mut self.table);
        let count = table.first().map_or(0, Vec::len);
        let widest = |at| table.iter().filter_map(|row| row.get(at)).map(Line::width).max().unwrap_or(0);
        let wanted = Vec::from_iter((0..count).map(widest));
        let room = self.room().saturating_sub(COLUMN_GAP.chars().count() * count.saturating_sub(1));
        let fits = |most: &usize| wanted.iter().map(|it| it.min(most)).sum::<usize>() <= room;
        let most = (2..=room).rfind(fits).unwrap_or(2);
        let widths = Vec::from_iter(wanted.iter().map(|it| most.min(*it)));
        for (at, row) in table.iter().enumerate() {
            let cells =
                Vec::from_iter(row.iter().zip(&widths).map(|(cell, width)| prose(cell.clone(), *width)));
            for depth in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = Line::default();
                for (cell, width) in cells.iter().zip(&widths) {
                    let part = cell.get(depth).cloned().unwrap_or_default();
                    let padding = " ".repeat(width.saturating_sub(part.width()));
                    line.extend(part.spans.into_iter().chain([padding.into(), COLUMN_GAP.dim()]));
                }
                line.spans.pop();
                self.put(line);
            }
            if at == 0 {
                self.put(Vec::from_iter(widths.iter().map(|it| "─".repeat(*it))).join("─┼─").dim().into());
            }
        }
    }
}
