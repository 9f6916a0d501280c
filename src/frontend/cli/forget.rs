//! `brainbox forget`: erases events for good.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;

use super::{Outcome, warn};
use crate::base::text::counted;
use crate::frontend::folder::{Folder, Member};
use crate::git::remote;
use crate::protocol::{Forget, Forgotten};
use crate::workspace::location::Location;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// A file or a folder, with the names that it had before
    path: Option<PathBuf>,
    /// A query, and those that say the same
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    query: Option<String>,
    /// Every prompt, query and error that has these words, in any letter case
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    text: Option<String>,
    /// All that this agent did
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    agent: Option<String>,
    /// What an earlier release stored that may hold a secret
    #[arg(long)]
    secrets: bool,
    /// Everything so far; the next `sync` erases it for the whole team
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let is_secrets = args.secrets;
    let subject = match args {
        Args { path: Some(path), .. } => Forget::Path(location.name_of(&path)?),
        Args { query: Some(text), .. } => Forget::Query(text),
        Args { text: Some(words), .. } => Forget::Text(words),
        Args { agent: Some(name), .. } => Forget::Agent(name),
        Args { secrets: true, .. } => Forget::Secrets,
        Args { .. } => Forget::All,
    };
    let (errands, left_out) = errands(&Folder::new(location), subject)?;
    let (mut events, mut lessons, mut failures) = (0, 0, Vec::from_iter(left_out));
    for (member, subject) in errands {
        match (forget(&member, subject), &member.at) {
            (Ok(forgotten), _) => (events, lessons) = (events + forgotten.events, lessons + forgotten.lessons),
            (Err(error), Some(at)) => failures.push(format!("left out {at}/: {error:#}")),
            (Err(error), None) => return Err(error),
        }
    }
    let erased = [(events, "event"), (lessons, "older lesson")];
    let erased: Vec<_> = erased.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n as usize, noun)).collect();
    if erased.is_empty() && is_secrets {
        writeln!(io::stdout(), "no event here seems to hold a secret")?;
    } else if erased.is_empty() {
        writeln!(io::stdout(), "no event here matched; earlier ones will not be imported or synced")?;
    } else {
        writeln!(io::stdout(), "erased from {}", erased.join(" and "))?;
    }
    failures.iter().for_each(|failure| warn(failure));
    Ok(if failures.is_empty() { Outcome::Done } else { Outcome::PartlyFailed })
}

/// A repository, and what it is to forget.
type Errand = (Member, Forget);

/// Words that were said in a folder may be in any of its clones. Also says which clones cannot be reached.
fn errands(folder: &Folder, subject: Forget) -> Result<(Vec<Errand>, Option<String>)> {
    if let Forget::Path(path) = &subject {
        let owner = folder.owner(path)?;
        let inner = owner.inner(path).with_context(|| format!("{path} is a repository: run `forget --all` in it"))?;
        return Ok((vec![(owner, Forget::Path(inner))], None));
    }
    let (mut members, mut left_out) = folder.members()?;
    if matches!(subject, Forget::All) && members.len() > 1 {
        warn("each clone in this workspace keeps its own memory, which `forget --all` in it erases");
        members.truncate(1);
        left_out = None;
    }
    Ok((members.into_iter().map(|member| (member, subject.clone())).collect(), left_out))
}

fn forget(member: &Member, subject: Forget) -> Result<Forgotten> {
    let forgotten = member.client.forget(subject)?;
    remote::discard_leftovers(&member.location().state_dir);
    for file in &forgotten.untouched {
        warn(&format!("the damaged store {} may still hold it; delete that yourself", file.display()));
    }
    Ok(forgotten)
}
