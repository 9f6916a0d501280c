//! The segments that are in memory or mapped, so that two work trees with the same segment share it.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::segment::Segment;

#[derive(Default)]
pub struct Registry(Mutex<Vec<Weak<Segment>>>);

impl Registry {
    pub fn all(&self) -> Vec<Arc<Segment>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }

    pub fn find(&self, id: u64) -> Option<Arc<Segment>> {
        self.all().into_iter().find(|segment| segment.id == id && segment.is_intact())
    }

    pub fn add(&self, segment: Segment) -> Arc<Segment> {
        let segment = Arc::new(segment);
        let mut open = self.0.lock();
        open.retain(|known| known.strong_count() > 0);
        open.push(Arc::downgrade(&segment));
        segment
    }
}
