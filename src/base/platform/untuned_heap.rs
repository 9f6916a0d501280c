//! The heap where the system's allocator has no settings, and hands free pages back by itself.

pub fn bound() {}

pub fn bound_for_server() {}

pub fn trim() {}

pub fn pages_touched() -> std::ffi::c_long {
    0
}
