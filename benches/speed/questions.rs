//! What is asked, drawn from the tree's own files with a fixed seed. No phrase is handed out twice.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use regex::Regex;

const SAMPLED_FILES: usize = 6000;
const PHRASES_PER_FILE: usize = 3;
const REPORT_WORDS: usize = 2000;

pub struct Questions {
    rng: Rng,
    /// Runs of five to nine plain words from comments and documents, each with its file.
    phrases: Vec<(String, String)>,
    /// The phrases from here on have not been asked.
    asked: usize,
    /// Long names of several parts, one from each file.
    pub identifiers: Vec<String>,
    /// Lines of code, each with its file and number.
    lines: Vec<(String, usize, String)>,
    /// The files that were sampled, in no order.
    pub paths: Vec<String>,
}

impl Questions {
    pub fn drawn_from(root: &Path, files: &[(String, u64)]) -> Result<Self> {
        let mut rng = Rng::with_seed(1);
        let prose = Regex::new(r"(?: [a-z]{2,}){5,9}(?-u:\b)")?;
        let identifier = Regex::new(r"(?-u:\b)[a-z]{2,}(?:[_A-Z][a-z]{2,}){2,}(?-u:\b)")?;
        let (mut phrases, mut identifiers, mut lines, mut paths) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for (path, _) in rng.choose_multiple(files.iter(), SAMPLED_FILES) {
            let Ok(text) = std::fs::read_to_string(root.join(path)) else { continue };
            let found =
                rng.choose_multiple(prose.find_iter(&text).map(|found| found.as_str().trim()), PHRASES_PER_FILE);
            let new = found.into_iter().filter(|phrase| seen.insert(phrase.to_string()));
            phrases.extend(new.map(|phrase| (phrase.to_owned(), path.clone())));
            for found in rng.choose_multiple(identifier.find_iter(&text), 1) {
                let number = text[..found.start()].matches('\n').count();
                let line: String = text.lines().nth(number).unwrap_or("").trim().chars().take(200).collect();
                lines.push((path.clone(), number + 1, line));
                identifiers.push(found.as_str().to_owned());
            }
            paths.push(path.clone());
        }
        ensure!(!phrases.is_empty() && !identifiers.is_empty(), "the tree has no prose, or no identifiers");
        rng.shuffle(&mut phrases);
        rng.shuffle(&mut identifiers);
        rng.shuffle(&mut paths);
        Ok(Self { rng, phrases, asked: 0, identifiers, lines, paths })
    }

    /// A phrase that has never been asked or taught, with its file.
    pub fn new_phrase(&mut self) -> Result<(String, String)> {
        self.asked += 1;
        self.phrases.get(self.asked - 1).cloned().context("the tree has too little prose for this many new queries")
    }

    /// A past task's words and file. The words are the tree's, in a new order.
    pub fn past_task(&mut self) -> (String, String) {
        let (first, second) = (self.any_phrase(), self.any_phrase());
        let words: Vec<&str> = first.split(' ').take(3).chain(second.rsplit(' ').take(3)).collect();
        (words.join(" "), self.paths[self.rng.usize(..self.paths.len())].clone())
    }

    /// A title, then prose, lines of code and frames from all over the tree: more distinct words than a real report.
    pub fn bug_report(&mut self) -> Result<String> {
        let mut report = self.new_phrase()?.0 + "\n\n";
        while report.split_whitespace().count() < REPORT_WORDS {
            let prose: Vec<String> = (0..4).map(|_| self.any_phrase()).collect();
            let (path, number, line) = &self.lines[self.rng.usize(..self.lines.len())];
            report += &format!("{}.\n    {line}\n  at {path}:{number}\n", prose.join(", "));
        }
        Ok(report)
    }

    /// The names of files, each without one of its letters.
    pub fn mistyped_names(&self) -> impl Iterator<Item = String> {
        let names = self.paths.iter().filter_map(|path| path.rsplit('/').next());
        names.filter(|name| name.len() >= 10 && name.is_ascii()).map(|name| format!("{}{}", &name[..3], &name[4..]))
    }

    /// A word that no file holds.
    pub fn new_word(&mut self) -> String {
        (0..14).map(|_| self.rng.lowercase()).collect()
    }

    fn any_phrase(&mut self) -> String {
        self.phrases[self.rng.usize(..self.phrases.len())].0.clone()
    }
}
