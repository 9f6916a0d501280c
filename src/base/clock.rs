//! The time of day. The memory and the ranking take it as an argument, so that a replay can set it.

/// Unix milliseconds.
pub fn now() -> i64 {
    let now = jiff::Timestamp::now().as_millisecond();
    if cfg!(debug_assertions) { now + error_under_test().unwrap_or(0) } else { now }
}

/// The tests of wrong clocks name a file that says by how many milliseconds this one is off.
fn error_under_test() -> Option<i64> {
    std::fs::read_to_string(std::env::var_os("BRAINBOX_TEST_CLOCK")?).ok()?.parse().ok()
}
