//! Keeps glibc's allocator from holding on to memory.

use std::mem::MaybeUninit;

/// Call it before any thread starts. A trim cannot shorten a thread's own arena, which by default keeps up to 64 MB
/// free at its end, and there can be eight arenas for each core.
pub fn bound() {
    for (setting, value) in
        [(libc::M_ARENA_MAX, 4), (libc::M_TRIM_THRESHOLD, 4 << 20), (libc::M_MMAP_THRESHOLD, 4 << 20)]
    {
        // SAFETY: It only sets one of the allocator's numbers.
        unsafe { libc::mallopt(setting, value) };
    }
}

/// The same for a server that holds next to nothing between requests. Its short-lived threads would go round the
/// arenas, and leave each as large as its largest request.
pub fn bound_for_server() {
    for (setting, value) in [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 1 << 20)] {
        // SAFETY: It only sets one of the allocator's numbers.
        unsafe { libc::mallopt(setting, value) };
    }
}

/// Gives freed memory back to the system. glibc keeps it otherwise: two thirds of the heap, after a large index.
pub fn trim() {
    // SAFETY: It takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Grows as the process touches new memory.
pub fn pages_touched() -> libc::c_long {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: The structure is all integers, so it is valid as zeros and as `getrusage` fills it.
    unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init().ru_minflt
    }
}
