//! The neurons of files, their symbols and their folders, and the synapses between files.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::plasticity::{Calendar, Day, Trace};
use super::rates::{FOLDER_SHARE, MAX_SYNAPSES};
use crate::rel_path::RelPath;

const MAX_SYMBOLS: usize = 32;
const MAX_NAMES: usize = 4;

/// A file neuron's number, which stays the same through renames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileKey(u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Files {
    neurons: Vec<FileNeuron>,
    keys: FxHashMap<RelPath, FileKey>,
    folders: FxHashMap<String, Trace>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FileNeuron {
    /// Newest last. The older ones serve a branch on which the file has not moved.
    pub names: Vec<RelPath>,
    pub trace: Trace,
    pub symbols: Traces<String, MAX_SYMBOLS>,
    /// Files used close together with this one.
    pub partners: Traces<FileKey, MAX_SYNAPSES>,
    /// Files that the next task began with.
    pub sequels: Traces<FileKey, MAX_SYNAPSES>,
}

impl Files {
    pub fn key(&self, path: &str) -> Option<FileKey> {
        self.keys.get(path).copied()
    }

    /// The neuron of a file that is being used under this name.
    pub fn key_for_use(&mut self, path: &RelPath) -> FileKey {
        if let Some(key) = self.key(path.as_str()) {
            if self.name(key) == path {
                return key;
            }
            // A name that was moved away from is in use again, so it is another file now.
            self[key].names.retain(|name| name != path);
        }
        let key = FileKey(self.neurons.len() as u32);
        self.neurons.push(FileNeuron { names: vec![path.clone()], ..FileNeuron::default() });
        self.keys.insert(path.clone(), key);
        key
    }

    pub fn name(&self, key: FileKey) -> &RelPath {
        self[key].names.last().expect("a neuron keeps its newest name")
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileKey, &FileNeuron)> {
        self.neurons.iter().enumerate().map(|(number, neuron)| (FileKey(number as u32), neuron))
    }

    pub fn folder(&self, folder: &str) -> Option<&Trace> {
        self.folders.get(folder)
    }

    /// Strengthens a file, its symbol, and its folders by less the further up they are.
    pub fn strengthen(&mut self, key: FileKey, symbol: Option<&String>, amount: f32, day: Day, calendar: &Calendar) {
        self[key].trace.add(amount, f32::MAX, day, calendar);
        if let Some(symbol) = symbol {
            self[key].symbols.entry(symbol, calendar).add(amount, f32::MAX, day, calendar);
        }
        let path = self.name(key).clone();
        let mut share = amount;
        for (end, _) in path.as_str().rmatch_indices('/') {
            self.folders.entry(path.as_str()[..end].to_owned()).or_default().add(share, f32::MAX, day, calendar);
            share *= FOLDER_SHARE;
        }
    }

    /// Moves a file, or all that a folder holds.
    pub fn rename(&mut self, from: &RelPath, to: &RelPath) {
        let moved: Vec<FileKey> = match self.key(from.as_str()) {
            Some(key) if self.name(key) == from => vec![key],
            Some(_) => Vec::new(),
            None => self.iter().map(|(key, _)| key).filter(|&key| self.name(key).is_within(from.as_str())).collect(),
        };
        for key in moved {
            let Some(name) =
                RelPath::new(&format!("{}{}", to.as_str(), &self.name(key).as_str()[from.as_str().len()..]))
            else {
                continue;
            };
            self[key].names.retain(|old| *old != name);
            self[key].names.push(name.clone());
            self.keys.insert(name, key);
            if self[key].names.len() > MAX_NAMES {
                let oldest = self[key].names.remove(0);
                if self.key(oldest.as_str()) == Some(key) {
                    self.keys.remove(&oldest);
                }
            }
        }
    }
}

impl std::ops::Index<FileKey> for Files {
    type Output = FileNeuron;

    fn index(&self, key: FileKey) -> &FileNeuron {
        &self.neurons[key.0 as usize]
    }
}

impl std::ops::IndexMut<FileKey> for Files {
    fn index_mut(&mut self, key: FileKey) -> &mut FileNeuron {
        &mut self.neurons[key.0 as usize]
    }
}

/// At most `MAX` traces. A new one takes the place of the weakest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traces<K, const MAX: usize>(Vec<(K, Trace)>);

impl<K, const MAX: usize> Default for Traces<K, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq + Clone, const MAX: usize> Traces<K, MAX> {
    pub fn entry(&mut self, key: &K, calendar: &Calendar) -> &mut Trace {
        let position = self.0.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            if self.0.len() >= MAX {
                let weight = |position: &usize| self.0[*position].1.weight(calendar);
                let weakest = (0..self.0.len()).min_by(|a, b| weight(a).total_cmp(&weight(b)));
                self.0.swap_remove(weakest.unwrap_or(0));
            }
            self.0.push((key.clone(), Trace::default()));
            self.0.len() - 1
        });
        &mut self.0[position].1
    }

    pub fn weights<'a>(&'a self, calendar: &'a Calendar) -> impl Iterator<Item = (&'a K, f32)> {
        self.0.iter().map(|(key, trace)| (key, trace.weight(calendar)))
    }
}
