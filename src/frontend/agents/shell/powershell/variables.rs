//! What a glance at a script's text tells of its variables, in the parts that are not parsed too.

use std::collections::HashSet;

/// The names, in upper case, of those that get a value more than once.
pub fn reassigned(script: &str) -> HashSet<String> {
    let assigns =
        |after: &str| ["=", "+=", "-=", "++", "--", "in "].iter().any(|sign| after.trim_start().starts_with(sign));
    let mut seen = HashSet::new();
    mentions(script)
        .filter(|(name, after)| assigns(after) && !seen.insert(name.clone()))
        .map(|(name, _)| name)
        .collect()
}

/// The names of those that an element is taken from.
pub fn indexed(script: &str) -> impl Iterator<Item = String> {
    mentions(script).filter(|(_, after)| after.starts_with('[')).map(|(name, _)| name)
}

/// Each name, with the text up to the next.
fn mentions(script: &str) -> impl Iterator<Item = (String, &str)> {
    script.split('$').skip(1).map(|text| {
        let (name, after) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        (name.to_uppercase(), after)
    })
}
