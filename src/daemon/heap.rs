//! Gives freed memory back to the system. glibc keeps it otherwise: two thirds of the heap, after a large index.

use std::mem::MaybeUninit;

/// Fewer new pages than this are not worth a walk over the heap.
const LEAST_NEW_PAGES: libc::c_long = 1000;

/// Call it before any thread starts. A trim cannot shorten a thread's own arena, which by default keeps up to 64 MB
/// free at its end, and there can be eight arenas for each core.
pub fn bound_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, value) in
        [(libc::M_ARENA_MAX, 4), (libc::M_TRIM_THRESHOLD, 4 << 20), (libc::M_MMAP_THRESHOLD, 4 << 20)]
    {
        // SAFETY: It only sets one of the allocator's numbers.
        unsafe { libc::mallopt(setting, value) };
    }
}

#[derive(Default)]
pub struct Trimmer {
    pages_at_last_trim: libc::c_long,
}

impl Trimmer {
    /// Call it when no client is waiting. It costs one system call unless the process has touched new memory.
    pub fn trim_if_grown(&mut self) {
        let pages = pages_touched();
        if pages - self.pages_at_last_trim >= LEAST_NEW_PAGES {
            self.pages_at_last_trim = pages;
            // SAFETY: It takes the allocator's own locks, and touches only memory that is free.
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            unsafe {
                libc::malloc_trim(0);
            }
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
