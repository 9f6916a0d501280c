//! How a context's answers have fared, which bounds its say.

use serde::{Deserialize, Serialize};

/// What is left of the earlier outcomes at each new one.
const FADE: f32 = 0.8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrackRecord {
    /// Tasks that used the file to which the context led, and tasks that did not.
    pub hits: f32,
    pub misses: f32,
}

impl TrackRecord {
    /// From 1 down. One miss is forgiven, since code moves; a context that keeps missing soon has no say.
    pub fn say(&self) -> f32 {
        ((self.hits + 2.0) / (self.hits + self.misses + 1.0)).min(1.0).powi(2)
    }

    pub fn hit(&mut self) {
        *self = Self { hits: FADE * self.hits + 1.0, misses: FADE * self.misses };
    }

    pub fn miss(&mut self) {
        *self = Self { hits: FADE * self.hits, misses: FADE * self.misses + 1.0 };
    }

    pub fn add(&mut self, other: &Self) {
        *self = Self { hits: self.hits + other.hits, misses: self.misses + other.misses };
    }
}
