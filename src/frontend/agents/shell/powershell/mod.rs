//! Reads a PowerShell script as the steps of a POSIX one that does the same to files.

mod cmdlets;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;

use std::collections::{HashMap, HashSet};

use super::syntax::{Body, Joint, Output, Step, Word, WordPiece};
use cmdlets::{Argument, command, literal};
use tokens::{Token, tokens};

/// Of brackets in brackets.
const MAX_DEPTH: usize = 8;
/// A script with more commands than this is a program, and not a look at some files.
const MAX_COMMANDS: usize = 500;
/// Each use of a variable may turn two bytes into some thousands.
const MAX_EXPANSIONS: usize = 4000;

pub fn parse(script: &str) -> Vec<Step> {
    let mut parser = Parser { reassigned: variables::reassigned(script), ..Parser::default() };
    let is_modest = memchr::memchr_iter(b'$', script.as_bytes()).count() <= MAX_EXPANSIONS;
    if is_modest && parser.script(script, 0).is_some() { parser.steps } else { Vec::new() }
}

#[derive(Default)]
struct Parser {
    steps: Vec<Step>,
    joint: Option<Joint>,
    /// The variables that hold the lines of a file, each with that file.
    contents: HashMap<String, Word>,
    /// Which value such a variable has may rest on a branch or a loop.
    reassigned: HashSet<String>,
}

impl Parser {
    fn script(&mut self, script: &str, depth: usize) -> Option<()> {
        let tokens = tokens(script).filter(|_| depth < MAX_DEPTH)?;
        for statement in tokens.split_inclusive(|token| matches!(token, Token::Joint(joint) if *joint != Joint::Pipe)) {
            match statement {
                [Token::Bare(target), Token::Bare(sign), value @ ..]
                    if let ([WordPiece::Variable(name)], Some("=")) = (&target[..], literal(sign)) =>
                {
                    self.assignment(name, value, depth)?
                }
                _ => self.pipeline(statement, depth)?,
            }
        }
        Some(())
    }

    /// What is assigned is not shown, so it is no read yet.
    fn assignment(&mut self, name: &str, value: &[Token], depth: usize) -> Option<()> {
        let mut inner = Self::default();
        inner.pipeline(value, depth)?;
        let mut text = vec![WordPiece::Unknown];
        if let [Step { body: Body::Command(words), .. }] = &inner.steps[..]
            && let [program, .., last] = &words[..]
            && !self.reassigned.contains(name)
        {
            match (literal(program), words.len()) {
                (Some("echo"), 3) => text = last.clone(),
                (Some("cat"), 3) => drop(self.contents.insert(name.to_owned(), last.clone())),
                _ => {}
            }
        }
        self.push(Body::Assignment(name.to_owned(), text));
        if inner.steps.iter().any(changes_folder) {
            self.lose_folder();
        }
        self.joint = inner.joint;
        Some(())
    }

    fn pipeline(&mut self, tokens: &[Token], depth: usize) -> Option<()> {
        let known = self.steps.len();
        for part in tokens.split_inclusive(|token| matches!(token, Token::Joint(_))) {
            let (part, joint) = match part {
                [part @ .., Token::Joint(joint)] => (part, Some(*joint)),
                _ => (part, None),
            };
            if !part.is_empty() {
                self.part(part, depth)?;
                self.joint = joint;
            }
        }
        match &self.steps[known..] {
            [step] if changes_folder(step) => self.contents.clear(),
            // Unlike in a POSIX shell, the change outlasts the pipeline.
            steps if steps.iter().any(changes_folder) => self.lose_folder(),
            _ => {}
        }
        (self.steps.len() <= MAX_COMMANDS).then_some(())
    }

    /// One command or expression, with its redirect.
    fn part(&mut self, tokens: &[Token], depth: usize) -> Option<()> {
        let end = tokens.iter().position(|token| matches!(token, Token::Redirect { .. })).unwrap_or(tokens.len());
        match &tokens[..end] {
            [Token::Group(inside), rest @ ..] => {
                self.script(inside, depth + 1)?;
                self.narrow(rest);
            }
            [Token::Bare(word), rest @ ..] if let [WordPiece::Variable(name)] = &word[..] => {
                match self.contents.get(name) {
                    Some(file) => self.push(command("cat --", [file.clone()])),
                    None => self.push(command("echo --", [word.clone()])),
                }
                self.narrow(rest);
            }
            [Token::Quoted(text)] => self.push(command("echo --", [text.clone()])),
            [Token::Bare(name) | Token::Quoted(name), rest @ ..] => {
                let (body, output) = cmdlets::translated(name, arguments(rest));
                self.push(body);
                self.steps.last_mut()?.output = output;
            }
            _ => self.push(Body::Conditional(Vec::new())),
        }
        if let [Token::Redirect { appends }, Token::Bare(file) | Token::Quoted(file), ..] = &tokens[end..] {
            self.steps.last_mut()?.output = Some(Output { file: cmdlets::path(file), appends: *appends });
        }
        for token in tokens {
            let Token::Block(inside) = token else { continue };
            // A loop over a file's lines is how they are shown with their numbers.
            if let Some(file) = variables::indexed(inside).find_map(|name| self.contents.get(&name).cloned()) {
                self.push(command("awk -- 1", [file]));
            }
            // It may or may not have run.
            if cmdlets::may_change_folder(inside) {
                self.lose_folder();
            }
        }
        Some(())
    }

    /// Takes what follows a value: nothing, `[9..19]`, or an operator that makes something else of it.
    fn narrow(&mut self, rest: &[Token]) {
        let is_join = |word: &Word| literal(word).is_some_and(|operator| operator.eq_ignore_ascii_case("-join"));
        let filter = match rest {
            [Token::Bare(operator), ..] if is_join(operator) => return,
            [] => return,
            [Token::Index(range), Token::Bare(operator), ..] if is_join(operator) => cmdlets::indexed(range),
            [Token::Index(range)] => cmdlets::indexed(range),
            _ => Body::Conditional(Vec::new()),
        };
        self.joint = Some(Joint::Pipe);
        self.push(filter);
    }

    fn lose_folder(&mut self) {
        self.contents.clear();
        self.steps.push(Step { joint: Joint::Then, body: command("popd", []), input: None, output: None });
    }

    fn push(&mut self, body: Body) {
        let joint = self.joint.take().unwrap_or(Joint::Then);
        self.steps.push(Step { joint, body, input: None, output: None });
    }
}

fn changes_folder(step: &Step) -> bool {
    matches!(&step.body, Body::Command(words) if matches!(literal(&words[0]), Some("cd" | "popd")))
}

/// Words with commas between them are one argument.
fn arguments(tokens: &[Token]) -> Vec<Argument> {
    let (mut arguments, mut is_listed) = (Vec::<Argument>::new(), false);
    for token in tokens {
        let word = match token {
            Token::Bare(word) | Token::Quoted(word) => word.clone(),
            _ => vec![WordPiece::Unknown],
        };
        match (token, arguments.last_mut()) {
            (Token::Comma, _) => {}
            (_, Some(list)) if is_listed => list.items.push(word),
            _ => arguments.push(Argument { items: vec![word], is_bare: matches!(token, Token::Bare(_)) }),
        }
        is_listed = matches!(token, Token::Comma);
    }
    arguments
}
