//! Parses a script with tree-sitter and flattens the tree into steps in the order of the source.
//!
//! The grammar hangs a redirect on a whole `a && b` list, and the rest of a line under its here-document. In a flat
//! list each belongs to the step before it, as in the shell.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Deeper trees are given up on, which keeps the stack safe. A chain of `&&` costs a level for each link.
const MAX_TREE_DEPTH: usize = 200;
/// Each may turn two bytes into some thousands.
const MAX_EXPANSIONS: usize = 4000;
/// The parser reports every hundred steps. On some nonsense its time and memory grow with the square of their number.
const MAX_PROGRESS_REPORTS: usize = 200;
/// On other nonsense it reads to the end at every step. This lets it read the longest script sixteen times.
const MAX_READS: usize = 4096;
const READ_BYTES: usize = 1024;

#[derive(Debug)]
pub struct Step {
    /// How it follows the step before.
    pub joint: Joint,
    pub body: Body,
    pub input: Option<Input>,
    pub output: Option<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Debug)]
pub enum Body {
    Command(Vec<Word>),
    Assignment(String, Word),
    Group(Vec<Step>),
    Subshell(Vec<Step>),
    For(String, Vec<Word>, Vec<Step>),
    /// Code that may or may not have run: a condition's branches, an open-ended loop.
    Conditional(Vec<Step>),
}

#[derive(Debug)]
pub enum Input {
    File(Word),
    Text(String),
}

#[derive(Debug)]
pub struct Output {
    pub file: Word,
    pub appends: bool,
}

pub type Word = Vec<WordPiece>;

#[derive(Clone, Debug)]
pub enum WordPiece {
    Text(String),
    Variable(String),
    /// Only running something would tell.
    Unknown,
}

/// The steps of the lines before the first syntax error, which are the ones that a shell would have run.
pub fn parse(script: &str) -> Vec<Step> {
    let Some(tree) = tree_of(script).filter(|tree| !tree.root_node().is_error()) else { return Vec::new() };
    let statements = children(tree.root_node());
    let broken_row = statements.iter().find(|node| node.has_error()).map(|node| node.start_position().row);
    let mut flattener = Flattener::new(script);
    for node in statements.into_iter().take_while(|node| broken_row.is_none_or(|row| node.end_position().row < row)) {
        if flattener.add(node, 0).is_none() {
            return Vec::new();
        }
    }
    flattener.steps
}

fn tree_of(script: &str) -> Option<Tree> {
    if memchr::memchr_iter(b'$', script.as_bytes()).count() > MAX_EXPANSIONS {
        return None;
    }
    // The grammar's scanner gives whole code points to C's `isdigit`, which crashes on large ones. To a shell they are
    // all parts of words, so it gets a dot for each of their bytes, and the words are cut from the real text.
    let ascii: Vec<u8> = script.bytes().map(|byte| if byte.is_ascii() { byte } else { b'.' }).collect();
    let mut reports = 0..MAX_PROGRESS_REPORTS;
    let mut go_on = |_: &ParseState| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let options = ParseOptions::new().progress_callback(&mut go_on);
    let mut reads = 0..MAX_READS;
    let mut read =
        |at: usize, _| reads.next().and_then(|_| ascii.get(at..)?.chunks(READ_BYTES).next()).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    if reads.is_empty() { None } else { tree }
}

struct Flattener<'a> {
    script: &'a str,
    steps: Vec<Step>,
    joint: Joint,
}

impl<'a> Flattener<'a> {
    fn new(script: &'a str) -> Self {
        Self { script, steps: Vec::new(), joint: Joint::Then }
    }

    fn add(&mut self, node: Node, depth: usize) -> Option<()> {
        if depth > MAX_TREE_DEPTH {
            return None;
        }
        match node.kind() {
            "&&" => self.joint = Joint::And,
            "||" => self.joint = Joint::Or,
            "|" | "|&" => self.joint = Joint::Pipe,
            "command" => {
                self.push(Body::Command(Vec::new()));
                // An assignment in front of a command is for that command's environment alone.
                for child in children(node).into_iter().filter(|child| child.kind() != "variable_assignment") {
                    self.add_part(child, depth)?;
                }
            }
            "variable_assignment" => {
                let name = self.text(node.child_by_field_name("name")?).to_owned();
                let is_plain = node.child(1).is_some_and(|operator| operator.kind() == "=");
                let value = if is_plain { node.child_by_field_name("value") } else { None };
                self.push(Body::Assignment(name, value.map_or(vec![WordPiece::Unknown], |value| self.word(value))));
            }
            "subshell" => self.push(Body::Subshell(self.inner(node, depth)?)),
            "compound_statement" => self.push(Body::Group(self.inner(node, depth)?)),
            "for_statement" => {
                let name = self.text(node.child_by_field_name("variable")?).to_owned();
                let values = node.children_by_field_name("value", &mut node.walk()).map(|v| self.word(v)).collect();
                self.push(Body::For(name, values, self.inner(node.child_by_field_name("body")?, depth)?));
            }
            "if_statement" | "while_statement" | "case_statement" | "c_style_for_statement" => {
                self.push(Body::Conditional(self.inner(node, depth)?));
            }
            "test_command" | "function_definition" => self.push(Body::Conditional(Vec::new())),
            "file_redirect" => self.redirect(node),
            "herestring_redirect" => self.steps.last_mut()?.input = Some(Input::Text(String::new())),
            "heredoc_redirect" => {
                let body = children(node).into_iter().find(|child| child.kind() == "heredoc_body");
                let text = body.map_or("", |body| self.text(body));
                self.steps.last_mut()?.input = Some(Input::Text(text.to_owned()));
                children(node).into_iter().try_for_each(|child| self.add_part(child, depth))?;
            }
            "list"
            | "pipeline"
            | "redirected_statement"
            | "negated_command"
            | "declaration_command"
            | "variable_assignments"
            | "do_group"
            | "elif_clause"
            | "else_clause"
            | "case_item" => {
                children(node).into_iter().try_for_each(|child| self.add(child, depth + 1))?;
            }
            _ => {}
        }
        Some(())
    }

    /// Takes a node among a command's arguments, where redirects and the rest of the line may stand too.
    fn add_part(&mut self, node: Node, depth: usize) -> Option<()> {
        match node.kind() {
            "command_name"
            | "word"
            | "number"
            | "string"
            | "raw_string"
            | "ansi_c_string"
            | "concatenation"
            | "simple_expansion"
            | "expansion"
            | "command_substitution"
            | "process_substitution"
            | "arithmetic_expansion"
            | "brace_expression"
            | "translated_string"
            | "regex"
            | "=="
            | "=~"
            | "$" => {
                self.add_argument(node);
                Some(())
            }
            _ => self.add(node, depth + 1),
        }
    }

    fn add_argument(&mut self, node: Node) {
        let word = self.word(node);
        if let Some(Step { body: Body::Command(words), .. }) = self.steps.last_mut() {
            words.push(word);
        }
    }

    fn redirect(&mut self, node: Node) {
        let descriptor = node.child_by_field_name("descriptor").map(|descriptor| self.text(descriptor));
        let operator = children(node).into_iter().find(|child| !child.is_named()).map(|child| child.kind());
        let targets: Vec<Node> = node.children_by_field_name("destination", &mut node.walk()).collect();
        let Some((&target, arguments)) = targets.split_first() else { return };
        // The grammar takes the arguments after a redirect for more targets.
        arguments.iter().for_each(|&argument| self.add_argument(argument));
        let file = self.word(target);
        let Some(step) = self.steps.last_mut() else { return };
        match (descriptor, operator) {
            (None | Some("0"), Some("<")) => step.input = Some(Input::File(file)),
            (None | Some("1"), Some(">" | ">|" | "&>")) => step.output = Some(Output { file, appends: false }),
            (None | Some("1"), Some(">>" | "&>>")) => step.output = Some(Output { file, appends: true }),
            _ => {}
        }
    }

    fn push(&mut self, body: Body) {
        let joint = std::mem::replace(&mut self.joint, Joint::Then);
        self.steps.push(Step { joint, body, input: None, output: None });
    }

    fn inner(&self, node: Node, depth: usize) -> Option<Vec<Step>> {
        let mut inner = Self::new(self.script);
        children(node).into_iter().try_for_each(|child| inner.add(child, depth + 1))?;
        Some(inner.steps)
    }

    fn word(&self, node: Node) -> Word {
        let text = self.text(node);
        let piece = match node.kind() {
            "command_name" | "concatenation" => return children(node).into_iter().flat_map(|n| self.word(n)).collect(),
            "string" => return self.quoted(node),
            "word" if text == "~" || text.starts_with("~/") => {
                return vec![WordPiece::Variable("HOME".into()), WordPiece::Text(unescaped(&text[1..], |_| true))];
            }
            "word" | "number" | "$" => WordPiece::Text(unescaped(text, |_| true)),
            "raw_string" => WordPiece::Text(text.trim_matches('\'').to_owned()),
            "simple_expansion" | "expansion" => {
                let name = text.trim().trim_start_matches(['$', '{']).trim_end_matches('}');
                WordPiece::Variable(name.to_owned())
            }
            _ => WordPiece::Unknown,
        };
        vec![piece]
    }

    /// The text between expansions is cut from the source, since the grammar's nodes leave out line ends.
    fn quoted(&self, node: Node) -> Word {
        let literal = |from: usize, to: usize| {
            let text = self.script.get(from..to).unwrap_or_default();
            WordPiece::Text(unescaped(text, |c| matches!(c, '"' | '\\' | '$' | '`' | '\n')))
        };
        let (mut pieces, mut from) = (Vec::new(), node.start_byte() + 1);
        for child in children(node).into_iter().filter(|child| child.is_named() && child.kind() != "string_content") {
            let blank = self.text(child).len() - self.text(child).trim_start().len();
            pieces.push(literal(from, child.start_byte() + blank));
            pieces.extend(self.word(child));
            from = child.end_byte();
        }
        pieces.push(literal(from, node.end_byte().saturating_sub(1)));
        pieces
    }

    fn text(&self, node: Node) -> &'a str {
        self.script.get(node.byte_range()).unwrap_or_default()
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn unescaped(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut result = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| c == '\\' && is_escapable(next)) {
            Some('\n') => {}
            Some(escaped) => result.push(escaped),
            None => result.push(c),
        }
    }
    result
}
