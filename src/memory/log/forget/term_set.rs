//! Finds some terms among a cue's, knowing only one hash of them all. A hash of each would give them away to anyone
//! with a dictionary.

use super::digest::{checksum, short_digest};
use crate::memory::event::Cue;
use crate::memory::signature::Signature;

/// As many as a cue has, and as fit in a token.
pub const MAX_TERMS: usize = 32;
/// Of the ways to choose among a cue's terms. Only a made-up cue or tombstone has more.
const MAX_TRIES: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TermSet {
    /// How much these terms must overlap the whole cue, in percent. With 0 it may have any others.
    pub overlap: u8,
    /// Four bits of each term, in order, which leave few of a cue's terms to be tried in its place.
    pub sieve: Vec<u8>,
    pub digest: u128,
}

type Sifted<'a> = (u8, &'a str);

struct Search<'a> {
    set: &'a TermSet,
    salt: &'a str,
    chosen: Vec<&'a str>,
    tries: u32,
}

impl TermSet {
    pub fn new(terms: &[String], overlap: u8, salt: &str) -> Self {
        let (sieve, terms): (Vec<u8>, Vec<&str>) = sifted(terms).into_iter().unzip();
        Self { overlap, sieve, digest: hash(&terms, salt) }
    }

    pub fn is_in(&self, cue: &Cue, salt: &str) -> bool {
        // Far more terms than these would overlap them too little, and are the most work to try.
        let is_too_long = || cue.terms.values().filter(|&&weight| weight > 0).count() > 2 * self.sieve.len() + 4;
        if cue.terms.len() < self.sieve.len() || (self.overlap > 0 && is_too_long()) {
            return false;
        }
        let terms = sifted(cue.terms.keys());
        let mut unused = terms.iter();
        if !self.sieve.iter().all(|&wanted| unused.any(|&(bits, _)| bits == wanted)) {
            return false;
        }
        let mut search = Search { set: self, salt, chosen: Vec::new(), tries: 0 };
        if !search.completes_among(&terms) {
            return false;
        }
        let mut found = cue.clone();
        found.terms.retain(|term, _| search.chosen.contains(&term.as_str()));
        100.0 * Signature::of(&found).overlap(&Signature::of(cue)) >= f32::from(self.overlap)
    }
}

impl<'a> Search<'a> {
    /// Whether the terms chosen so far and some of these make the set. If so, they are left chosen.
    fn completes_among(&mut self, terms: &[Sifted<'a>]) -> bool {
        let Some(&wanted) = self.set.sieve.get(self.chosen.len()) else {
            return hash(&self.chosen, self.salt) == self.set.digest;
        };
        for (position, &(_, term)) in terms.iter().enumerate().filter(|(_, (bits, _))| *bits == wanted) {
            self.tries += 1;
            if self.tries > MAX_TRIES {
                break;
            }
            self.chosen.push(term);
            if self.completes_among(&terms[position + 1..]) {
                return true;
            }
            self.chosen.pop();
        }
        false
    }
}

fn sifted<'a>(terms: impl IntoIterator<Item = &'a String>) -> Vec<Sifted<'a>> {
    let mut sifted: Vec<_> = terms.into_iter().map(|term| (checksum(term.as_bytes()) & 0xf, term.as_str())).collect();
    sifted.sort_unstable();
    sifted
}

fn hash(terms: &[&str], salt: &str) -> u128 {
    short_digest(salt, "term set", &terms.join(" "))
}
