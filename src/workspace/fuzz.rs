//! Git's listing of its index, and ignore files.

use std::path::Path;

use super::ignore_file::decode;
use super::rules::{Excludes, Inclusion, Rules};
use crate::base::rel_path::{PathKind, RelPath};
use crate::fuzz;
use crate::git::tracked::GitIndex;

const LISTING: &[u8] =
    b"100644 e69d 0\t.gitignore\x00160000 0a1b 0\tlib\x00100644 e69d 1\tsrc/a\x00100644 e69d 2\tsrc/a\x00";

#[test]
fn damaged_listings() {
    let parse = |mut listing: &[u8]| GitIndex::parse(&mut listing).unwrap();
    let sound = parse(LISTING);
    fuzz::run(50, |mutator| {
        let (index, mut entered, mut left) = (parse(&mutator.bytes(LISTING)), 0, 0);
        index.compare(&sound, |name, is_new| {
            index.tracks(name, PathKind::Folder);
            *if is_new { &mut entered } else { &mut left } += 1;
        });
        assert!(left <= 3 && entered <= LISTING.len());
        index.compare(&index, |name, _| panic!("{name:?} differs from itself"));
    });
}

#[test]
fn a_damaged_rule_costs_only_itself() {
    fuzz::run(3, |mutator| {
        let damaged =
            mutator.text("*.log\n!keep/[a-c]?.log\n/{{name}}/**/build/\n\\#a\\ \n", &["**", "[!", "!", "[z-a]"]);
        let text = decode(format!("#\n{damaged}\n**/last*\n").as_bytes());
        let rules = Rules::default().enter(Path::new("/"), "", &[], Some(&Excludes { text, ..Excludes::default() }));
        assert_eq!(rules.judge(&RelPath::new("a/last.txt").unwrap(), PathKind::File), Inclusion::OnlyIfTracked);
    });
}
