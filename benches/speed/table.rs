//! Collects the figures, and prints them as Markdown.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub struct Table {
    /// Each column's name, and the time of one scan of its tree.
    columns: Vec<(&'static str, Duration)>,
    rows: Vec<Row>,
}

struct Row {
    name: &'static str,
    cells: Vec<String>,
}

impl Table {
    pub fn begin_column(&mut self, name: &'static str, scan: Duration) {
        self.columns.push((name, scan));
    }

    /// A short time, with how many times faster it is than the column's scan.
    pub fn time(&mut self, name: &'static str, time: Duration) {
        let times_faster = self.scan().div_duration_f64(time);
        self.text(name, format!("{times_faster:.0}× ({})", spelled(time)));
    }

    /// A long time, with how many of the column's scans would fit in it.
    pub fn time_in_scans(&mut self, name: &'static str, time: Duration) {
        let scans = time.div_duration_f64(self.scan());
        self.text(name, format!("{scans:.2} scans ({})", spelled(time)));
    }

    /// A time, as a share of what `rg` takes for the same pattern.
    pub fn time_beside(&mut self, name: &'static str, time: Duration, ripgrep: Duration) {
        let share = time.div_duration_f64(ripgrep);
        self.text(name, format!("{share:.2} of rg ({})", spelled(time)));
    }

    pub fn text(&mut self, name: &'static str, text: String) {
        eprintln!("{name}: {text}");
        let position = self.rows.iter().position(|row| row.name == name).unwrap_or_else(|| {
            self.rows.push(Row { name, cells: Vec::new() });
            self.rows.len() - 1
        });
        let cells = &mut self.rows[position].cells;
        cells.resize(self.columns.len() - 1, String::new());
        cells.push(text);
    }

    fn scan(&self) -> Duration {
        self.columns.last().expect("a column has been begun").1
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.columns.iter().map(|column| column.0).collect();
        writeln!(f, "| What | {} |\n|{}", names.join(" | "), " --- |".repeat(1 + names.len()))?;
        for Row { name, cells } in &self.rows {
            let missing = " |".repeat(names.len() - cells.len());
            writeln!(f, "| {name} | {} |{missing}", cells.join(" | "))?;
        }
        Ok(())
    }
}

pub fn spelled(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.1} s"),
        seconds @ 0.1.. => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
