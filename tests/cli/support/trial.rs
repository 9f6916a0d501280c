//! What the long, seeded tests share: their size, and words that no two files have in common.

/// The number in the environment variable `name`, or the default.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

pub fn seeded() -> fastrand::Rng {
    let seed = setting("BRAINBOX_TEST_SEED", 1);
    println!("seed {seed}");
    fastrand::Rng::with_seed(seed)
}

/// A word for each number below 10^8. It is one term, which no stemmer shortens, and no part of another such word.
pub fn word(number: u64) -> String {
    let letter = |digit: u8| char::from(b"bcfghjkmnp"[usize::from(digit - b'0')]);
    format!("z{}q", format!("{number:08}").bytes().map(letter).collect::<String>())
}

/// A Python function of this name.
pub fn function(name: &str) -> String {
    format!("def {name}(value):\n    return value\n\n")
}
