//! `brainbox stats`: the memory's size, and the ledger of its predictions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use jiff::Timestamp;

use super::Outcome;
use crate::base::text::{counted, printable};
use crate::ipc::client::Client;
use crate::protocol::insight::Stats;
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let stats = Client::new(location).stats()?;
    let mut out = io::stdout().lock();
    if args.json {
        write!(out, "{}", super::json_line(&stats)?)?;
    } else {
        write_counts(&mut out, &stats)?;
        write_ledger(&mut out, &stats)?;
    }
    Ok(Outcome::Done)
}

/// `edit 3, read 1`, most first.
pub fn tally(counts: &BTreeMap<String, u64>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let counts: Vec<String> = counts.into_iter().map(|(name, count)| format!("{name} {count}")).collect();
    printable(counts.join(", ").as_bytes())
}

/// The day, in UTC.
pub fn date(time: Timestamp) -> String {
    time.strftime("%F").to_string()
}

fn write_counts(out: &mut impl Write, stats: &Stats) -> io::Result<()> {
    let Stats { hot, warm, cold, synapses, .. } = stats;
    let period = stats.oldest_event.zip(stats.newest_event);
    let period = period.map_or(String::new(), |(first, last)| format!(", from {} to {}", date(first), date(last)));
    let (files, contexts) = (counted(stats.files, "file"), counted(stats.contexts, "context"));
    let rows = [
        ("events", format!("{}{period}", stats.events.values().sum::<u64>())),
        ("kinds", tally(&stats.events)),
        ("agents", tally(&stats.agents)),
        ("commits", stats.commits.to_string()),
        ("neurons", format!("{files} and {contexts}: {hot} hot, {warm} warm, {cold} cold")),
        ("synapses", format!("{synapses}, with {}", counted(stats.wormholes, "wormhole"))),
        ("on disk", format!("{:.1} MB", stats.store_bytes as f64 / 1e6)),
    ];
    rows.iter().filter(|(_, value)| !value.is_empty()).try_for_each(|(name, value)| writeln!(out, "{name:10} {value}"))
}

fn write_ledger(out: &mut impl Write, stats: &Stats) -> io::Result<()> {
    writeln!(out, "\n{:10} {:>7} {:>7} {:>7} {:>7} {:>11}", "", "given", "judged", "first", "listed", "confidence")?;
    let percent = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
    for line in &stats.ledger {
        let share = |count: u64| percent((line.judged > 0).then(|| count as f64 / line.judged as f64));
        let (first, listed, stated) = (share(line.first), share(line.listed), percent(line.confidence));
        writeln!(out, "{:10} {:7} {:7} {first:>7} {listed:>7} {stated:>11}", line.source, line.given, line.judged)?;
    }
    writeln!(out, "\n{LEGEND}")
}

const LEGEND: &str = "\
The first three rows are answers of `find`: led by a lesson, by a lesson and the search, and by the search alone.
  given       predictions that were made
  judged      those after which the asker used a file; an edit by a session with another task does not count
  first       how often that file was the first result; an edit that was reverted is a miss
  listed      how often it was among the first ten
  confidence  what `find` stated for the judged, on average; it should be close to `first`";
