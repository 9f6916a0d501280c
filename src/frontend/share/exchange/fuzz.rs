//! A damaged export is refused. Or else it can be learned, asked, slept on and passed on unchanged.

use serde_json::Value;

use super::file;
use crate::fuzz::{self, Reach};
use crate::git::commit_index::CommitIndex;
use crate::index::Library;
use crate::memory::{self, Network};

const TIMES: [&str; 5] =
    ["-009999-01-02T01:59:59Z", "9999-12-30T22:00:00Z", "1969-12-31T23:59:59Z", "0", "Thu, 1 Jan 2026 00:00 +0100"];

#[test]
fn damaged_exports() {
    let (writer, sound, mut reach) = (fuzz::index(Library::default()), fuzz::export(), Reach::default());
    fuzz::run(2, |mutator| {
        let mut lines = sound.clone();
        for _ in 0..mutator.random.usize(1..4) {
            let at = mutator.random.usize(..lines.len());
            lines[at] = match mutator.random.u8(..4) {
                0 => with(mutator.pick(&sound), "id", &sound[at]["id"]),
                1 => with(&sound[at], "time", &(*mutator.pick(&TIMES)).into()),
                _ => mutator.json(&sound[at]),
            };
        }
        let text = file::header() + &lines.iter().map(|line| format!("{line}\n")).collect::<String>();
        let bytes = if mutator.random.u8(..5) == 0 { mutator.bytes(text.as_bytes()) } else { text.into() };
        let Some(log) = reach.note(file::read(&bytes[..]).ok()) else { return };
        assert_eq!(file::read(&file::write(log.values(), &Default::default()).unwrap()[..]).unwrap(), log);

        let mut network = Network::default();
        let mut tombstones = memory::Tombstones::new(memory::tombstones_in(log.values()));
        let left = memory::within_horizon(memory::surviving(log.values(), &mut tombstones)).unwrap();
        left.values().for_each(|event| network.learn(event));
        if mutator.random.bool() {
            network.sleep(Some(i64::MAX));
        }
        fuzz::ask(writer.index(), &network, &CommitIndex::default(), "ledger balance");
    });
    reach.check();
}

fn with(line: &Value, field: &str, value: &Value) -> Value {
    let mut line = line.clone();
    line[field] = value.clone();
    line
}
