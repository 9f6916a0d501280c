//! Secrets that give themselves away by what precedes them: `password = …`, `--token …`, `Bearer …`.

use std::ops::Range;

use super::run::run;

/// A name that ends in one of these holds a secret.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "accountkey",
    "authkey",
    "dbpass",
];
/// A name that contains one of these may hold a secret, if the value looks generated.
const SECRET_HINTS: &[&str] = &["pass", "pwd", "secret", "token", "key", "auth", "cookie", "signature", "salt"];
/// Values that are a language's words, not someone's password.
const KEYWORDS: &[&str] = &[
    "none",
    "null",
    "nil",
    "undefined",
    "true",
    "false",
    "str",
    "string",
    "bytes",
    "int",
    "bool",
    "any",
    "await",
    "new",
];
const AUTH_SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey"];

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// `NAME=value`, as in a shell or an environment file.
    Environment,
    /// `name=value` or `--name value`.
    Tight,
    /// `name = value`.
    Spaced,
    /// `name: value`, which is also how commit subjects start.
    Colon,
    /// `name is value` or `name value`.
    Prose,
}

pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let mut folded = String::new();
    let mut at = 0;
    while at < bytes.len() {
        let name = &bytes[at..at + run(&bytes[at..], is_name_byte)];
        at += name.len().max(1);
        folded.clear();
        folded.extend(name.iter().filter(|b| b.is_ascii_alphabetic()).map(|b| char::from(b.to_ascii_lowercase())));
        if name.is_empty() {
            continue;
        }
        if let Some(value) = secret_after(name, &folded, &bytes[at..]) {
            let end = at + value.end;
            secrets.push(at + value.start..end);
            at = end;
        }
    }
}

/// The secret in `rest` that `name` announces. `folded` is the name's letters in lower case.
fn secret_after(name: &[u8], folded: &str, rest: &[u8]) -> Option<Range<usize>> {
    if matches!(name, b"-u" | b"--user") {
        return login_password(rest);
    }
    let (separator, start) = separator(name, rest)?;
    let is_header = folded.ends_with("authorization") && separator != Separator::Prose;
    let is_sure = SECRET_ENDINGS.iter().any(|ending| folded.ends_with(ending))
        || [&b"_PASS"[..], b"_PWD", b"Pwd"].iter().any(|ending| name.ends_with(ending));
    let is_bearer = folded == "bearer";
    if !(is_header || is_sure || is_bearer || separator != Separator::Prose && is_hint(folded)) {
        return None;
    }
    if is_header && let Some(credentials) = after_scheme(&rest[start..]) {
        return Some(start + credentials.start..start + credentials.end);
    }
    let (range, is_quoted) = value(rest, start, separator);
    let value = &rest[range.clone()];
    let is_secret = match separator {
        _ if is_reference(value) => false,
        Separator::Prose if folded.ends_with("password") && start > 1 => is_quoted || has_letter_and_digit(value),
        Separator::Prose => is_generated(value, if is_bearer { 6 } else { 16 }) || is_bearer && value.len() >= 20,
        _ if !is_sure => is_generated(value, 12),
        _ if is_quoted => true,
        Separator::Environment => true,
        _ => !is_code(name, value, separator) && !starts_sentence(value, &rest[range.end..], separator, folded),
    };
    if !is_secret {
        return None;
    }
    Some(if is_quoted { range } else { range.start..range.end + bare_len(&rest[range.end..], separator) })
}

fn is_hint(folded: &str) -> bool {
    folded == "sig" || SECRET_HINTS.iter().any(|hint| folded.contains(hint)) && !folded.contains("author")
}

/// How a value is tied to the name before `rest`, and where the value starts.
fn separator(name: &[u8], rest: &[u8]) -> Option<(Separator, usize)> {
    let blanks = |at: usize| at + run(&rest[at..], |byte| byte == b' ' || byte == b'\t');
    let closers = run(rest, |byte| b"\\\"'`]".contains(&byte));
    let at = blanks(closers);
    let (separator, len) = match &rest[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => (Separator::Spaced, 2),
        [b'=', ..] if at > closers => (Separator::Spaced, 1),
        [b'=', ..] if name.iter().any(u8::is_ascii_lowercase) => (Separator::Tight, 1),
        [b'=', ..] => (Separator::Environment, 1),
        [b':', ..] => match annotation_len(&rest[at..]) {
            Some(len) => (Separator::Spaced, len),
            None => (Separator::Colon, 1),
        },
        _ if at == closers => return None,
        [b'i', b's', b' ' | b':', ..] => (Separator::Prose, 3),
        [first, ..] if name.starts_with(b"--") && *first != b'-' => (Separator::Colon, 0),
        _ => (Separator::Prose, 0),
    };
    Some((separator, blanks(at + len)))
}

/// The length of `: str =` in `password: str = "…"`.
fn annotation_len(text: &[u8]) -> Option<usize> {
    let text = text.strip_prefix(b": ")?;
    let len = run(text, |byte| is_name_byte(byte) || b"&'[]<>?".contains(&byte));
    text[len..].starts_with(b" = ").then_some(len + 4)
}

/// The value at `start` without its quotes, and whether it had any.
fn value(text: &[u8], start: usize, separator: Separator) -> (Range<usize>, bool) {
    /// A value is judged by this much of it, which keeps the search linear.
    const SAMPLE_LEN: usize = 256;
    let rest = &text[start..];
    let prefix = usize::from(matches!(rest, [b'\\' | b'b' | b'r' | b'u' | b'@', b'"' | b'\'', ..]));
    let Some(&quote) = rest.get(prefix).filter(|byte| b"\"'`".contains(byte)) else {
        return (start..start + bare_len(&rest[..rest.len().min(SAMPLE_LEN)], separator), false);
    };
    let is_triple = rest[prefix..].starts_with(&[quote; 3]);
    let opener = &rest[usize::from(prefix == 1 && rest[0] != b'\\')..prefix + if is_triple { 3 } else { 1 }];
    let start = start + prefix + if is_triple { 3 } else { 1 };
    let mut end = start;
    while end < text.len() && !text[end..].starts_with(opener) && (is_triple || text[end] != b'\n') {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    (start..end.min(text.len()), true)
}

fn bare_len(text: &[u8], separator: Separator) -> usize {
    // Passwords hold punctuation too, so it ends a value only before a space, or between the pairs of a query string.
    let ends_at = |at: usize| match text[at] {
        b'"' | b'\'' | b'`' => true,
        b')' | b'}' if separator == Separator::Environment => false,
        b',' | b';' | b')' | b'}' => text.get(at + 1).is_none_or(|b| b.is_ascii_whitespace() || b",;:)".contains(b)),
        b'&' => separator == Separator::Tight && text.get(at + 1 + run(&text[at + 1..], is_name_byte)) == Some(&b'='),
        byte => byte.is_ascii_whitespace(),
    };
    (0..text.len()).find(|&at| ends_at(at)).unwrap_or(text.len())
}

/// The credentials of `Basic dXNlcg==`.
fn after_scheme(header: &[u8]) -> Option<Range<usize>> {
    let quotes = run(header, |byte| b"\\\"'".contains(&byte));
    let scheme_end = quotes + run(&header[quotes..], |byte| byte.is_ascii_alphabetic());
    let start = scheme_end + run(&header[scheme_end..], |byte| byte == b' ');
    if start == scheme_end || !is_one_of(&header[quotes..scheme_end], AUTH_SCHEMES) {
        return None;
    }
    let end = start + bare_len(&header[start..], Separator::Spaced);
    (!is_reference(&header[start..end])).then_some(start..end)
}

/// The password of `curl -u user:password`.
fn login_password(rest: &[u8]) -> Option<Range<usize>> {
    let start = run(rest, |byte| b" =\"'".contains(&byte));
    let colon = start + run(&rest[start..], |byte| is_name_byte(byte) || b".@".contains(&byte));
    if start == 0 {
        return None;
    }
    let password = rest[colon..].strip_prefix(b":")?;
    let password = &password[..bare_len(password, Separator::Spaced)];
    let is_group_id = password.iter().all(u8::is_ascii_digit);
    (!is_reference(password) && !is_group_id).then_some(colon + 1..colon + 1 + password.len())
}

/// Nothing, or a stand-in for the value: `$TOKEN`, `${token}`, `{{ token }}`, `<token>`, `%s`.
fn is_reference(value: &[u8]) -> bool {
    match value {
        [b'$', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'{', .., b'}'] | [b'<', .., b'>'] | [b'%', _] => true,
        [b'{' | b'$', name @ ..] => name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_'),
        _ => value.iter().all(|byte| b"*.[(".contains(byte)),
    }
}

/// Whether an unquoted value is an expression or a type.
fn is_code(name: &[u8], value: &[u8], separator: Separator) -> bool {
    let value = &value[run(value, |byte| b"&*$@:".contains(&byte))..];
    let path_len = run(value, |byte| byte.is_ascii_alphabetic() || b"_.:->?!".contains(&byte));
    let (path, after) = value.split_at(path_len);
    let last = path.rsplit(|byte| b".:>".contains(byte)).next().unwrap_or(path);
    match after.first() {
        Some(b'(' | b'[' | b'<') => !path.is_empty(),
        Some(_) => false,
        None => {
            let is_member = separator != Separator::Tight && !last.is_empty() && last.len() < path.len();
            is_member || last.eq_ignore_ascii_case(name) || is_one_of(path, KEYWORDS)
        }
    }
}

/// Whether this is prose such as `token: fix the lexer`. A password is too likely to be a plain word for that.
fn starts_sentence(value: &[u8], after: &[u8], separator: Separator, folded: &str) -> bool {
    let is_word = value.len() < 16 && value.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'-');
    let goes_on = matches!(after, [b' ', next, ..] if next.is_ascii_alphanumeric());
    separator == Separator::Colon && is_word && goes_on && (!folded.contains("pass") || value.len() < 8)
}

/// Whether the value looks like a machine's work: one piece, with digits among its letters.
fn is_generated(value: &[u8], shortest: usize) -> bool {
    let is_mixed = |part: &[u8]| part.len() >= shortest.min(8) && has_letter_and_digit(part);
    value.len() >= shortest
        && value.iter().all(|byte| !b" ([<".contains(byte))
        && value.split(|byte| b"_-./:".contains(byte)).any(is_mixed)
}

fn has_letter_and_digit(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic)
}

fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}
