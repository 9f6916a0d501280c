//! The file behind a mapped segment. A write to it changes what the mapping reads, so its stamp is watched.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::base::stamp::Stamp;

pub struct Backing {
    path: PathBuf,
    /// As the file was when its contents were last checked. None for good once it has failed.
    checked: Mutex<Option<Stamp>>,
}

impl Backing {
    /// Call it before the file is opened, so that no write falls between the check and the stamp.
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), checked: Mutex::new(Stamp::at(path)) }
    }

    /// Costs one `stat`. Only a file that was touched, as by `chmod` or a backup's link, is given to `verify`.
    pub fn is_intact(&self, verify: impl FnOnce(&Path) -> bool) -> bool {
        let Some(was) = *self.checked.lock() else { return false };
        let Some(now) = Stamp::at(&self.path) else { return self.note(None) };
        if now == was {
            return true;
        }
        let is_sound = (now.inode, now.size) == (was.inode, was.size) && verify(&self.path);
        self.note(if is_sound { Some(now) } else { None })
    }

    /// Returns whether the file is still trusted. A failure that another thread has found meanwhile stands.
    fn note(&self, verified: Option<Stamp>) -> bool {
        let mut checked = self.checked.lock();
        *checked = checked.and(verified);
        checked.is_some()
    }
}
