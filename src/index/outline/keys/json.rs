//! JSON, with or without comments. Keys need no quotes, as in JSON5.

use super::{Key, bare_name};
use crate::index::outline::cursor::is_word_byte;
use crate::index::outline::literals::{BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT};
use crate::index::outline::mask::{STRING, mask};

pub fn keys(text: &str) -> Vec<Key<'_>> {
    let code = mask(text, &[SLASH_COMMENT, BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED]);
    let is_in_token = |byte: u8| byte == STRING || is_word_byte(byte);
    let mut keys: Vec<Key> = Vec::new();
    // For each open object outside lists, the place in `keys` of the key whose value is being read.
    let mut objects: Vec<Option<usize>> = Vec::new();
    let mut open_lists = 0usize;
    let (mut token_start, mut last) = (0, 0);
    for (at, &byte) in code.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        match byte {
            b'[' => open_lists += 1,
            b']' => open_lists = open_lists.saturating_sub(1),
            _ if open_lists > 0 => {}
            b'{' => objects.push(None),
            b',' | b'}' => {
                if let Some(place) = objects.last_mut().and_then(Option::take) {
                    keys[place].last = last;
                }
                if byte == b'}' {
                    objects.pop();
                }
            }
            b':' if is_in_token(code[last]) => {
                if let Some(current) = objects.last_mut()
                    && let Some(token) = text.get(token_start..=last)
                    && !token.contains('\n')
                {
                    *current = Some(keys.len());
                    keys.push(Key { name: bare_name(token), depth: objects.len() - 1, last });
                }
            }
            _ if at == 0 || !is_in_token(code[at - 1]) => token_start = at,
            _ => {}
        }
        last = at;
    }
    keys
}
