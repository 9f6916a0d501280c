//! Stored events and saved networks that are damaged behind their checksums.

use crate::base::access::Access;
use crate::fuzz::{self, Reach};
use crate::git::commit_index::CommitIndex;
use crate::index::Library;
use crate::memory::Network;
use crate::memory::log::records::parse;
use crate::memory::store::{Pages, Record};

#[test]
fn damaged_events() {
    let (writer, sound, mut reach) = (fuzz::index(Library::default()), fuzz::export(), Reach::default());
    fuzz::run(1, |mutator| {
        let mut network = Network::default();
        for line in &sound {
            let line = if mutator.random.u8(..3) == 0 { mutator.json(line) } else { line.clone() };
            if let Some(event) = reach.note(parse(&Record { id: 1, bytes: line.to_string().into() })) {
                network.learn(&event);
            }
        }
        fuzz::ask(writer.index(), &network, &CommitIndex::default(), "ledger balance");
        network.sleep(Some(i64::MAX));
    });
    reach.check();
}

#[test]
fn damaged_networks() {
    let (writer, folder, mut reach) = (fuzz::index(Library::default()), tempfile::tempdir().unwrap(), Reach::default());
    let (file, mut sound, events) = (folder.path().join("network"), Network::default(), fuzz::events());
    events.iter().chain(&events[..10]).for_each(|event| sound.learn(event));
    let changes = [sound.files.pager.changes(), sound.contexts.pager.changes(), sound.contexts.terms.changes()];
    let pages: Vec<_> = changes.into_iter().flat_map(Result::unwrap).collect();
    sound.clone().save(&file, 1).unwrap();
    let head = Pages::open(&file, Access::ReadOnly).unwrap().head().unwrap();
    fuzz::run(1, |mutator| {
        let (mut head, mut pages) = (head.clone(), pages.clone());
        let at = mutator.random.usize(..2 * pages.len());
        let part = pages.get_mut(at).and_then(|(_, page)| page.as_mut());
        let part = part.unwrap_or(&mut head);
        *part = mutator.bytes(part);
        drop(Pages::create(&file, &head, &pages).unwrap());
        let Some(mut network) = reach.note(Network::load(&file, Access::ReadOnly, 1, &sound.rates).ok()) else {
            return;
        };
        fuzz::ask(writer.index(), &network, &CommitIndex::default(), "ledger balance");
        events.iter().for_each(|event| network.learn(event));
        network.sleep(Some(i64::MAX));
    });
    reach.check();
}
