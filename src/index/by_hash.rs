//! A map from hashes to small values, for tables that are far larger than the processor's cache.
//!
//! Building a segment mostly waits for such memory. A general map misses twice for each key, once after the other, and
//! cannot be asked for a key ahead of time. This one misses once, and `prefetch` waits for many keys together.

const MIN_SLOTS: usize = 256;
/// Set in every stored key, so that zero is an empty slot.
const TAKEN: u64 = 1 << 63;

pub struct ByHash<T> {
    /// A power of two of them. A key is in the slot of its low bits, or the next that was free.
    slots: Vec<(u64, T)>,
    len: usize,
}

impl<T: Copy + Default> Default for ByHash<T> {
    fn default() -> Self {
        Self { slots: vec![Default::default(); MIN_SLOTS], len: 0 }
    }
}

impl<T: Copy + Default> ByHash<T> {
    #[inline]
    pub fn get(&self, hash: u64) -> Option<T> {
        let (key, value) = self.slots[self.slot_for(hash)];
        if key == 0 { None } else { Some(value) }
    }

    #[inline]
    pub fn get_or_insert(&mut self, hash: u64, make: impl FnOnce() -> T) -> T {
        let slot = self.slot_for(hash);
        if self.slots[slot].0 != 0 {
            return self.slots[slot].1;
        }
        let value = make();
        self.slots[slot] = (hash | TAKEN, value);
        self.len += 1;
        if self.len * 8 > self.slots.len() * 5 {
            self.grow();
        }
        value
    }

    /// Brings these keys' slots into the cache. The loop has no branch that could hold up the next read.
    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        std::hint::black_box(hashes.fold(0, |all, hash| all | self.slots[self.first_slot(hash)].0));
    }

    #[inline]
    fn first_slot(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// The slot that has this key, or the empty one where it belongs.
    #[inline]
    fn slot_for(&self, hash: u64) -> usize {
        let mut slot = self.first_slot(hash);
        while self.slots[slot].0 != hash | TAKEN && self.slots[slot].0 != 0 {
            slot = self.first_slot(slot as u64 + 1);
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Default::default(); 2 * self.slots.len()];
        for entry in std::mem::replace(&mut self.slots, larger).into_iter().filter(|entry| entry.0 != 0) {
            let slot = self.slot_for(entry.0);
            self.slots[slot] = entry;
        }
    }
}
