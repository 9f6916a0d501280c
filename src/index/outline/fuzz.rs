//! Scans damaged and extreme files, and checks what must hold of any outline.

use super::scan;
use crate::base::rel_path::RelPath;
use crate::fuzz::{self, Mutator};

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

#[test]
fn mutated_files_give_sound_outlines() {
    fuzz::run(10, |mutator| {
        let (own_path, original) = mutator.pick(fuzz::files());
        let text = mutator.text(original, &[]);
        check(own_path, &text);
        check(&mutator.pick(fuzz::files()).0, &text);
    });
}

#[test]
fn deep_nesting_and_endless_repeats_give_sound_outlines() {
    let staircase: String = (0..300).map(|depth| format!("{}class A {{\n", " ".repeat(depth))).collect();
    for (path, _) in fuzz::files() {
        check(path, &staircase);
        for fragment in Mutator::fragments() {
            check(path, &fragment.repeat(300));
        }
    }
}
