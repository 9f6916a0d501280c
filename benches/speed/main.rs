//! Times brainbox beside ripgrep on any tree: `cargo bench --bench speed -- TREE`.
//! `docs/internals/speed.md` has the method.
//!
//! Every time is that of a whole process, and every row checks that the answer was the one that it claims to time.

mod checkout;
mod filler;
mod growing_log;
mod made_trees;
mod peers;
mod questions;
mod rows;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use checkout::Checkout;
use rows::Bench;
use table::Table;

/// Past tasks in the memory, for all rows but those with ten times as many.
const EPISODES: usize = 1000;

#[derive(Parser)]
struct Args {
    /// A git repository, whose HEAD is measured, or a plain folder. It is copied and never changed
    tree: PathBuf,
    /// The brainbox to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_brainbox"))]
    binary: PathBuf,
    /// Only these parts; the first index is always built
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// A Python that can import `fff`
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Queries,
    Scans,
    Starts,
    Crowd,
    Contention,
    Log,
    Edited,
    Memory,
    Peers,
    MadeTrees,
    Tenth,
    Tenfold,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let wants = |part| args.only.is_empty() || args.only.contains(&part);
    let mut table = Table::default();
    let mut columns = vec![("The tree", 1)];
    if wants(Part::Tenth) {
        columns.push(("A tenth of it", 10));
    }
    for (name, stride) in columns {
        let scratch = tempfile::tempdir()?;
        let checkout = Checkout::copy_of(&args.tree, stride, scratch.path(), &args.binary)?;
        let mut bench = Bench::new(&checkout, &mut table, name)?;
        if wants(Part::Starts) {
            bench.first_answer()?;
        }
        bench.first_index()?;
        bench.remember(EPISODES)?;
        if wants(Part::Queries) {
            bench.queries()?;
        }
        if wants(Part::Scans) {
            bench.scans()?;
        }
        if wants(Part::Crowd) {
            bench.crowd()?;
        }
        if wants(Part::Contention) {
            bench.contention()?;
        }
        bench.heap_at_rest()?;
        if wants(Part::Log) {
            bench.growing_log()?;
        }
        if wants(Part::Peers) && stride == 1 {
            bench.peers(&args.python)?;
        }
        if wants(Part::Starts) {
            bench.restart()?;
            bench.second_work_tree()?;
        }
        bench.heap_at_peak();
        if wants(Part::MadeTrees) && stride == 1 {
            made_trees::measure(bench.table, &args.binary)?;
        }
        if wants(Part::Edited) && stride == 1 {
            bench.table.begin_column("After 100 edits", bench.scan);
            bench.queries_after_edits(100)?;
        }
        if wants(Part::Memory) && stride == 1 {
            bench.table.begin_column("Ten times the memory", bench.scan);
            bench.remember(9 * EPISODES)?;
            bench.queries()?;
            bench.heap_at_rest()?;
            bench.restart()?;
        }
    }
    if wants(Part::Tenfold) {
        tenfold(&args, &mut table)?;
    }
    print!("{table}");
    Ok(())
}

/// The quick rows must stay as they are in this column, and the others grow no faster than the files.
fn tenfold(args: &Args, table: &mut Table) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut checkout = Checkout::copy_of(&args.tree, 1, scratch.path(), &args.binary)?;
    checkout.multiply_files(10)?;
    let mut bench = Bench::new(&checkout, table, "Ten times the files")?;
    bench.first_index()?;
    bench.remember(EPISODES)?;
    bench.queries()?;
    bench.heap_at_rest()?;
    bench.restart()?;
    bench.heap_at_peak();
    Ok(())
}
