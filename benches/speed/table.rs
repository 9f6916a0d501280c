//! Collects the figures, and prints them as Markdown beside their targets.

use std::fmt;
use std::time::Duration;

/// How a row's figure is put, with what it must be and what is aimed for.
#[derive(Clone, Copy)]
pub enum Target {
    TimesFaster(f64, f64),
    Scans(f64, f64),
    /// Of the time that `rg` takes for the same pattern.
    OfRipgrep(f64, f64),
    Megabytes(f64, f64),
    PercentOfTree(f64, f64),
}

#[derive(Default)]
pub struct Table {
    /// Each column's name, and the time of one scan of its tree.
    columns: Vec<(&'static str, Duration)>,
    rows: Vec<Row>,
}

struct Row {
    name: &'static str,
    target: Option<Target>,
    cells: Vec<String>,
}

impl Table {
    pub fn begin_column(&mut self, name: &'static str, scan: Duration) {
        self.columns.push((name, scan));
    }

    /// A time, as a ratio to the column's scan.
    pub fn time(&mut self, name: &'static str, target: Option<Target>, time: Duration) {
        self.time_beside(name, target, time, self.columns.last().map_or(time, |column| column.1));
    }

    pub fn time_beside(&mut self, name: &'static str, target: Option<Target>, time: Duration, ripgrep: Duration) {
        let ratio = time.div_duration_f64(ripgrep);
        let (figure, text) = match target {
            Some(Target::Scans(..)) => (ratio, format!("{ratio:.2} scans")),
            Some(Target::OfRipgrep(..)) => (ratio, format!("{ratio:.2} of rg")),
            _ => (1.0 / ratio, format!("{:.0}×", 1.0 / ratio)),
        };
        self.figure(name, target, figure, format!("{text} ({})", spelled(time)));
    }

    pub fn figure(&mut self, name: &'static str, target: Option<Target>, figure: f64, text: String) {
        // The targets are for the whole tree: a process takes as long to start for a tenth of it.
        let is_missed = self.columns.len() == 1 && target.is_some_and(|target| !target.is_met_by(figure));
        self.text(name, target, if is_missed { text + " MISSED" } else { text });
    }

    pub fn text(&mut self, name: &'static str, target: Option<Target>, text: String) {
        eprintln!("{name}: {text}");
        let position = self.rows.iter().position(|row| row.name == name).unwrap_or_else(|| {
            self.rows.push(Row { name, target, cells: Vec::new() });
            self.rows.len() - 1
        });
        let cells = &mut self.rows[position].cells;
        cells.resize(self.columns.len() - 1, String::new());
        cells.push(text);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.columns.iter().map(|column| column.0).collect();
        writeln!(f, "| What | Must | Aim | {} |\n|{}", names.join(" | "), " --- |".repeat(3 + names.len()))?;
        for Row { name, target, cells } in &self.rows {
            let (must, aim) = target.map(Target::spelled).unwrap_or_default();
            let missing = " |".repeat(names.len() - cells.len());
            writeln!(f, "| {name} | {must} | {aim} | {} |{missing}", cells.join(" | "))?;
        }
        Ok(())
    }
}

impl Target {
    fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::TimesFaster(must, _) => figure >= must,
            Self::Scans(must, _)
            | Self::OfRipgrep(must, _)
            | Self::Megabytes(must, _)
            | Self::PercentOfTree(must, _) => figure <= must,
        }
    }

    fn spelled(self) -> (String, String) {
        let (must, aim, unit) = match self {
            Self::TimesFaster(must, aim) => (must, aim, "×"),
            Self::Scans(must, aim) | Self::OfRipgrep(must, aim) => (must, aim, ""),
            Self::Megabytes(must, aim) => (must, aim, " MB"),
            Self::PercentOfTree(must, aim) => (must, aim, " %"),
        };
        (format!("{must}{unit}"), format!("{aim}{unit}"))
    }
}

pub fn spelled(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.1} s"),
        seconds @ 0.1.. => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
