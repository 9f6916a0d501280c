//! The table of figures that `eval` and `train` print.

use std::io::{self, Write};

use anyhow::Result;

use crate::base::text::printable;
use crate::eval::{Figures, Row};

pub fn print_json(rows: &[Row]) -> Result<()> {
    Ok(write!(io::stdout(), "{}", super::json_line(&serde_json::json!({ "rows": rows }))?)?)
}

pub fn print_table(rows: &[Row]) -> Result<()> {
    let mut out = io::stdout().lock();
    let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    writeln!(out, "{:width$}  cases  top-1  top-3  top-5 top-10 NDCG@10   sure  right  calibration error", "")?;
    for Row { name, figures } in rows {
        let Figures { cases, top1, top3, top5, top10, ndcg10, sure_share, sure_right, calibration_error } = figures;
        let optional =
            |value: &Option<f64>, digits: usize| value.map_or("-".to_owned(), |value| format!("{value:.digits$}"));
        let honesty = format!(
            "{:>6} {:>6}  {}",
            optional(sure_share, 1),
            optional(sure_right, 1),
            optional(calibration_error, 3)
        );
        let name = printable(name.as_bytes());
        writeln!(out, "{name:width$} {cases:6} {top1:6.1} {top3:6.1} {top5:6.1} {top10:6.1} {ndcg10:7.3} {honesty}")?;
    }
    Ok(())
}
