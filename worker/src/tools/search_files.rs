use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobMatcher};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::text::shorten;
use stoa_core::tools::Toolset;
use stoa_store::volume::{Entry, Folder, Walk};

use super::{Context, Effect, Output, Tool, ToolError};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1_000;
const MAX_CONTEXT: usize = 20;
const MAX_LINE_CHARS: usize = 400;
const MAX_LINE_BYTES: usize = 16 << 20;
const TIME_ALLOWED: Duration = Duration::from_secs(30);

pub struct SearchFiles;

#[derive(Deserialize)]
pub struct Arguments {
    pattern: String,
    target: Option<Target>,
    path: Option<String>,
    file_glob: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    output_mode: Option<Mode>,
    context: Option<usize>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Target {
    Content,
    Files,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Content,
    FilesOnly,
    Count,
}

impl Tool for SearchFiles {
    const NAME: &'static str = "search_files";
    const TOOLSET: Toolset = Toolset::File;
    const DESCRIPTION: &'static str = "Search inside files with a regular expression, or with target \"files\" find files \
        by a glob (\"*\" lists all). Skips links, binary files and what .gitignore names.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "pattern": { "type": "string" },
                "target": { "type": "string", "enum": ["content", "files"] },
                "path": { "type": "string", "description": "The folder or file to search" },
                "file_glob": { "type": "string", "description": "Only files like this, such as *.py" },
                "limit": { "type": "integer" },
                "offset": { "type": "integer", "description": "Results to skip" },
                "output_mode": { "type": "string", "enum": ["content", "files_only", "count"] },
                "context": { "type": "integer", "description": "Lines to show around each match" },
            },
            "required": ["pattern"],
        })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let deadline = Instant::now() + TIME_ALLOWED;
        context
            .in_workspace(move |workspace, context| {
                search(workspace, &arguments, &|| {
                    Instant::now() > deadline || context.hold.interruption().is_some()
                })
            })
            .await
    }
}

fn search(
    workspace: &Folder,
    arguments: &Arguments,
    must_stop: &dyn Fn() -> bool,
) -> Result<Output, ToolError> {
    let path = arguments.path.as_deref().unwrap_or(".");
    let start = workspace.relative(path).map_err(ToolError::at(path))?;
    let is_folder = workspace.is_folder(&start).map_err(ToolError::at(path))?;
    let by_name = arguments.target == Some(Target::Files);
    let globs =
        [arguments.file_glob.as_ref().filter(|glob| !glob.is_empty()), by_name.then_some(&arguments.pattern)];
    let globs: Vec<GlobMatcher> =
        globs.into_iter().flatten().map(|glob| glob_matcher(glob)).collect::<Result<_, _>>()?;
    let matcher = (!by_name).then(|| regex_matcher(&arguments.pattern)).transpose()?;

    let mut page = Page::new(
        arguments.offset.unwrap_or(0),
        arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT),
    );
    let mode = arguments.output_mode.unwrap_or(Mode::Content);
    let around = if mode == Mode::Content { arguments.context.unwrap_or(0).min(MAX_CONTEXT) } else { 0 };
    let mut searcher = SearcherBuilder::new()
        // As with ripgrep, a file that is asked for by name is searched whatever is in it.
        .binary_detection(if is_folder { BinaryDetection::quit(0) } else { BinaryDetection::none() })
        .heap_limit(Some(MAX_LINE_BYTES))
        .before_context(around)
        .after_context(around)
        .build();

    for file in Walk::new(workspace, Entry { path: start.clone(), is_folder }) {
        if page.has_more {
            break;
        }
        if must_stop() {
            page.text
                .push_str("[The search was stopped before it had looked everywhere. Narrow its path.]\n");
            break;
        }
        if !globs.iter().all(|glob| glob.is_match(&file)) {
            continue;
        }
        let Some(matcher) = &matcher else {
            page.add_result(file.display());
            continue;
        };
        let mut found = Found { file: &file, matcher, mode, page: &mut page, count: 0 };
        if let Ok(opened) = workspace.open_file(&file) {
            // As with grep, a file that cannot be read does not spoil the search.
            let _ = searcher.search_file(matcher, &opened, &mut found);
        }
        match (mode, found.count) {
            (Mode::Content, _) | (_, 0) => {}
            (Mode::FilesOnly, _) => page.add_result(file.display()),
            (Mode::Count, count) => page.add_result(format_args!("{}:{count}", file.display())),
        }
    }
    let text = page.finish();
    Ok(if is_folder {
        Output { touched_folder: Some(start), ..Output::text(text) }
    } else {
        Output::about_file(&start, text)
    })
}

/// A glob matches at any depth, and a plain word matches any name that contains it.
fn glob_matcher(glob: &str) -> Result<GlobMatcher, String> {
    let glob = glob.trim_start_matches("./");
    let pattern =
        if glob.contains(['*', '?', '[', '{', '/']) { format!("**/{glob}") } else { format!("**/*{glob}*") };
    let built = GlobBuilder::new(&pattern).literal_separator(true).build();
    built
        .map(|glob| glob.compile_matcher())
        .map_err(|error| format!("{glob:?} is not a valid glob: {}.", error.kind()))
}

fn regex_matcher(pattern: &str) -> Result<RegexMatcher, String> {
    let built =
        RegexMatcherBuilder::new().multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(pattern);
    built.map_err(|error| format!("The pattern is not a valid regular expression: {error}"))
}

/// The results between an offset and a limit.
struct Page {
    range: std::ops::Range<usize>,
    seen: usize,
    text: String,
    has_more: bool,
}

impl Page {
    fn new(offset: usize, limit: usize) -> Self {
        Self { range: offset..offset.saturating_add(limit), seen: 0, text: String::new(), has_more: false }
    }

    fn add_result(&mut self, line: impl std::fmt::Display) {
        self.has_more = self.seen >= self.range.end;
        if !self.has_more {
            self.add_context(line);
        }
        self.seen += 1;
    }

    fn add_context(&mut self, line: impl std::fmt::Display) {
        if self.seen >= self.range.start {
            self.text += &format!("{line}\n");
        }
    }

    fn finish(self) -> String {
        match (self.text.is_empty(), self.has_more) {
            (true, _) => "No matches.".into(),
            (false, true) => format!("{}[There are more. Go on with offset {}.]", self.text, self.range.end),
            (false, false) => self.text,
        }
    }
}

/// Receives the matches in one file.
struct Found<'a> {
    file: &'a Path,
    matcher: &'a RegexMatcher,
    mode: Mode,
    page: &'a mut Page,
    count: usize,
}

impl Found<'_> {
    fn line(&self, separator: char, number: Option<u64>, bytes: &[u8]) -> String {
        // Of a long line, the part with the match is shown.
        let first_match =
            self.matcher.find(bytes).ok().flatten().filter(|found| found.end() > MAX_LINE_CHARS);
        let start = first_match.map_or(0, |found| found.start().saturating_sub(MAX_LINE_CHARS / 4));
        let text = String::from_utf8_lossy(&bytes[start..]);
        let text = shorten(text.trim_end_matches(['\r', '\n']), MAX_LINE_CHARS);
        let cut = if start > 0 { "…" } else { "" };
        format!("{}{separator}{}{separator}{cut}{text}", self.file.display(), number.unwrap_or(0))
    }
}

impl Sink for Found<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.count += 1;
        if self.mode == Mode::Content {
            self.page.add_result(self.line(':', found.line_number(), found.bytes()));
        }
        Ok(self.mode != Mode::FilesOnly && !self.page.has_more)
    }

    fn context(&mut self, _: &Searcher, around: &SinkContext<'_>) -> io::Result<bool> {
        self.page.add_context(self.line('-', around.line_number(), around.bytes()));
        Ok(true)
    }
}
