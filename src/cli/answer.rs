//! The flags and the printing that `find` and `next` share.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use super::Outcome;
use crate::location::Location;
use crate::protocol::{Answer, Asker, Explanation, Hit};
use crate::rel_path::RelPath;
use crate::render;
use crate::text::printable;

/// How many of a result's features `--explain` prints as text.
const SHOWN_FEATURES: usize = 10;

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// Show at most N files
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print only the paths
    #[arg(short = 'l', long = "files-with-matches", conflicts_with = "json")]
    paths_only: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Show each feature's share of a score, and how the memory reached the file
    #[arg(long)]
    pub explain: bool,
    /// Show only as many files as fit in about so many tokens
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The session that is asking
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Leave no trace in memory
    #[arg(long)]
    no_learn: bool,
}

impl AnswerArgs {
    pub fn limit(&self) -> usize {
        self.limit as usize
    }

    pub fn asker(&self) -> Asker {
        Asker { session: self.session.clone(), agent: None, learn: !self.no_learn }
    }

    pub fn print(&self, mut answer: Answer, location: &Location) -> Result<Outcome> {
        let is_terminal = io::stdout().is_terminal();
        let page = Page { location, has_colour: is_terminal && super::terminal_wants_color() };
        let text = |answer: &Answer| match self {
            Self { json: true, .. } => format!("{}\n", render::json(answer)),
            Self { paths_only: true, .. } => answer.hits.iter().map(|hit| page.name(&hit.path) + "\n").collect(),
            _ if is_terminal || self.explain => page.long_form(answer),
            _ => render::plain(answer, |path| page.name(path)),
        };
        if let Some(budget) = self.budget {
            render::fit(&mut answer, budget, text);
        }
        io::stdout().write_all(text(&answer).as_bytes())?;
        if !self.json {
            answer.note.iter().for_each(|note| super::warn(&format!("incomplete: {note}")));
            if answer.more > 0 && !is_terminal && !self.paths_only {
                super::warn(&more(&answer));
            } else if answer.hits.is_empty() && is_terminal {
                super::warn("nothing found");
            }
        }
        Ok(if answer.hits.is_empty() { Outcome::NothingFound } else { Outcome::Done })
    }
}

struct Page<'a> {
    location: &'a Location,
    has_colour: bool,
}

impl Page<'_> {
    fn name(&self, path: &RelPath) -> String {
        printable(self.location.display(path).as_os_str().as_bytes())
    }

    fn long_form(&self, answer: &Answer) -> String {
        let mut text = String::new();
        for hit in &answer.hits {
            let _ = writeln!(text, "{}  {}", self.link(hit), self.paint("1", &render::summary(hit)));
            text.extend(render::preview(hit).map(|preview| format!("    {preview}\n")));
            if !hit.why.is_empty() {
                let _ = writeln!(text, "    {}", self.paint("2", &printable(hit.why.join("; ").as_bytes())));
            }
            text.extend(hit.explanation.as_ref().map(explained));
        }
        let footer: Vec<String> = answer
            .tier
            .map(|tier| tier.name().to_owned())
            .into_iter()
            .chain((answer.more > 0).then(|| more(answer)))
            .collect();
        if !answer.hits.is_empty() && !footer.is_empty() {
            let _ = writeln!(text, "{}", self.paint("2", &footer.join("; ")));
        }
        text
    }

    /// `path:line`, which most terminals open on a click, inside a hyperlink for the others.
    fn link(&self, hit: &Hit) -> String {
        let line = hit.lines.map_or(String::new(), |lines| format!(":{}", self.paint("32", &lines.first.to_string())));
        let label = self.paint("35", &self.name(&hit.path)) + &line;
        if !self.has_colour {
            return label;
        }
        let escaped = |&byte: &u8| match byte {
            b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let url: String = hit.path.to_path(&self.location.root).as_os_str().as_bytes().iter().map(escaped).collect();
        format!("\x1b]8;;file://{url}\x1b\\{label}\x1b]8;;\x1b\\")
    }

    fn paint(&self, style: &str, text: &str) -> String {
        if self.has_colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

fn explained(explanation: &Explanation) -> String {
    let mut text: String =
        explanation.activation.iter().map(|route| format!("    {}\n", printable(route.as_bytes()))).collect();
    if !explanation.features.is_empty() {
        let _ = writeln!(text, "    score {:+.2}; against the average candidate:", explanation.score);
    }
    for feature in explanation.features.iter().take(SHOWN_FEATURES) {
        let _ = writeln!(text, "      {:+.2}  {} = {:.2}", feature.share, feature.name, feature.value);
    }
    text
}

fn more(answer: &Answer) -> String {
    let files = if answer.more == 1 { "file matches" } else { "files match" };
    format!("{} more {files}; -n shows more", answer.more)
}
