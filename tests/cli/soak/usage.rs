//! What processes hold, as Linux tells it.

use std::fs;

use crate::support::count_in;

#[derive(Debug, Default)]
pub struct Usage {
    /// Of private memory, which leaves out mapped files.
    pub kilobytes: u64,
    threads: usize,
    /// Those of the threads that serve the daemon's requests, and end after ten seconds without one.
    spare_threads: usize,
    descriptors: usize,
}

impl Usage {
    pub fn of(pids: &[i32]) -> Self {
        let mut usage = Self::default();
        for pid in pids {
            let listed = |folder| fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().flatten();
            usage.kilobytes += count_in(format!("/proc/{pid}/status"), "RssAnon:").unwrap();
            usage.descriptors += listed("fd").count();
            for name in listed("task").filter_map(|thread| fs::read_to_string(thread.path().join("comm")).ok()) {
                usage.threads += 1;
                usage.spare_threads += usize::from(name == "request\n");
            }
        }
        usage
    }

    pub fn is_within(&self, earlier: &Self) -> bool {
        self.threads <= earlier.threads - earlier.spare_threads && self.descriptors <= earlier.descriptors
    }
}
