//! Segments and manifests that are damaged behind their checksums are refused, or give sound answers.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::builder::SegmentBuilder;
use super::gram_query::GramQuery;
use super::layout::decode_definitions;
use super::manifest::Manifest;
use super::merge::Merge;
use super::segment::Segment;
use super::{Index, IndexWriter, Library, varint};
use crate::base::access::Access;
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::fuzz::{self, Mutator, Reach};
use crate::git::commit_index::CommitIndex;
use crate::memory::Network;

/// Uses the index in every way, with a line of one of its files.
fn exercise(index: &Index, mutator: &mut Mutator) {
    let lines: Vec<&str> = mutator.pick(fuzz::files()).1.lines().collect();
    let line = *mutator.pick(&lines);
    for term in text::parts(line) {
        assert!(index.postings(&term).iter().all(|posting| (posting.file as usize) < index.id_bound()));
        assert!(index.rarity(index.frequency(&term)) > 0.0 && index.completions(&term, 5).len() <= 5);
    }
    for (file, _) in index.files().take(20) {
        let name = index.names(file).get(0).unwrap_or_default();
        assert!(index.names_near(&name).all(|(_, near)| !near.is_empty()));
    }
    assert!(index.filtered(&GramQuery::literal(line.as_bytes())).count() <= 2 * index.len());
    assert!(index.files().flat_map(|(id, _)| index.definitions(id)).all(|span| span.end_line >= span.line));
    fuzz::ask(index, &Network::default(), &CommitIndex::default(), line);
}

/// All that this knows of the layout is that the checksum comes last.
#[test]
fn damaged_segments() {
    let mut builder = SegmentBuilder::default();
    fuzz::files().iter().for_each(|(path, text)| builder.add(path.clone(), 1, Some(text.as_bytes())));
    // Enough more for lists of several blocks. Their removal then calls for a merge.
    let fillers: Vec<RelPath> = (100..200).filter_map(|number| RelPath::new(&format!("zone/{number}.py"))).collect();
    fillers.iter().for_each(|path| builder.add(path.clone(), 1, Some(b"return self")));
    let (sound, mut reach) = (builder.finish().unwrap(), Reach::default());
    let body = &sound[..sound.len() - 8];
    fuzz::run(1, |mutator| {
        let torn = mutator.bytes(&sound);
        assert_eq!(Segment::in_memory(torn.clone()).is_ok(), torn == sound);
        // A few changes to the whole would seldom meet what one question reads.
        let mut bytes = body.to_vec();
        let start = mutator.random.usize(..body.len());
        for piece in bytes[start..].chunks_mut(100).take(mutator.random.usize(1..60)) {
            mutator.bytes(piece).into_iter().zip(piece).for_each(|(new, old)| *old = new);
        }
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        let Some(segment) = reach.note(Segment::in_memory(bytes).ok().map(Arc::new)) else { return };
        let mut index = Index::default();
        (0..segment.files.len()).for_each(|number| index.insert(&segment, number));
        exercise(&index, mutator);
        fillers.iter().for_each(|path| index.remove(path.as_str()));
        exercise(&index, mutator);
        if let Some(Ok(merged)) = Merge::due(&Arc::default(), index.parts()).map(|merge| merge.run(&false.into())) {
            assert_eq!(merged.segment.files.len(), index.len());
        }
    });
    reach.check();
}

#[test]
fn a_definition_that_no_file_can_have_ends_the_list() {
    for (step, extent) in [(0, u32::MAX - 1), (u32::MAX - 1, 0)] {
        let mut bytes = Vec::new();
        [1, 2, 0, 0, 1, 0, step, extent, 0, 0, 1, 0].into_iter().for_each(|number| varint::write(&mut bytes, number));
        let lines: Vec<_> = decode_definitions(&bytes).iter().map(|found| (found.line, found.end_line)).collect();
        assert_eq!(lines, [(1, 3)]);
    }
}

#[test]
fn damaged_manifests() {
    let (folder, root) = (tempfile::tempdir().unwrap(), Path::new("/"));
    let library = |access| Library::open(folder.path().to_owned(), access).unwrap();
    fuzz::index(library(Access::Owner)).prepare_save(root)().unwrap();
    let (file, mut reach) = (folder.path().join(Manifest::file_name(root)), Reach::default());
    let body = postcard::to_stdvec(&Manifest::read(&file).unwrap()).unwrap();
    fuzz::run(2, |mutator| {
        let Some(manifest) = reach.note(postcard::from_bytes::<Manifest>(&mutator.bytes(&body)).ok()) else { return };
        fs::write(&file, manifest.to_bytes().unwrap()).unwrap();
        let mut writer = IndexWriter::load(Arc::new(library(Access::ReadOnly)), root);
        exercise(writer.index(), mutator);
        writer.reconcile(Vec::new());
        assert_eq!(writer.index().len(), 0);
    });
    reach.check();
}
