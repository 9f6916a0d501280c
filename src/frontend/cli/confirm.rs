//! Asks before something that cannot be undone.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

/// Fails unless the user has agreed, by `--yes` or now on the terminal.
pub fn confirm(warning: &str, has_agreed: bool) -> Result<()> {
    if has_agreed { Ok(()) } else { ask(warning) }
}

/// Fails unless the user agrees now, on the terminal.
pub fn ask(warning: &str) -> Result<()> {
    ensure!(io::stdin().is_terminal(), "stopped: {warning}; to go on without a terminal, use --yes");
    eprint!("brainbox: {warning}. Go on? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "stopped");
    Ok(())
}
