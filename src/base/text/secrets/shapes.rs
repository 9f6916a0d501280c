//! Secrets that give themselves away by their spelling: a vendor's prefix, or sheer randomness.

use std::ops::Range;

use super::run::run;

/// A prefix, the fewest characters that follow it, and what they may hold besides letters, digits, `_` and `-`.
struct Shape(&'static str, usize, &'static [u8]);

const SHAPES: &[Shape] = &[
    Shape("sk-", 16, b""), // OpenAI and Anthropic
    Shape("ghp_", 16, b""),
    Shape("gho_", 16, b""),
    Shape("ghu_", 16, b""),
    Shape("ghs_", 16, b""),
    Shape("ghr_", 16, b""),
    Shape("github_pat_", 16, b""),
    Shape("glpat-", 16, b"."), // GitLab
    Shape("AKIA", 16, b""),    // AWS
    Shape("ASIA", 16, b""),
    Shape("xox", 12, b"."), // Slack
    Shape("xapp-", 12, b""),
    Shape("hooks.slack.com/", 20, b"/"),
    Shape("discord.com/api/webhooks/", 20, b"/"),
    Shape("eyJ", 16, b".=+/"), // A JSON Web Token
    Shape("AIza", 30, b""),    // Google
    Shape("ya29.", 20, b"."),
    Shape("GOCSPX-", 20, b""),
    Shape("sk_live_", 12, b""), // Stripe
    Shape("sk_test_", 12, b""),
    Shape("rk_live_", 12, b""),
    Shape("whsec_", 20, b"+/="),
    Shape("npm_", 30, b""),
    Shape("pypi-", 40, b""),
    Shape("hf_", 30, b""),     // Hugging Face
    Shape("gsk_", 30, b""),    // Groq
    Shape("xai-", 30, b""),    // xAI
    Shape("SG.", 40, b"."),    // SendGrid
    Shape("hvs.", 24, b""),    // Vault
    Shape("dop_v1_", 30, b""), // DigitalOcean
    Shape("shpat_", 30, b""),  // Shopify
    Shape("dckr_pat_", 20, b""),
    Shape("sbp_", 30, b""), // Supabase
    Shape("sb_secret_", 20, b""),
    Shape("AGE-SECRET-KEY-", 30, b""),
];

/// No shape is shorter than this.
const MIN_TOKEN_BYTES: usize = 15;
const MIN_RANDOM_BYTES: usize = 32;

pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let mut start = 0;
    for chunk in bytes.split(|&byte| !is_token_byte(byte, b".+/=")) {
        if chunk.len() >= MIN_TOKEN_BYTES {
            find_prefixed(bytes, start..start + chunk.len(), secrets);
            find_random(chunk, start, secrets);
        }
        start += chunk.len() + 1;
    }
}

fn find_prefixed(text: &[u8], chunk: Range<usize>, secrets: &mut Vec<Range<usize>>) {
    let mut at = chunk.start;
    while at < chunk.end {
        let token = if starts_word(&text[..at]) { token_len(&text[at..chunk.end]) } else { None };
        secrets.extend(token.map(|len| at..at + len));
        at += token.unwrap_or(1);
    }
}

/// Whether a word may start after this, counting the escapes `\n` and `%20` as the separators they stand for.
fn starts_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', _] | [.., b'%', _, _]) || !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn token_len(text: &[u8]) -> Option<usize> {
    /// A generated token shows a digit or capital this early, and the bound keeps the search linear.
    const SAMPLE_LEN: usize = 64;
    let Shape(prefix, shortest, extra) = SHAPES.iter().find(|shape| text.starts_with(shape.0.as_bytes()))?;
    let tail = &text[prefix.len()..];
    let sample = &tail[..run(&tail[..tail.len().min(SAMPLE_LEN)], |byte| is_token_byte(byte, extra))];
    // Names such as `sk-learn-compatible-estimator` and `ASIA_PACIFIC_REGIONS` are made of short words.
    let is_generated = |part: &[u8]| part.len() >= 16 || part.len() >= 6 && part.iter().any(u8::is_ascii_digit);
    let is_token = sample.len() >= *shortest && sample.split(|byte| b"-_".contains(byte)).any(is_generated);
    if !is_token {
        return None;
    }
    let tail = &tail[..run(tail, |byte| is_token_byte(byte, extra))];
    Some(prefix.len() + tail.iter().rposition(|&byte| byte != b'.').map_or(0, |last| last + 1))
}

/// Long runs of base 64, such as an AWS secret key on its own. Hexadecimal is spared, since commit ids are.
fn find_random(chunk: &[u8], mut start: usize, secrets: &mut Vec<Range<usize>>) {
    for part in chunk.split(|byte| b".=".contains(byte)) {
        if part.len() >= MIN_RANDOM_BYTES && is_random(part) {
            secrets.push(start..start + part.len());
        }
        start += part.len() + 1;
    }
}

/// Random text starts a new camel-case word or number at nearly every second character, and a name at one in five.
fn is_random(text: &[u8]) -> bool {
    let is_common = |class: fn(&u8) -> bool| text.iter().filter(|byte| class(byte)).count() * 5 >= text.len();
    let is_break = |&[a, b]: &[u8; 2]| {
        a.is_ascii_lowercase() && b.is_ascii_uppercase()
            || a.is_ascii_alphabetic() && b.is_ascii_digit()
            || a.is_ascii_digit() && b.is_ascii_alphabetic()
    };
    is_common(u8::is_ascii_uppercase)
        && is_common(u8::is_ascii_lowercase)
        && text.iter().any(u8::is_ascii_digit)
        && text.array_windows().filter(|pair| is_break(pair)).count() * 10 >= text.len() * 3
}

fn is_token_byte(byte: u8, extra: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-' || extra.contains(&byte)
}
