//! Finding every command in a script, with its words as far as they can be known without running it.

use std::collections::{BTreeSet, HashMap};

use tree_sitter::{Node, Parser};

use super::Risk;
use super::programs::{self, Input};

/// Stands for a part of a word that only running would tell.
pub const UNKNOWN: char = '\u{fffc}';
/// Of scripts inside scripts, and of wrappers around commands.
pub const MAX_DEPTH: usize = 8;
const MAX_VARIABLE_BYTES: usize = 1024;

struct Script<'a> {
    text: &'a str,
    /// `None` for one that has had several values.
    variables: HashMap<&'a str, Option<String>>,
}

pub fn read(text: &str, depth: usize, risks: &mut BTreeSet<Risk>) {
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().filter(|()| depth < MAX_DEPTH);
    let Some(tree) = tree.and_then(|()| parser.parse(text, None)) else {
        risks.insert(Risk::Unreadable);
        return;
    };
    if tree.root_node().has_error() {
        read_roughly(text, depth, risks);
    }
    // Without recursion, since a model's text may nest as deeply as it likes.
    let (mut script, mut cursor) = (Script { text, variables: HashMap::new() }, tree.walk());
    let mut unvisited = vec![(tree.root_node(), Input::Nothing, Vec::new())];
    while let Some((node, input, late_words)) = unvisited.pop() {
        let children: Vec<Node<'_>> = node.named_children(&mut cursor).collect();
        match node.kind() {
            "variable_assignment" => script.assign(node),
            "command" => {
                let words = [script.words(node, &children), late_words.clone()].concat();
                programs::judge(&words, &script.input(&children).unwrap_or(input.clone()), depth, risks);
            }
            _ => {}
        }
        for (place, child) in children.iter().enumerate().rev() {
            let is_last = place + 1 == children.len();
            unvisited.push(match node.kind() {
                // The grammar hangs a last command's redirections, and the words after them, on the whole list.
                "redirected_statement" if place == 0 => (
                    *child,
                    script.input(&children).unwrap_or(input.clone()),
                    script.words_after_redirects(&children),
                ),
                "pipeline" if place > 0 => {
                    let piped = script.piped_from(children[place - 1]);
                    (*child, piped, if is_last { late_words.clone() } else { Vec::new() })
                }
                "list" | "negated_command" if is_last => (*child, input.clone(), late_words.clone()),
                // In `cat <<END | sh` the pipeline lies inside the redirection.
                "heredoc_redirect" if child.kind() == "pipeline" => {
                    (*child, script.input(&[node]).unwrap_or(Input::Unknown), Vec::new())
                }
                "pipeline" => (*child, input.clone(), Vec::new()),
                _ => (*child, Input::Nothing, Vec::new()),
            });
        }
    }
}

/// For what the grammar does not know, such as words after a here-document's start. Every piece between
/// two operators is taken for a command, in quotes or not, so it errs toward asking.
fn read_roughly(text: &str, depth: usize, risks: &mut BTreeSet<Risk>) {
    const OPERATORS: [char; 7] = [';', '&', '|', '(', ')', '`', '\n'];
    let (text, mut is_piped) = (text.replace("\\\n", " ").replace("||", ";"), false);
    let statements = Input::Text(text.replace('\n', "\n;").into());
    for piece in text.split_inclusive(OPERATORS) {
        let words =
            piece.trim_end_matches(OPERATORS).split_whitespace().map(|word| word.replace(['\'', '"'], ""));
        let words: Vec<String> =
            words.skip_while(|word| word.contains('=')).filter(|word| !word.contains(['<', '>'])).collect();
        let input = match words.first() {
            Some(program) if programs::DATABASES.contains(&&**program) => &statements,
            _ if is_piped => &Input::Unknown,
            _ => &Input::Nothing,
        };
        programs::judge(&words, input, depth, risks);
        is_piped = piece.ends_with('|');
    }
}

impl<'a> Script<'a> {
    fn source(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn assign(&mut self, node: Node<'_>) {
        let Some(name) = node.child_by_field_name("name") else { return };
        let value = node.child_by_field_name("value").map(|value| self.word(value)).unwrap_or_default();
        let value = Some(value).filter(|value| value.len() <= MAX_VARIABLE_BYTES);
        self.variables.entry(self.source(name)).and_modify(|known| *known = None).or_insert(value);
    }

    fn words(&self, command: Node<'_>, children: &[Node<'_>]) -> Vec<String> {
        let name = command.child_by_field_name("name");
        let parts = children
            .iter()
            .skip_while(|it| Some(**it) != name)
            .filter(|it| !it.kind().ends_with("_redirect"));
        let parts =
            parts.map(|part| part.named_child(0).filter(|_| part.kind() == "command_name").unwrap_or(*part));
        let split = |part: Node<'_>| match part.kind() {
            "simple_expansion" | "expansion" => {
                self.word(part).split_whitespace().map(str::to_owned).collect()
            }
            _ => vec![self.word(part)],
        };
        parts.flat_map(split).collect()
    }

    fn words_after_redirects(&self, children: &[Node<'_>]) -> Vec<String> {
        let redirects = children.iter().filter(|it| it.kind() == "file_redirect");
        let after_file = |it: &Node<'_>| {
            it.children_by_field_name("destination", &mut it.walk())
                .skip(1)
                .map(|word| self.word(word))
                .collect::<Vec<_>>()
        };
        redirects.flat_map(after_file).collect()
    }

    fn input(&self, siblings: &[Node<'_>]) -> Option<Input> {
        siblings.iter().find_map(|redirect| {
            let parts: Vec<Node<'_>> = redirect.named_children(&mut redirect.walk()).collect();
            let text = match redirect.kind() {
                "heredoc_redirect" => {
                    self.source(*parts.iter().find(|it| it.kind() == "heredoc_body")?).to_owned()
                }
                "herestring_redirect" => self.word(*parts.last()?),
                _ => return None,
            };
            Some(Input::Text(text.into()))
        })
    }

    fn piped_from(&self, writer: Node<'_>) -> Input {
        let words = self.words(writer, &writer.named_children(&mut writer.walk()).collect::<Vec<_>>());
        match words.split_first() {
            Some((name, said)) if name == "echo" || name == "printf" => {
                let said: Vec<&str> =
                    said.iter().map(String::as_str).skip_while(|word| word.starts_with('-')).collect();
                Input::Text(said.join(" ").replace("\\n", "\n").into())
            }
            _ => Input::Unknown,
        }
    }

    fn word(&self, node: Node<'_>) -> String {
        let (text, mut cursor) = (self.source(node), node.walk());
        match node.kind() {
            "word" | "number" | "raw_string" => {
                shlex::split(text).map_or(text.to_owned(), |parts| parts.concat())
            }
            "string_content" => {
                shlex::split(&format!("\"{text}\"")).map_or(text.to_owned(), |parts| parts.concat())
            }
            "ansi_c_string" if !text.contains('\\') => {
                text.trim_start_matches('$').trim_matches('\'').to_owned()
            }
            "concatenation" | "string" => {
                let (mut word, mut at) = (String::new(), node.start_byte());
                for part in node.named_children(&mut cursor) {
                    // The line breaks of a string are in none of its parts.
                    word.extend(self.text[at..part.start_byte()].chars().filter(|c| c.is_whitespace()));
                    word += &self.word(part);
                    at = part.end_byte();
                }
                word
            }
            "simple_expansion" | "expansion" => {
                let name = text.trim_start();
                let known = self
                    .variables
                    .get(name.trim_start_matches(['$', '{']).trim_end_matches('}'))
                    .cloned()
                    .flatten();
                format!("{}{}", &text[..text.len() - name.len()], known.unwrap_or(UNKNOWN.into()))
            }
            "process_substitution" => programs::FROM_A_COMMAND.into(),
            _ => UNKNOWN.into(),
        }
    }
}
