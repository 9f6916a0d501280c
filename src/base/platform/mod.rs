//! All that differs between systems. `unix` and `windows` give the same names, and the first says what each is for.
//! No other module calls on one system alone. `docs/internals/platforms.md` has the reasons.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod glibc_heap;
mod habits;
#[cfg(unix)]
mod unix;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub mod untuned_heap;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_names;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc_heap as heap;
pub use habits::habits;
#[cfg(unix)]
pub use unix::*;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub use untuned_heap as heap;
#[cfg(windows)]
pub use windows::*;
