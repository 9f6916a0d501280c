//! A route's path, in any framework's notation, and how it fits an address.

use crate::rank::lookup::seen::template::bracketed;

/// What a segment adds to a fit.
const LITERAL: f32 = 1.0;
const PARAMETER: f32 = 0.3;

/// Segments in one notation: `*` is a parameter, or a part of a segment that is one, and `**` takes all that is left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern(Vec<String>);

pub struct Fit {
    /// How many of the address's first segments the pattern leaves to a prefix from elsewhere.
    pub skipped: usize,
    pub literals: usize,
    pub score: f32,
}

impl Pattern {
    pub fn parse(path: &str) -> Self {
        let (mut plain, mut rest) = (String::new(), path.trim_start_matches('^').trim_end_matches('$'));
        while let Some(first) = rest.chars().next() {
            let close = [('{', '}'), ('<', '>'), ('[', ']'), ('(', ')')].into_iter().find(|(open, _)| *open == first);
            let Some(length) = close.and_then(|(open, close)| bracketed(rest, open, close)) else {
                plain.extend(Some(first).filter(|c| !"\\?".contains(*c)));
                rest = &rest[first.len_utf8()..];
                continue;
            };
            let inner = &rest[1..length - 1];
            let is_rest = ["...", ":path", "path:", ".*", ".+"].iter().any(|mark| inner.contains(mark));
            plain.push_str(match inner.split_once('=') {
                // Protocol buffers spell out what a parameter holds: `{name=shelves/*}`.
                Some((_, spelled)) if first == '{' && spelled.contains('*') => spelled,
                // Rails's optional parts.
                _ if first == '(' && inner.starts_with(['/', '.']) && !is_rest => "",
                _ if is_rest || inner.starts_with('*') => "**",
                _ => "*",
            });
            rest = &rest[length..];
        }
        let segment = |segment: &str| match segment.as_bytes() {
            [b':' | b'$', ..] => "*".to_owned(),
            [b'*', b'a'..=b'z', ..] => "**".to_owned(),
            _ => segment.to_owned(),
        };
        Self(plain.split('/').filter(|segment| !segment.is_empty()).map(segment).collect())
    }

    pub fn join(&self, inner: &Self) -> Self {
        Self([&self.0[..], &inner.0].concat())
    }

    pub fn without_last(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub fn last_literal(&self) -> Option<&str> {
        self.0.iter().map(String::as_str).rfind(|segment| !segment.contains('*'))
    }

    pub fn has(&self, segment: &str) -> bool {
        self.0.iter().any(|own| own == segment)
    }

    /// How it fits the end of an address.
    pub fn fit(&self, segments: &[&str]) -> Option<Fit> {
        let most_skipped = segments.len().checked_sub(self.0.len())?;
        let least_skipped = if self.0.last().is_some_and(|last| last == "**") { 0 } else { most_skipped };
        (least_skipped..=most_skipped).find_map(|skipped| {
            let mut fit = Fit { skipped, literals: 0, score: 0.0 };
            for (own, given) in self.0.iter().zip(&segments[skipped..]) {
                match own.split_once('*') {
                    None if own == given || Some(own.as_str()) == given.strip_suffix(".json") => {
                        fit.literals += 1;
                        fit.score += LITERAL;
                    }
                    Some(("", "*")) => {}
                    Some(("", "")) => fit.score += PARAMETER,
                    Some((start, end)) if given.starts_with(start) && given.ends_with(end) => fit.score += LITERAL,
                    _ => return None,
                }
            }
            Some(fit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn every_notation_gives_the_same_pattern() {
        let paths =
            r"/a/{id}/b a/:id/b/ a/<int:id>/b /a/[id]/b a/$id/b ^a/(?P<id>[^/]+)/b/$ /{name=a/*}/b /a/{id:\d{2}}/b";
        for path in paths.split(' ') {
            assert_eq!(Pattern::parse(path).0, ["a", "*", "b"], "{path}");
        }
    }
}
