//! Where the cases of `eval` and `train` come from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use serde::Deserialize;

use super::event_line::EventLine;
use crate::base::json_lines::{JsonLines, Line, millis};
use crate::base::platform::paths::slashed;
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::eval::{self, Case};
use crate::frontend::share::exchange;
use crate::protocol::{Lines, ReportKind};
use crate::workspace::location::Location;

/// Room for a whole session's steps.
const MAX_LINE_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub struct CaseArgs {
    /// Take labelled cases from FILE: JSON lines with "commit", "query", "files", and optionally "glob" and "steps"
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// Of those, only the ones whose "repo" is NAME
    #[arg(long, value_name = "NAME", requires = "cases")]
    pub repo: Option<String>,
    /// Or make cases of the newest N ordinary commits
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = super::at_least_one, conflicts_with = "cases")]
    commits: usize,
}

#[derive(Deserialize)]
struct CaseLine {
    repo: Option<String>,
    commit: String,
    query: String,
    files: Vec<RelPath>,
    glob: Option<String>,
    /// The rest is for `train`, and no promise.
    #[serde(default)]
    changed_lines: BTreeMap<RelPath, Vec<(u32, u32)>>,
    turn_of: Option<String>,
    asked_at: Option<serde_json::Value>,
    #[serde(default)]
    steps: Vec<EventLine>,
}

impl CaseArgs {
    /// The cases, and a progress bar as long as they are many.
    pub fn read(&self, location: &Location) -> Result<(Vec<Case>, ProgressBar)> {
        ensure!(location.git.is_some(), "{} is not a git repository, so it has no past", location.root.display());
        let cases = match &self.cases {
            Some(file) => self.read_file(file).with_context(|| file.display().to_string())?,
            None => eval::from_history(&location.root, self.commits)?,
        };
        ensure!(
            !cases.is_empty() || self.cases.is_some(),
            "no commit changes 1 to 12 files and has a subject of 4 words"
        );
        ensure!(!cases.is_empty(), "there are no cases");
        let bar = ProgressBar::new(cases.len() as u64).with_finish(ProgressFinish::AndClear);
        Ok((cases, bar))
    }

    fn read_file(&self, file: &Path) -> Result<Vec<Case>> {
        let file = File::open(file)?;
        exchange::file::check_size(file.metadata()?.len())?;
        // A pipe has no size.
        let mut input = file.take(exchange::file::MAX_BYTES + 1);
        let (mut lines, mut cases) = (JsonLines::new(&mut input, MAX_LINE_BYTES), Vec::new());
        while let Some(line) = lines.next_line()? {
            cases.extend(self.parse(&line).with_context(|| format!("line {}", line.number))?);
        }
        exchange::file::check_size(exchange::file::MAX_BYTES + 1 - input.limit())?;
        Ok(cases)
    }

    fn parse(&self, line: &Line) -> Result<Option<Case>> {
        let CaseLine { repo, commit, query, files, glob, changed_lines, turn_of, asked_at, steps } = line.parse()?;
        let query = text::without_escape_codes(&query).into_owned();
        ensure!(!files.is_empty() || turn_of.is_some(), "\"files\" is empty");
        let resolve = |path: &Path| RelPath::new(slashed(path.to_owned()).to_str()?);
        let mut steps: Vec<ReportKind> =
            steps.into_iter().map(|step| Ok(step.into_report(resolve)?.kind)).collect::<Result<_>>()?;
        if !steps.is_empty() || turn_of.is_some() {
            steps.insert(0, ReportKind::Prompt { text: query.clone() });
        }
        let ranges = |pairs: Vec<(u32, u32)>| pairs.into_iter().map(|(first, last)| Lines { first, last }).collect();
        let lines = changed_lines.into_iter().map(|(path, pairs)| (path, ranges(pairs))).collect();
        let (time, globs) = (asked_at.as_ref().map(millis).transpose()?, glob.into_iter().collect());
        let case = Case { commit, query, files, lines, session: turn_of, time, globs, steps };
        Ok(if self.repo.is_none() || repo == self.repo { Some(case) } else { None })
    }
}
