//! Questions that a program makes of a real case, for what real cases have too little of: look-ups, questions that come
//! back, and follow-ups that name another file. They are right by construction, so they flatter.

use fastrand::Rng;

use super::cases::Case;
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable, subject};
use crate::index::MAX_WORDS_BYTES;
use crate::protocol::ReportKind;
use crate::rank::Scope;

const FOLLOW_UPS: [&str; 5] =
    ["do the same in {}", "{} too", "also {}", "same thing for {} please", "ok, and now the other one, {}"];

pub struct FollowUp {
    /// The turn that it follows.
    pub before: Vec<ReportKind>,
    pub query: String,
    pub wanted: RelPath,
}

/// The ways in which someone could ask for the first line that a case changed, each with that file.
pub fn look_ups(scope: &Scope, case: &Case, rng: &mut Rng) -> Vec<(String, RelPath)> {
    let Some((path, line)) = case.lines.iter().find_map(|(path, lines)| Some((path, lines.first()?.first))) else {
        return Vec::new();
    };
    let bytes = scope.source.read(path, MAX_WORDS_BYTES as u64).unwrap_or_default();
    let text = text::decode(&bytes).unwrap_or_default();
    let lines = LineTable::new(&text);
    let definitions = scope.index.id_of(path.as_str()).map_or(Vec::new(), |file| scope.index.definitions(file));
    let around = definitions.iter().rfind(|definition| definition.holds(line) && definition.kind.defines());

    let initials: Vec<String> = path.as_str().rsplit('/').take(2).map(|part| part.chars().take(4).collect()).collect();
    let mut queries = vec![
        if rng.bool() { path.name().to_owned() } else { format!("{path}:{line}") },
        format!("Error: it failed\n    at run (/srv/app/{path}:{line}:3)\n    at main (/usr/lib/runner.js:9:1)"),
        mistyped(path.name(), rng),
        initials.into_iter().rev().collect::<Vec<_>>().join("/"),
        lines.line(line).trim().to_owned(),
    ];
    if let Some(name) = around.and_then(|definition| definition.name(&lines)) {
        queries.extend([name.to_owned(), mistyped(name, rng)]);
    }
    queries.into_iter().filter(|query| query.len() > 3).map(|query| (query, path.clone())).collect()
}

/// The same question, often with a word left out or added.
pub fn reworded(query: &str, rng: &mut Rng) -> String {
    let mut words: Vec<&str> = query.split(' ').collect();
    match rng.u8(..4) {
        0 if words.len() > 3 => drop(words.remove(rng.usize(..words.len()))),
        1 => words.push(rng.choice(["again", "still broken", "in production", "since the upgrade"]).unwrap_or("")),
        _ => {}
    }
    words.join(" ")
}

/// For a case of several files: one has been edited, and the next prompt has a word that only another's path has.
pub fn follow_up(case: &Case, rng: &mut Rng) -> Option<FollowUp> {
    let (first, wanted) = (rng.choice(&case.files)?, rng.choice(&case.files)?);
    let known = text::terms(&format!("{} {}", first, case.query));
    let is_telling =
        |word: &String| subject::is_subject(&text::stem(word)) && !known.iter().any(|term| *term == text::stem(word));
    let words = text::parts(&format!("{} {}", wanted.folder(), wanted.stem())).into_iter().filter(is_telling);
    let query = rng.choice(FOLLOW_UPS)?.replace("{}", &rng.choice(words.collect::<Vec<_>>())?);
    let mut before =
        vec![ReportKind::Prompt { text: case.query.clone() }, ReportKind::Edit { path: first.clone(), lines: None }];
    if rng.bool() {
        before.push(ReportKind::End);
    }
    Some(FollowUp { before, query, wanted: wanted.clone() })
}

/// Two neighbouring letters change places.
fn mistyped(name: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    if letters.len() > 4 {
        let at = rng.usize(1..letters.len() / 2);
        letters.swap(at, at + 1);
    }
    letters.into_iter().collect()
}
