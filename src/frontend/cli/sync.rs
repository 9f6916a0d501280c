//! `brainbox sync`: shares the memory through a git remote, once its owner has seen what that sends.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::confirm::{ask, confirm};
use super::exclusion::Exclusion;
use super::{Outcome, warn};
use crate::base::text::{counted, printable, secrets};
use crate::frontend::share::sync::{self, Consent, Outgoing};
use crate::git::remote::{NAMESPACE, Remote};
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// A git remote's name or URL
    #[arg(default_value = "origin")]
    remote: String,
    /// Agree without being asked, to what is sent and to a `forget --all` from either side
    #[arg(short, long)]
    yes: bool,
    /// Let the repository's own git configuration name programs, such as core.sshCommand
    #[arg(long)]
    trust_config: bool,
    /// Show what would be shared, and reach no remote
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    exclusion: Exclusion,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    ensure!(location.git.is_some(), "sync needs a git repository; elsewhere, use `export` and `import`");
    let excluded = args.exclusion.resolve(location)?;
    let url = Remote::url(&location.root, &args.remote)?;
    let consent = Consent::new(&location.state_dir, &url);
    let preview = || -> Result<String> {
        let outgoing = Outgoing::gather(location, &excluded)?;
        if args.dry_run {
            outgoing.held_back.iter().for_each(|reason| warn(reason));
        }
        let events = sync::preview(outgoing.log.values());
        Ok(format!(
            "This would be shared with everyone who can read {}, in {NAMESPACE}:\n{events}\n{ADVICE}",
            shown(&url)
        ))
    };
    if args.dry_run {
        writeln!(io::stdout(), "{}", preview()?)?;
        return Ok(Outcome::Done);
    }
    if !args.trust_config {
        sync::check_trust(location, &args.remote)?;
    }
    let is_first = !consent.is_given();
    if is_first && !args.yes {
        eprintln!("{}", preview()?);
        ask("the first sync with a remote needs your consent")?;
    }
    let synced = sync::run(location, &args.remote, &excluded, &|risk| confirm(risk, args.yes))?;
    if is_first {
        consent.give()?;
    }
    synced.held_back.iter().for_each(|reason| warn(reason));
    if synced.postponed > 0 {
        let events = counted(synced.postponed, "shared event");
        warn(&format!("passed over {events} from the future; this clock or another clone's is wrong"));
    }
    let (remote, sent) = (shown(&args.remote), counted(synced.sent, "event"));
    let erased = [(synced.erased, "there"), (synced.received.erased as usize, "here")];
    let erased: String =
        erased.iter().filter(|(count, _)| *count > 0).map(|(n, at)| format!(", erased {n} {at}")).collect();
    writeln!(io::stdout(), "{remote}: sent {sent}, received {}{erased}", synced.received.added)?;
    Ok(Outcome::Done)
}

const ADVICE: &str = "A prompt is kept as its first 200 bytes and its key terms, and an edit with its symbol's name and terms.\n\
    `brainbox export` prints it all. `brainbox forget` and --exclude-agent take things out.";

/// Without the password that a URL may hold.
fn shown(url: &str) -> String {
    printable(secrets::scrub(url).as_deref().unwrap_or("the remote").as_bytes())
}
