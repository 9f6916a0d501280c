//! The time of day. The memory and the ranking take it as an argument, so that a replay can set it.

/// Unix milliseconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
