//! The flags and the printing that `find` and `next` share.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use super::{Outcome, warn};
use crate::base::file_url;
use crate::base::text::{printable, printable_json};
use crate::frontend::render;
use crate::frontend::render::palette::{ASIDE, LINE, PATH, Palette, STRONG};
use crate::protocol::{Answer, Asker, Explanation, Hit, Span};
use crate::workspace::location::Location;

/// More would bury the next file.
const LOOSE_SPANS_A_FILE: usize = 3;

/// How many of a result's features `--explain` prints as text.
const SHOWN_FEATURES: usize = 10;

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// Show at most N files
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = super::at_least_one)]
    pub limit: usize,
    /// Print only the paths
    #[arg(short = 'l', long = "files-with-matches", conflicts_with = "json")]
    paths_only: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Show each feature's share of a score, and how the memory reached the file
    #[arg(long)]
    pub explain: bool,
    /// Show only what fits in about so many tokens
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
    /// The task or agent that is asking, by any name: its own files rank higher
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Leave no trace in memory
    #[arg(long)]
    no_learn: bool,
}

impl AnswerArgs {
    pub fn asker(&self) -> Asker {
        Asker { session: self.session.clone(), agent: None, learn: !self.no_learn }
    }

    pub fn print(&self, mut answer: Answer, form: OutputForm, location: &Location) -> Result<Outcome> {
        let page = Page { location, palette: palette() };
        let text = |answer: &Answer| match form {
            OutputForm::Json => printable_json(format!("{}\n", render::json(answer))),
            OutputForm::Paths => answer.hits.iter().map(|hit| render::path(&hit.path, location) + "\n").collect(),
            OutputForm::Long => page.long_form(answer),
            OutputForm::Plain => render::plain(answer, location),
            OutputForm::Spans => render::plain_spans(answer, location),
        };
        if let Some(budget) = self.budget {
            render::fit(&mut answer, budget, text);
        }
        io::stdout().write_all(text(&answer).as_bytes())?;
        if form != OutputForm::Json {
            answer.note.iter().for_each(|note| warn(&format!("incomplete: {note}")));
            render::absent(&answer).iter().for_each(|absent| warn(absent));
            if form == OutputForm::Plain
                && let Some(more) = more(&answer)
            {
                warn(&more);
            }
            // Every line of a pipe is a result.
            if form == OutputForm::Plain {
                render::commits(&answer, location, usize::MAX).lines().for_each(warn);
            }
            if answer.hits.is_empty() && answer.tier.is_some() && io::stdout().is_terminal() {
                warn("nothing found");
            }
        }
        Ok(if answer.hits.is_empty() { Outcome::NothingFound } else { Outcome::Done })
    }

    pub fn form(&self) -> OutputForm {
        match self {
            Self { json: true, .. } => OutputForm::Json,
            Self { paths_only: true, .. } => OutputForm::Paths,
            _ if io::stdout().is_terminal() || self.explain => OutputForm::Long,
            _ => OutputForm::Plain,
        }
    }
}

pub fn palette() -> Palette {
    if io::stdout().is_terminal() && super::terminal_wants_color() { Palette::Color } else { Palette::Plain }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputForm {
    Json,
    Paths,
    /// A few lines for each result, for a person.
    Long,
    /// One line for each, for a pipe.
    Plain,
    /// One line for each span, for a picker.
    Spans,
}

struct Page<'a> {
    location: &'a Location,
    palette: Palette,
}

impl Page<'_> {
    fn long_form(&self, answer: &Answer) -> String {
        let mut text = String::new();
        for hit in &answer.hits {
            let first = hit.spans.first();
            let summary = render::summary(hit, first, hit.confidence);
            let _ = writeln!(text, "{}  {}", self.link(hit), self.palette.paint(STRONG, &summary));
            text.extend(first.and_then(render::preview).map(|preview| format!("    {preview}\n")));
            let further = render::listed_spans(hit).enumerate().skip(1);
            let shown = further.filter(|(number, span)| *number < LOOSE_SPANS_A_FILE || span.is_exact);
            text.extend(shown.map(|(_, span)| self.further(hit, span)));
            if !hit.why.is_empty() {
                let _ = writeln!(text, "    {}", self.palette.paint(ASIDE, &printable(hit.why.join("; ").as_bytes())));
            }
            text.extend(hit.explanation.as_ref().map(explained));
        }
        text += &render::commits(answer, self.location, usize::MAX);
        let tier = answer.tier.map(|tier| format!("tier: {}", tier.name()));
        let footer: Vec<String> = tier.into_iter().chain(more(answer)).collect();
        if !answer.hits.is_empty() && !footer.is_empty() {
            let _ = writeln!(text, "{}", self.palette.paint(ASIDE, &footer.join("; ")));
        }
        text
    }

    fn further(&self, hit: &Hit, span: &Span) -> String {
        let line = self.palette.paint(LINE, &span.lines.first.to_string());
        format!("    also at {line}: {}\n", render::summary(hit, Some(span), span.confidence))
    }

    /// `path:line`, which most terminals open on a click, inside a hyperlink for the others.
    fn link(&self, hit: &Hit) -> String {
        let line = hit
            .lines()
            .map_or(String::new(), |lines| format!(":{}", self.palette.paint(LINE, &lines.first.to_string())));
        let label = self.palette.paint(PATH, &render::path(&hit.path, self.location)) + &line;
        if self.palette == Palette::Plain {
            return label;
        }
        let url = file_url::from_path(&hit.path.to_path(&self.location.root));
        format!("\x1b]8;;{url}\x1b\\{label}\x1b]8;;\x1b\\")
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

fn more(answer: &Answer) -> Option<String> {
    render::more(answer).map(|more| format!("{more}; -n shows more"))
}
