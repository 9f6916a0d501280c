//! `brainbox doctor`: checks the connections.

use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::base::text::printable;
use crate::frontend::agents::doctor::{self, Finding, Health};
use crate::workspace::location::Location;

pub fn run(location: &Location) -> Result<Outcome> {
    let mut outcome = Outcome::Done;
    let mut out = io::stdout().lock();
    for Finding { subject, health, detail } in doctor::examine(location)? {
        let (mark, advice) = match health {
            Health::Fine => ("ok", None),
            Health::Doubtful(advice) => ("warning", Some(advice)),
            Health::Broken(remedy) => {
                outcome = Outcome::PartlyFailed;
                ("broken", Some(remedy))
            }
        };
        let one_line = detail.split_whitespace().collect::<Vec<_>>().join(" ");
        writeln!(out, "{mark:7}  {subject:11}  {}", printable(one_line.as_bytes()))?;
        if let Some(advice) = advice {
            writeln!(out, "{:22}-> {advice}", "")?;
        }
    }
    Ok(outcome)
}
