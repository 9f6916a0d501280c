//! Secrets in source code that is shown to be edited.
//!
//! A false alarm costs more here than in a prompt: code that differs from the file misleads. So `token = "comma"` and
//! `user:password@host` stay, and only what looks generated goes.

use std::ops::Range;

use memchr::memmem;

use super::{assigned, shapes, urls};

const MIN_VALUE_BYTES: usize = 7;
const MIN_KEY_RUN_BYTES: usize = 20;

/// What the rest of a file says about a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surroundings {
    Ordinary,
    /// The file has the armour of a private key, whose body may be any of its lines.
    PrivateKey,
}

impl Surroundings {
    pub fn of(file: &str) -> Self {
        let holds = |mark: &str| memmem::find(file.as_bytes(), mark.as_bytes()).is_some();
        if holds("PRIVATE KEY") || holds("PuTTY-User-Key-File") { Self::PrivateKey } else { Self::Ordinary }
    }
}

/// Where one line holds secrets, in the order of their starts. They may overlap.
pub fn in_source(line: &str, surroundings: Surroundings) -> Vec<Range<usize>> {
    let (bytes, mut secrets) = (line.as_bytes(), Vec::new());
    // Most lines have no digit, and these rules are the slow ones.
    if bytes.iter().any(u8::is_ascii_digit) {
        assigned::find(line, &mut secrets);
        secrets.retain(|value| is_literal(bytes, value.clone()));
        secrets.extend(urls::passwords(line));
        secrets.retain(|value| is_password(&bytes[value.clone()]));
    }
    shapes::find(line, &mut secrets);
    if surroundings == Surroundings::PrivateKey {
        let mut start = 0;
        for run in bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte)) {
            if is_key_material(run) {
                secrets.push(start..start + run.len());
            }
            start += run.len() + 1;
        }
    }
    secrets.sort_unstable_by_key(|secret| secret.start);
    secrets
}

/// Without quotes, a value such as `sha256_digest` or `self.oauth2` is a name.
fn is_literal(line: &[u8], value: Range<usize>) -> bool {
    matches!(line[..value.start].last(), Some(b'"' | b'\'' | b'`')) || !line[value].iter().any(|b| b"_.[".contains(b))
}

fn is_password(value: &[u8]) -> bool {
    value.len() >= MIN_VALUE_BYTES
        && value.iter().any(u8::is_ascii_digit)
        && value.iter().any(u8::is_ascii_alphabetic)
        && !value.iter().any(|byte| b" {(<".contains(byte))
}

fn is_key_material(run: &[u8]) -> bool {
    // A name in camel case has few capitals.
    run.len() >= MIN_KEY_RUN_BYTES && run.iter().filter(|byte| !byte.is_ascii_lowercase()).count() * 3 >= run.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_looks_generated_counts() {
        for (line, secret) in [
            ("DB_PASSWORD = 'hunter2hunter2'", Some("hunter2hunter2")),
            ("  password: hunter2", Some("hunter2")),
            ("url = 'postgres://app:s3cr3tpw@db/app'", Some("s3cr3tpw")),
            ("call(ghp_abcdefghijklmnopqrstuvwx)", Some("ghp_abcdefghijklmnopqrstuvwx")),
            ("token = 'comma'", None),
            ("token = next_token2", None),
            ("key = sha256_digest_of_body", None),
            ("url = 'postgres://user:password@db:5432/app'", None),
        ] {
            let found = in_source(line, Surroundings::Ordinary);
            assert_eq!(found.first().map(|range| &line[range.clone()]), secret, "{line}");
        }
    }

    #[test]
    fn a_keys_body_is_known_from_its_file() {
        let surroundings = Surroundings::of("-----BEGIN PRIVATE KEY-----");
        assert_eq!(in_source("  AAAAAAAAAAAAAAAABAAAAMwAAAAtz", surroundings).first(), Some(&(2..31)));
        assert!(in_source("parsePrivateKeyFromArmour(text)", surroundings).is_empty());
    }
}
