//! Decides when freed memory is worth giving back to the system.

use std::mem::MaybeUninit;

/// Fewer new pages than this are not worth a walk over the heap.
const MIN_NEW_PAGES: libc::c_long = 1000;

#[derive(Default)]
pub struct Trimmer {
    pages_at_last_trim: libc::c_long,
}

impl Trimmer {
    /// Call it when no client is waiting. It costs one system call unless the process has touched new memory.
    pub fn trim_if_grown(&mut self) {
        let pages = pages_touched();
        if pages - self.pages_at_last_trim >= MIN_NEW_PAGES {
            self.pages_at_last_trim = pages;
            crate::platform::trim_heap();
        }
    }
}

fn pages_touched() -> libc::c_long {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: The structure is all integers, so it is valid as zeros and as `getrusage` fills it.
    unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init().ru_minflt
    }
}
