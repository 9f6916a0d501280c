//! Numbered items, of which only a summary has to be in RAM. The rest of each is read from disk when first needed.
//!
//! A copy of a pager shares its items until one side changes them, so sleep and queries can each have their own.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::memory::store::Pages;
use crate::protocol::insight::Warmth;

/// About how many bytes of RAM an item takes for each that it takes on disk.
const RAM_PER_STORED_BYTE: usize = 3;

pub trait Item: Clone + Default + Serialize + DeserializeOwned {
    /// Tells this kind's pages from those of the others.
    const KIND: u32;
    type Summary: Clone + Default + Serialize + DeserializeOwned;
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Pager<T: Item> {
    slots: FxHashMap<u32, Arc<Slot<T>>>,
    #[serde(skip)]
    removed: Vec<u32>,
    #[serde(skip)]
    pages: Option<Arc<Pages>>,
}

/// The part of a pager that stays in RAM.
#[derive(Default)]
pub struct Hot {
    pub items: usize,
    pub bytes: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound = "")]
struct Slot<T: Item> {
    summary: T::Summary,
    /// On disk, as of the last sleep.
    bytes: u32,
    is_hot: bool,
    /// Changed since the last sleep.
    is_new: bool,
    #[serde(skip)]
    is_unsaved: bool,
    #[serde(skip)]
    item: OnceLock<Arc<T>>,
}

impl<T: Item> Pager<T> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The item, which stays in RAM from now until a sleep.
    pub fn get(&self, id: u32) -> Option<&T> {
        Some(self.slots.get(&id)?.item.get_or_init(|| self.read(id)))
    }

    /// The item, without warming it.
    pub fn peek(&self, id: u32) -> Option<Arc<T>> {
        Some(self.slots.get(&id)?.item.get().cloned().unwrap_or_else(|| self.read(id)))
    }

    /// The item and its summary, which begin empty if the number is new.
    pub fn edit(&mut self, id: u32) -> (&mut T, &mut T::Summary) {
        self.get(id);
        let slot = Arc::make_mut(self.slots.entry(id).or_default());
        (slot.is_new, slot.is_unsaved) = (true, true);
        slot.item.get_or_init(Arc::default);
        (Arc::make_mut(slot.item.get_mut().expect("it was just set")), &mut slot.summary)
    }

    pub fn remove(&mut self, id: u32) {
        if self.slots.remove(&id).is_some() {
            self.removed.push(id);
        }
    }

    pub fn summary(&self, id: u32) -> Option<&T::Summary> {
        Some(&self.slots.get(&id)?.summary)
    }

    pub fn summary_mut(&mut self, id: u32) -> Option<&mut T::Summary> {
        Some(&mut Arc::make_mut(self.slots.get_mut(&id)?).summary)
    }

    /// In the order of their numbers, which is that of their age.
    pub fn summaries(&self) -> Vec<(u32, &T::Summary)> {
        let mut summaries: Vec<_> = self.slots.iter().map(|(&id, slot)| (id, &slot.summary)).collect();
        summaries.sort_unstable_by_key(|&(id, _)| id);
        summaries
    }

    /// The items that have changed since the last sleep, oldest first.
    pub fn new_ids(&self) -> Vec<u32> {
        let mut ids: Vec<u32> = self.slots.iter().filter(|(_, slot)| slot.is_new).map(|(&id, _)| id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn warmth(&self, id: u32) -> Warmth {
        match self.slots.get(&id) {
            Some(slot) if slot.is_hot => Warmth::Hot,
            Some(slot) if slot.item.get().is_some() => Warmth::Warm,
            _ => Warmth::Cold,
        }
    }

    /// What all its items would take in RAM, as of the last sleep.
    pub fn size(&self) -> usize {
        self.slots.values().map(|slot| RAM_PER_STORED_BYTE * slot.bytes as usize).sum()
    }

    /// Ends a sleep: makes the first items hot, as many as `budget` bytes of RAM hold.
    pub fn heat(&mut self, priority: impl Fn(&T::Summary) -> f32, budget: usize) -> Hot {
        for id in self.new_ids() {
            let bytes = self.peek(id).and_then(|item| postcard::to_stdvec(&*item).ok()).map_or(0, |bytes| bytes.len());
            if let Some(slot) = self.slots.get_mut(&id).map(Arc::make_mut) {
                (slot.bytes, slot.is_new) = (bytes as u32, false);
            }
        }
        let mut slots: Vec<_> = self.slots.iter_mut().map(|(id, slot)| (priority(&slot.summary), id, slot)).collect();
        slots.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(a.1)));
        let (mut wanted, mut hot) = (0, Hot::default());
        for (_, _, slot) in slots {
            wanted += RAM_PER_STORED_BYTE * slot.bytes as usize;
            let is_hot = wanted <= budget;
            if slot.is_hot != is_hot {
                Arc::make_mut(slot).is_hot = is_hot;
            }
            if is_hot {
                hot = Hot { items: hot.items + 1, bytes: wanted };
            }
        }
        hot
    }

    /// The pages that the disk lacks, and with no bytes those that it should no longer have.
    pub fn changes(&self) -> Result<Vec<(u64, Option<Vec<u8>>)>> {
        let gone = self.removed.iter().filter(|id| !self.slots.contains_key(id));
        let mut changes: Vec<_> = gone.map(|&id| (page::<T>(id), None)).collect();
        for (&id, slot) in self.slots.iter().filter(|(_, slot)| slot.is_unsaved) {
            changes.push((page::<T>(id), slot.item.get().map(|item| postcard::to_stdvec(&**item)).transpose()?));
        }
        changes.sort_unstable_by_key(|&(page, _)| page);
        Ok(changes)
    }

    /// Parts it from its copies, so that what is read through it warms none of them.
    pub fn unshare(&mut self) {
        self.slots.values_mut().for_each(|slot| *slot = Arc::new(Slot::clone(slot)));
    }

    /// Reads every item and lets go of the pages, so that the next save writes all.
    pub fn detach(&mut self) {
        for id in self.slots.keys().copied().collect::<Vec<_>>() {
            self.edit(id);
        }
        self.pages = None;
    }

    /// Takes these pages to hold every item, and lets go of those that are not hot.
    pub fn rest_on(&mut self, pages: &Arc<Pages>) {
        self.pages = Some(pages.clone());
        self.removed.clear();
        let is_at_rest = |slot: &Slot<T>| !slot.is_unsaved && (slot.is_hot || slot.item.get().is_none());
        for slot in self.slots.values_mut().filter(|slot| !is_at_rest(slot)).map(Arc::make_mut) {
            slot.is_unsaved = false;
            if !slot.is_hot {
                slot.item.take();
            }
        }
    }

    /// An item that cannot be read counts as empty. The pages note the failure, and the network is learned again.
    fn read(&self, id: u32) -> Arc<T> {
        let read = |pages: &Arc<Pages>| pages.read(page::<T>(id), |bytes| Ok(postcard::from_bytes(bytes)?)).ok();
        Arc::new(self.pages.as_ref().and_then(read).unwrap_or_default())
    }
}

fn page<T: Item>(id: u32) -> u64 {
    u64::from(T::KIND) << 32 | u64::from(id)
}
