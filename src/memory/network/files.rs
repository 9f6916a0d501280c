//! The neurons of files, their symbols and their folders, and the synapses between files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::pager::{Item, Pager};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::memory::bounded::push_bounded;
use crate::memory::event::EventId;
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::origin::Origin;
use crate::memory::plasticity::{Calendar, Day, Trace, Traces};
use crate::memory::rates::{FOLDER_SHARE, MAX_SYNAPSES};
use crate::memory::recency::Recency;

const MAX_SYMBOLS: usize = 32;
const MAX_NAMES: usize = 4;
const MAX_CONTEXTS: usize = 64;
/// The words by which people mark a file that they put aside.
const ASIDE_WORDS: &str = "bak bk bkp backup backups old orig original prev previous save saved tmp temp copy";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Files {
    pub pager: Pager<Wiring>,
    next_key: u32,
    keys: Arc<FxHashMap<RelPath, FileKey>>,
    folders: FxHashMap<String, Trace>,
}

/// What every query may ask of a file, and so is always in RAM.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FileNeuron {
    /// Newest last. The older ones serve a branch on which the file has not moved.
    pub names: Vec<RelPath>,
    pub trace: Trace,
    /// By the turns of all sessions together.
    pub recency: Recency,
    pub is_pinned: bool,
    /// When an answer last offered it.
    pub recalled: Day,
    pub last_event: EventId,
    /// As the last sleep found them.
    pub rank: f32,
    pub cluster: Option<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wiring {
    pub symbols: Traces<String, MAX_SYMBOLS>,
    /// Files used close together with this one.
    pub partners: Traces<FileKey, MAX_SYNAPSES>,
    /// Files that the next task began with.
    pub sequels: Traces<FileKey, MAX_SYNAPSES>,
    /// The contexts that were last taught about it, newest last.
    pub contexts: Vec<ContextId>,
    pub origins: Vec<Origin>,
}

impl Item for Wiring {
    const KIND: u32 = 0;
    type Summary = FileNeuron;
}

impl Files {
    pub fn key(&self, path: &str) -> Option<FileKey> {
        self.keys.get(path).copied()
    }

    /// The neuron of a file that an event uses under this name.
    pub fn key_for_use(&mut self, path: &RelPath, event: EventId) -> FileKey {
        // A name that was moved away from and is in use again gets a neuron of its own, since it may be another file.
        // The old neuron keeps the name too, for a work tree in which the file has not moved.
        let key = self.key(path.as_str()).filter(|&key| self.name(key) == Some(path)).unwrap_or_else(|| {
            let key = FileKey(self.next_key);
            self.next_key += 1;
            let (_, neuron) = self.pager.edit(key.0);
            neuron.names.push(path.clone());
            Arc::make_mut(&mut self.keys).insert(path.clone(), key);
            key
        });
        if let Some(neuron) = self.neuron_mut(key) {
            neuron.last_event = event;
        }
        key
    }

    pub fn neuron(&self, key: FileKey) -> Option<&FileNeuron> {
        self.pager.summary(key.0)
    }

    pub fn neuron_mut(&mut self, key: FileKey) -> Option<&mut FileNeuron> {
        self.pager.summary_mut(key.0)
    }

    pub fn wiring(&self, key: FileKey) -> Option<&Wiring> {
        self.pager.get(key.0)
    }

    /// Changes a file's wiring and its neuron, unless it has none any more.
    pub fn change(&mut self, key: FileKey, change: impl FnOnce(&mut Wiring, &mut FileNeuron)) {
        if self.neuron(key).is_some() {
            let (wiring, neuron) = self.pager.edit(key.0);
            change(wiring, neuron);
        }
    }

    pub fn name(&self, key: FileKey) -> Option<&RelPath> {
        self.neuron(key)?.names.last()
    }

    pub fn is_pinned(&self, key: FileKey) -> bool {
        self.neuron(key).is_some_and(|neuron| neuron.is_pinned)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (FileKey, &FileNeuron)> {
        self.pager.summaries().into_iter().map(|(number, neuron)| (FileKey(number), neuron))
    }

    pub fn folder(&self, folder: &str) -> Option<&Trace> {
        self.folders.get(folder)
    }

    /// Strengthens a file, its symbol, and its folders by less the further up they are.
    pub fn strengthen(&mut self, key: FileKey, symbol: Option<&String>, amount: f32, by: &Origin, calendar: &Calendar) {
        let day = by.day();
        self.change(key, |wiring, neuron| {
            neuron.trace.add(amount, f32::MAX, day, calendar);
            if let Some(symbol) = symbol {
                wiring.symbols.entry(symbol, calendar).add(amount, f32::MAX, day, calendar);
            }
            by.join(&mut wiring.origins);
        });
        let Some(path) = self.name(key).cloned() else { return };
        let mut share = amount;
        for folder in path.folders() {
            self.folders.entry(folder.to_owned()).or_default().add(share, f32::MAX, day, calendar);
            share *= FOLDER_SHARE;
        }
    }

    pub fn note_context(&mut self, key: FileKey, context: ContextId) {
        self.change(key, |wiring, _| {
            wiring.contexts.retain(|&known| known != context);
            push_bounded(&mut wiring.contexts, context, MAX_CONTEXTS);
        });
    }

    pub fn note_recall(&mut self, paths: &[RelPath], day: Day) {
        for path in paths {
            if let Some(neuron) = self.key(path.as_str()).and_then(|key| self.neuron_mut(key)) {
                neuron.recalled = neuron.recalled.max(day);
            }
        }
    }

    /// Moves a file, or all that a folder holds. What is only put aside keeps its name, for the file that will take its
    /// place, and has the new one to fall back on.
    pub fn rename(&mut self, from: &RelPath, to: &RelPath) {
        let is_aside = is_put_aside(from, to);
        let candidates: Vec<FileKey> = match self.key(from.as_str()) {
            Some(key) => vec![key],
            None => self.iter().map(|(key, _)| key).collect(),
        };
        for key in candidates {
            let Some(neuron) = self.pager.summary_mut(key.0) else { continue };
            let Some(name) = neuron.names.last().and_then(|name| moved(name, from, to)) else { continue };
            neuron.names.retain(|old| *old != name);
            neuron.names.insert(neuron.names.len().saturating_sub(usize::from(is_aside)), name.clone());
            Arc::make_mut(&mut self.keys).insert(name, key);
            if neuron.names.len() > MAX_NAMES {
                let oldest = neuron.names.remove(0);
                if self.keys.get(&oldest) == Some(&key) {
                    Arc::make_mut(&mut self.keys).remove(&oldest);
                }
            }
        }
    }

    /// Drops the unpinned neurons that no event after `edge` has used, and returns how many.
    pub fn expire(&mut self, edge: EventId) -> usize {
        let is_past = |neuron: &FileNeuron| neuron.last_event <= edge && !neuron.is_pinned;
        let past: Vec<FileKey> = self.iter().filter(|(_, neuron)| is_past(neuron)).map(|(key, _)| key).collect();
        self.remove(&past);
        past.len()
    }

    pub fn remove(&mut self, keys: &[FileKey]) {
        if !keys.is_empty() {
            keys.iter().for_each(|key| self.pager.remove(key.0));
            Arc::make_mut(&mut self.keys).retain(|_, key| self.pager.summary(key.0).is_some());
            let inhabited: FxHashSet<&str> = self.keys.keys().flat_map(RelPath::folders).collect();
            self.folders.retain(|folder, _| inhabited.contains(folder.as_str()));
        }
    }
}

/// Whether a move makes a backup, as from `net.py` to `net.py.bak`, `net_old.py`, `net.py~` or `net.py.1`.
fn is_put_aside(from: &RelPath, to: &RelPath) -> bool {
    if let Some(suffix) = to.as_str().strip_prefix(from.as_str())
        && suffix.starts_with(['~', '.'])
        && !suffix.contains(char::is_alphabetic)
    {
        return true;
    }
    let (old_words, new_words) = (text::parts(from.as_str()), text::parts(to.as_str()));
    let keeps_name = text::parts(from.stem()).iter().all(|word| new_words.contains(word));
    let is_mark = |word: &String| ASIDE_WORDS.split(' ').any(|mark| mark == word) || word.parse::<u64>().is_ok();
    let added: Vec<String> = new_words.into_iter().filter(|word| !old_words.contains(word)).collect();
    keeps_name && added.iter().all(is_mark) && added.iter().any(|word| word.parse::<u64>().is_err())
}

/// What a path is called once the file or folder `from` has become `to`, if that concerns it.
pub fn moved(path: &RelPath, from: &RelPath, to: &RelPath) -> Option<RelPath> {
    if !path.is_within(from.as_str()) {
        return None;
    }
    let rest = path.as_str().strip_prefix(from.as_str())?;
    RelPath::new(&format!("{}{rest}", to.as_str()))
}
