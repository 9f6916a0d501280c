//! Numbers in messages.

/// A limit in bytes, which is a whole number of its unit: `128 KiB`, `2 GiB`.
pub fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(3);
    format!("{} {}", bytes >> (10 * power), ["bytes", "KiB", "MiB", "GiB"][power as usize])
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
