//! The latest prompts, from which it shows what words many of them share.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::text::TermHash;
use crate::memory::bounded::push_bounded;
use crate::memory::keys::FileKey;
use crate::memory::signature::Signature;

const MAX_PROMPTS: usize = 200;
/// Two prompts that have fewer terms in common may simply be about the same thing.
const MIN_TEMPLATE_TERMS: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Prompts(Vec<PastPrompt>);

#[derive(Clone, Serialize, Deserialize)]
struct PastPrompt {
    /// Sorted.
    terms: Vec<TermHash>,
    subject: Vec<TermHash>,
    first_edit: Option<FileKey>,
}

impl Prompts {
    pub fn note(&mut self, signature: &Signature) {
        let (terms, subject): (Vec<_>, Vec<_>) = (signature.terms().collect(), signature.subject().collect());
        self.0.retain(|past| past.subject != subject);
        push_bounded(&mut self.0, PastPrompt { terms, subject, first_edit: None }, MAX_PROMPTS);
    }

    pub fn note_first_edit(&mut self, signature: &Signature, file: FileKey) {
        if let Some(past) = self.0.iter_mut().rfind(|past| past.subject.iter().copied().eq(signature.subject())) {
            past.first_edit = Some(file);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// To how many different files the prompts with this term have led.
    pub fn destinations(&self, term: TermHash) -> usize {
        self.0.iter().filter(|past| past.has(term)).filter_map(|past| past.first_edit).collect::<FxHashSet<_>>().len()
    }

    /// Those of a text's terms that are a template's: many of them stood together in two other prompts, and those were
    /// not for the same file.
    pub fn template_in(&self, terms: &FxHashSet<TermHash>) -> FxHashSet<TermHash> {
        let is_related = |past: &&PastPrompt| {
            let is_same_prompt = past.subject.iter().all(|term| terms.contains(term));
            !is_same_prompt && past.terms.iter().filter(|term| terms.contains(term)).count() >= MIN_TEMPLATE_TERMS
        };
        let related: Vec<&PastPrompt> = self.0.iter().filter(is_related).collect();
        let is_shared = |term: &TermHash| {
            let mut edits = related.iter().filter(|past| past.has(*term)).map(|past| past.first_edit);
            edits.next().is_some_and(|first| edits.any(|other| first.is_none() || other != first))
        };
        let template: FxHashSet<TermHash> = terms.iter().copied().filter(is_shared).collect();
        if template.len() >= MIN_TEMPLATE_TERMS { template } else { FxHashSet::default() }
    }
}

impl PastPrompt {
    fn has(&self, term: TermHash) -> bool {
        self.terms.binary_search(&term).is_ok()
    }
}
