//! The sentences of a Markdown file, each with its line and with what introduces it.

use std::rc::Rc;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

/// These stand around inline code and a link's text. They are from a private area, and are taken out of the input.
pub const CODE: [char; 2] = ['\u{e000}', '\u{e001}'];
pub const LINK: [char; 2] = ['\u{e002}', '\u{e003}'];
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "etc", "vs", "cf", "approx", "incl", "min"];
/// A line that begins with one of these, after one that has no full stop, is a new sentence and no wrapped one.
const OPENERS: [&str; 16] = [
    "Always", "Never", "Do", "Don't", "Don’t", "Use", "Avoid", "Keep", "Prefer", "You", "Run", "Write",
    "Ask", "No", "ALWAYS", "NEVER",
];

pub struct Passage {
    /// Of its sentence's start, or its list item's.
    pub line: usize,
    pub text: String,
    /// The line or the heading that its list stands under, as in "Never:".
    pub lead_in: Option<Rc<str>>,
    pub heading: Option<Rc<str>>,
    pub is_in_table: bool,
    /// An earlier sentence of its paragraph begins with "If".
    pub follows_a_condition: bool,
}

impl Passage {
    pub fn shown(&self) -> String {
        self.text.replace(CODE, "`").replace(LINK, "")
    }

    /// Without code and links.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.text
            .split([CODE[0], LINK[0]])
            .map(|piece| piece.rsplit([CODE[1], LINK[1]]).next().unwrap_or_default())
    }
}

#[derive(Default)]
struct Reader {
    passages: Vec<Passage>,
    text: String,
    /// Where each of the block's lines begins in `text`, with its number.
    lines: Vec<(usize, usize)>,
    heading: Option<Rc<str>>,
    /// What would introduce a list that began now.
    last_lead_in: Option<Rc<str>>,
    /// Of each list that is open.
    lead_ins: Vec<Option<Rc<str>>>,
    is_in_table: bool,
    is_skipping: bool,
}

pub fn of(markdown: &str) -> Vec<Passage> {
    #[allow(clippy::expect_used, reason = "the pattern is a constant")]
    static BULLET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^([ \t]*)(?:[•◦▪‣·–—][ \t]+|§$)").expect("a wrong pattern"));
    let markdown = markdown
        .trim_start_matches('\u{feff}')
        .replace([CODE[0], CODE[1], LINK[0], LINK[1]], "")
        .replace('\u{a0}', " ");
    let markdown = BULLET.replace_all(&markdown, "$1- ");
    let breaks = Vec::from_iter(markdown.match_indices('\n').map(|(at, _)| at));
    let start = end_of_front_matter(&markdown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(&markdown[start..], options).into_offset_iter() {
        reader.take(event, breaks.partition_point(|at| *at < start + range.start) + 1);
    }
    reader.passages
}

/// The parser's own extension would take any two rules for front matter, anywhere.
fn end_of_front_matter(markdown: &str) -> usize {
    let mut end = 0;
    let mut lines = markdown
        .split_inclusive('\n')
        .inspect(|line| end += line.len())
        .map(str::trim)
        .skip_while(|it| it.is_empty());
    let has_it = lines.next() == Some("---") && lines.any(|line| line == "---" || line == "...");
    if has_it { end } else { 0 }
}

impl Reader {
    fn take(&mut self, event: Event<'_>, line: usize) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead | Tag::Image { .. } | Tag::Strikethrough) => {
                self.is_skipping = true
            }
            Event::End(TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::Image | TagEnd::Strikethrough) => {
                self.is_skipping = false
            }
            _ if self.is_skipping => {}
            Event::Text(text) => self.add(&text, line),
            Event::Code(code) => self.add(&format!("{}{code}{}", CODE[0], CODE[1]), line),
            // In prose, <name> is a placeholder more often than a tag.
            Event::InlineHtml(html) if !html.starts_with("<!--") => self.add(&html, line),
            // Rules are often wrapped in tags of their writer's own, which makes them HTML.
            Event::Html(html) if !html.trim_start().starts_with('<') && !html.contains("-->") => {
                self.add(html.trim().trim_start_matches(['-', '*', ' ']), line);
                self.add(" ", line);
            }
            Event::Start(Tag::Link { .. }) => self.add(&LINK[0].to_string(), line),
            Event::End(TagEnd::Link) => self.text.push(LINK[1]),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::Start(Tag::Table(_)) => self.is_in_table = true,
            Event::End(TagEnd::Table) => self.is_in_table = false,
            Event::End(TagEnd::Heading(_)) => {
                self.heading = Some(std::mem::take(&mut self.text).into());
                (self.last_lead_in, self.lines) = (self.heading.clone(), Vec::new());
            }
            Event::Start(Tag::List(_)) => {
                self.end_block(true);
                let inherited = self.lead_ins.last().cloned().flatten();
                self.lead_ins.push(self.last_lead_in.take().or(inherited));
            }
            Event::End(TagEnd::List(_)) => (_, self.last_lead_in) = (self.lead_ins.pop(), None),
            Event::Start(Tag::Heading { .. })
            | Event::End(TagEnd::Item | TagEnd::TableCell | TagEnd::HtmlBlock) => self.end_block(false),
            Event::End(TagEnd::Paragraph) => self.end_block(true),
            _ => {}
        }
    }

    fn add(&mut self, text: &str, line: usize) {
        if self.lines.last().is_none_or(|(_, last)| *last != line) {
            self.lines.push((self.text.len(), line));
        }
        self.text.push_str(text);
    }

    fn end_block(&mut self, may_lead_in: bool) {
        let (text, lines) = (std::mem::take(&mut self.text), std::mem::take(&mut self.lines));
        let sentences = sentences(&text, &lines);
        for (at, (start, sentence)) in sentences.iter().enumerate() {
            let is_label = sentence.ends_with(':')
                || sentences.len() == 1 && self.lead_ins.is_empty() && sentence.split(' ').count() < 3;
            self.last_lead_in = Some((*sentence).into()).filter(|_| may_lead_in && is_label);
            let own_line = lines[lines.partition_point(|(begins, _)| begins <= start).saturating_sub(1)].1;
            self.passages.push(Passage {
                line: if self.lead_ins.is_empty() { own_line } else { lines[0].1 },
                text: sentence.split_whitespace().collect::<Vec<_>>().join(" "),
                lead_in: self.lead_ins.last().cloned().flatten().filter(|_| at == 0),
                heading: self.heading.clone(),
                is_in_table: self.is_in_table,
                follows_a_condition: at > 0 && sentences[at - 1].1.starts_with("If "),
            });
        }
    }
}

/// Each with where it starts.
fn sentences<'a>(text: &'a str, lines: &[(usize, usize)]) -> Vec<(usize, &'a str)> {
    let (mut found, mut start, mut is_in_code) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        is_in_code = c == CODE[0] || is_in_code && c != CODE[1];
        if c != ' ' || is_in_code {
            continue;
        }
        let (before, after) =
            (text[start..at].trim_end_matches(['"', '”', ')', '\'']), text.get(at + 1..).unwrap_or_default());
        let has_stop = before.ends_with(['.', '!', '?']) && !before.ends_with("..") && {
            let last_word = before.trim_end_matches('.').rsplit([' ', '(']).next().unwrap_or_default();
            !ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(last_word))
        };
        let opens_a_line = || {
            lines.binary_search_by_key(&(at + 1), |(begins, _)| *begins).is_ok()
                && !before.ends_with([',', ':'])
                && OPENERS.contains(&after.split(' ').next().unwrap_or_default())
        };
        if at == text.len() || has_stop || opens_a_line() {
            let sentence = text[start..at].trim_start();
            found.extend(Some((at - sentence.len(), sentence.trim_end())).filter(|_| !sentence.is_empty()));
            start = at;
        }
    }
    found
}
