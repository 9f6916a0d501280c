//! Secrets in URLs.

use std::ops::Range;

use super::run::run;

/// The password of `scheme://user:password@host`, or a lone user name that is really a token.
pub fn passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    const MAX_AUTHORITY_BYTES: usize = 512;
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let rest = &text.as_bytes()[start..];
        let len =
            run(&rest[..rest.len().min(MAX_AUTHORITY_BYTES)], |b| !b.is_ascii_whitespace() && !b"\"`".contains(&b));
        let url = &rest[..len];
        let user_len = run(url, |b| !b":/".contains(&b));
        if url.get(user_len) != Some(&b':') {
            let user = &url[..memchr::memchr(b'@', &url[..user_len])?];
            return (user.len() >= 20 && user.iter().any(u8::is_ascii_digit)).then_some(start..start + user.len());
        }
        // People paste passwords with `/` and `@` unescaped, so only a port and a path rule one out.
        let password = &url[user_len + 1..];
        let is_port = password.get(run(password, |b| b.is_ascii_digit())) == Some(&b'/');
        let first_at = memchr::memchr(b'@', password).filter(|&at| at > 0 && !is_port)?;
        let host_end = first_at + run(&password[first_at..], |b| b != b'/');
        let start = start + user_len + 1;
        Some(start..start + memchr::memrchr(b'@', &password[..host_end])?)
    })
}
