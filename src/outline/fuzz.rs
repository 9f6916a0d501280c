//! Scans damaged and extreme files, and checks what must hold of any outline.

use std::fs;
use std::path::Path;

use super::scan;
use crate::rel_path::RelPath;

/// What opens, closes or escapes something in one language or another.
const FRAGMENTS: &str = "( ) [ ] { } < > \" ' ` \\ / # % ? ~r $' @\" R\"( r#\" \"\"\" /* */ // -- [[ ${ #{ $( \\( <<A <<<A ?> \
                         \n \r \t \n#if \n#else \n#endif \n=begin \n``` \n=== \n} \nend \u{e9} \u{1f9e0} \0 \u{1} ; , = => : *";

/// The fixtures, and with them a name for each language.
fn samples() -> Vec<(RelPath, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/outline");
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let mut samples: Vec<_> =
        files.map(|file| (RelPath::below(&folder, &file).unwrap(), fs::read_to_string(file).unwrap())).collect();
    samples.sort();
    samples
}

fn check(path: &RelPath, text: &str) {
    let outline = scan(path, text);
    let lines: Vec<&str> = text.split('\n').collect();
    for definition in &outline.definitions {
        let is_on_its_line =
            lines[definition.line as usize - 1].as_bytes().as_ptr_range().contains(&definition.name.as_ptr());
        let is_in_file = (definition.line..=lines.len() as u32).contains(&definition.end_line);
        let is_name = !definition.name.is_empty() && !definition.name.contains('\n');
        assert!(is_name && is_on_its_line && is_in_file, "{path}: {definition:?} in {text:.4000}");
    }
    assert!(outline.definitions.is_sorted_by_key(|definition| definition.line));
    assert!(outline.imports.is_sorted_by(|a, b| a < b));
    assert!(outline.imports.iter().all(|line| (1..=lines.len() as u32).contains(line)));
}

/// `BRAINBOX_FUZZ_ROUNDS` asks for a longer run.
#[test]
fn mutated_files_give_sound_outlines() {
    let rounds = std::env::var("BRAINBOX_FUZZ_ROUNDS").map_or(3_000, |rounds| rounds.parse().unwrap());
    let samples = samples();
    let fragments: Vec<&str> = FRAGMENTS.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..rounds {
        let (own_path, original) = random.choice(&samples).unwrap();
        let mut text = original.clone();
        for _ in 0..random.usize(1..40) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            match random.u8(..20) {
                0 => text.truncate(end),
                1 => text.replace_range(..start, ""),
                2..6 => text.replace_range(start..end, ""),
                6..9 => text.insert_str(start, &text[start..end].repeat(3)),
                _ => text.insert_str(start, random.choice(&fragments).unwrap()),
            }
        }
        check(own_path, &text);
        check(&random.choice(&samples).unwrap().0, &text);
    }
}

#[test]
fn deep_nesting_and_endless_repeats_give_sound_outlines() {
    let staircase: String = (0..300).map(|depth| format!("{}class A {{\n", " ".repeat(depth))).collect();
    for (path, _) in samples() {
        check(&path, &staircase);
        for fragment in FRAGMENTS.split(' ') {
            check(&path, &fragment.repeat(300));
        }
    }
}
