//! Tells a question about a symbol's uses from any other query.

use super::symbol::is_word_char;

const QUESTIONS: [&str; 26] = [
    "who calls X",
    "what calls X",
    "which call X",
    "which calls X",
    "that call X",
    "who uses X",
    "what uses X",
    "which use X",
    "that use X",
    "who references X",
    "what references X",
    "where X used",
    "where X called",
    "where X called from",
    "where X referenced",
    "callers of X",
    "calls of X",
    "calls to X",
    "call sites of X",
    "uses of X",
    "usages of X",
    "references of X",
    "references to X",
    "X callers",
    "X usages",
    "X call sites",
];
/// Words that may stand anywhere in one of the questions, and change nothing.
const PADDING: &str = "a all are being class code constant does every field files find for function functions get gets \
                       is list me method methods places please show the type variable";
const PRONOUNS: [&str; 6] = ["it", "that", "them", "these", "this", "what"];
const MAX_WORDS: usize = 12;

/// The symbol, as typed, if the query only asks where one is used: "who calls X", "where is X used", "usages of X".
pub fn asked_about(query: &str) -> Option<&str> {
    let words: Vec<&str> = query.split_whitespace().take(MAX_WORDS + 1).collect();
    if words.len() > MAX_WORDS {
        return None;
    }
    let plain: Vec<String> = words.iter().map(|word| word.trim_end_matches(['?', '.']).to_lowercase()).collect();
    let is_padding = |word: &str| word.is_empty() || PADDING.split(' ').any(|padding| padding == word);
    let fits = |&symbol: &usize| {
        let shape = plain.iter().enumerate().map(|(at, word)| if at == symbol { "X" } else { word });
        let shape: Vec<&str> = shape.filter(|word| !is_padding(word)).collect();
        QUESTIONS.contains(&shape.join(" ").as_str())
    };
    // A symbol may itself be called `list` or `find`, if no other word can be the one.
    let fitting = (0..words.len()).filter(|&at| plain[at].contains(is_word_char)).filter(fits);
    let symbol = fitting.min_by_key(|&at| ["a", "all", "is", "the"].contains(&plain[at].as_str()))?;
    if PRONOUNS.contains(&plain[symbol].as_str()) { None } else { Some(words[symbol].trim_end_matches('.')) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_question_about_one_symbol_counts() {
        for (query, symbol) in [
            ("who calls open_socket", Some("open_socket")),
            ("Where is the Cart.add() method used?", Some("Cart.add()")),
            ("find all references to `MAX`.", Some("`MAX`")),
            ("which functions call valid?", Some("valid?")),
            ("dial callers", Some("dial")),
            ("who calls the list function", Some("list")),
            ("who calls it?", None),
            ("where is the session cookie used", None),
            ("who calls dial without a timeout", None),
            ("callers", None),
            ("", None),
        ] {
            assert_eq!(asked_about(query), symbol, "{query}");
        }
    }
}
