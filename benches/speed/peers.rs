//! Other finders on the same queries, where they are installed.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::checkout::{median, run};
use crate::rows::{Bench, QUERIES, searches};
use crate::table::spelled;

impl Bench<'_> {
    pub fn peers(&mut self, python: &Path) -> Result<()> {
        let checkout = self.checkout;
        let works = |program: &Path, args: &[&str]| {
            checkout.command(program, args).stderr(Stdio::null()).output().is_ok_and(|done| done.status.success())
        };
        let names: Vec<String> = self.questions.mistyped_names().take(QUERIES).collect();
        self.table.time("`find`, a mistyped file name", searches(checkout, names.clone())?);

        let is_installed = |program: &&str| works(program.as_ref(), &["--version"]);
        let row = "`fd` with `fzf`, the same names";
        if let Some(fd) = ["fd", "fdfind"].into_iter().find(is_installed)
            && is_installed(&"fzf")
        {
            let script = format!(r#"{fd} --type f | fzf --filter "$0""#);
            let time = |name: &String| Ok(run(&mut checkout.command("sh", &["-c", &script, name]), b"")?.time);
            self.table.time(row, median(names.iter().take(11).map(time))?);
        } else {
            self.table.text(row, "not installed".into());
        }

        let row = "`fff-search` in-process, the same names";
        if !works(python, &["-c", "import fff"]) {
            self.table.text(row, "not installed".into());
            return Ok(());
        }
        let job = json!({"names": names, "literals": self.rare}).to_string();
        let output = run(&mut checkout.command(python, &["-c", include_str!("fff_peer.py")]), job.as_bytes())?.output;
        let figures: Value = serde_json::from_slice(&output).context("fff-search gave no figures")?;
        let time = |key: &str| figures[key].as_f64().map(Duration::from_secs_f64).context("a figure is missing");
        self.table.time(row, time("name")?);
        self.table.time("`fff-search` in-process, the rare literals", time("literal")?);
        let cost = format!("{}, {} MB", spelled(time("index")?), figures["heap"]);
        self.table.text("`fff-search`, its index and heap", cost);
        Ok(())
    }
}
