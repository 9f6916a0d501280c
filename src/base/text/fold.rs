//! One spelling for text that Unicode, or a person in a hurry, can spell in several ways.
//!
//! Composed and decomposed letters become the same, as do wide and narrow ones, and accents are left off. Marks that
//! make another letter stay, such as the vowels of Devanagari and the voicing of kana.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A text in lower case and without accents, which knows where each of its offsets came from.
pub struct FoldedText<'a> {
    original: &'a str,
    folded: String,
    /// Offsets in the folded and in the original text, before and after each piece whose length has changed.
    anchors: Vec<(usize, usize)>,
}

/// The text as the tokenizer spells it: in lower case and without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    unaccented(text).chars().flat_map(char::to_lowercase).collect()
}

/// Whether two names differ only in what `fold` removes.
pub fn are_alike(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

impl<'a> FoldedText<'a> {
    pub fn new(original: &'a str) -> Self {
        let mut anchors = vec![(0, 0)];
        if original.is_ascii() {
            return Self { original, folded: original.to_ascii_lowercase(), anchors };
        }
        let (mut folded, mut start) = (String::with_capacity(original.len()), 0);
        for run in original.as_bytes().chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
            let (end, folded_start) = (start + run.len(), folded.len());
            folded.push_str(&fold(&original[start..end]));
            if folded.len() - folded_start != run.len() {
                anchors.extend([(folded_start, start), (folded.len(), end)]);
            }
            start = end;
        }
        Self { original, folded, anchors }
    }

    pub fn as_str(&self) -> &str {
        &self.folded
    }

    /// The offset in the original text. Within a run of letters beyond ASCII it may be a few letters off.
    pub fn origin(&self, offset: usize) -> usize {
        let next = self.anchors.partition_point(|&(folded, _)| folded <= offset);
        let (folded, original) = self.anchors[next - 1];
        let limit = self.anchors.get(next).map_or(self.original.len(), |&(_, original)| original);
        self.original.floor_char_boundary(limit.min(original + offset - folded))
    }
}

/// All of `fold` but the case, which the tokenizer needs to split a word.
pub(super) fn unaccented(text: &str) -> Cow<'_, str> {
    if text.chars().all(is_settled) {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_accent(c)).nfc() {
        match typed_for(c) {
            Some(letters) => plain.push_str(letters),
            None => plain.push(c),
        }
    }
    Cow::Owned(plain)
}

/// ASCII, the common Han characters and composed Hangul, which need no look-up.
fn is_settled(c: char) -> bool {
    c.is_ascii() || matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

/// The marks that people leave off: those of Latin, Greek and Cyrillic, the vowel points of Hebrew and Arabic, and
/// the selectors of a glyph's variant.
fn is_accent(c: char) -> bool {
    matches!(
        c,
        '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5bd}'
            | '\u{5c1}'..='\u{5c2}'
            | '\u{64b}'..='\u{65f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0100}'..='\u{e01ef}'
    )
}

/// What is typed for a letter that Unicode does not take apart.
fn typed_for(c: char) -> Option<&'static str> {
    Some(match c {
        'ß' => "ss",
        'ẞ' => "SS",
        'æ' => "ae",
        'Æ' => "AE",
        'œ' => "oe",
        'Œ' => "OE",
        'ø' => "o",
        'Ø' => "O",
        'ł' => "l",
        'Ł' => "L",
        'đ' => "d",
        'Đ' => "D",
        'ı' => "i",
        'ς' => "σ",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_word_are_alike() {
        let pairs = [("Geração", "geracao"), ("Straße", "STRASSE"), ("Łódź", "lodz"), ("ΟΔΌΣ", "οδος"), ("ｶﾞ", "ガ")];
        for (a, b) in pairs {
            assert!(are_alike(a, b) && are_alike(&a.nfd().collect::<String>(), b), "{a}");
        }
        assert!(!are_alike("ガ", "カ") && !are_alike("कि", "क"));
    }

    #[test]
    fn offsets_lead_back_to_the_original() {
        let text = "Gerac\u{327}a\u{303}o\nde Relatório… ПОЧТА ß end";
        let folded = FoldedText::new(text);
        for (needle, original) in [("relatorio", "Relatório"), ("почта", "ПОЧТА"), ("end", "end")] {
            let start = folded.as_str().find(needle).unwrap();
            assert_eq!(&text[folded.origin(start)..folded.origin(start + needle.len())], original);
        }
        assert!((0..=folded.as_str().len()).map(|offset| folded.origin(offset)).is_sorted());
    }
}
