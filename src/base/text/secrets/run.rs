//! The one step that all the rules scan with.

/// How many bytes at the start of `bytes` pass the test.
pub fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}
