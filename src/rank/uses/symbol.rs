//! Reads a symbol as agents and people write it, and finds it in a text as a whole word.

use anyhow::{Result, ensure};
use memchr::memmem;

const MAX_SYMBOL_BYTES: usize = 1000;
/// The words that may come before a name that was copied from its definition.
const KEYWORDS: &str = "async class const def defp enum export fn fun func function impl interface let macro mod \
                        module pub static struct trait type val var";
/// The characters of `a.b`, `a::b`, `a#b`, `a\b` and `a/b`.
const SEPARATORS: [char; 5] = ['.', ':', '#', '\\', '/'];

#[derive(Debug, PartialEq, Eq)]
pub struct Symbol {
    /// As it was typed, less its owner and what surrounds it in code.
    pub name: String,
    /// The type or module that was named before it.
    pub owner: Option<String>,
}

impl Symbol {
    pub fn parse(typed: &str) -> Result<Self> {
        ensure!(typed.len() <= MAX_SYMBOL_BYTES, "the symbol is longer than {MAX_SYMBOL_BYTES} bytes");
        let typed = typed.trim().trim_matches(['`', '"', '\'']).trim();
        ensure!(!typed.is_empty(), "the symbol is empty");
        if !typed.contains(|c: char| is_word_char(c) || c.is_whitespace()) {
            return Ok(Self { name: typed.to_owned(), owner: None });
        }
        let path = without_groups(typed).replace("->", ".");
        let mut words = path.split_whitespace().peekable();
        let mut word = words.next().unwrap_or("");
        while KEYWORDS.split(' ').any(|keyword| keyword == word) && words.peek().is_some() {
            word = words.next().unwrap_or("");
        }
        ensure!(
            words.all(|rest| rest.starts_with([':', '.', '{'])),
            "give one name, such as `Cart.add_item`; `grep` searches for any text"
        );

        // A number is the arity in `map/2`.
        let is_name = |part: &&str| part.contains(is_word_char) && !part.bytes().all(|byte| byte.is_ascii_digit());
        let parts = word.rsplit(SEPARATORS).filter(is_name);
        let mut parts = parts.map(|part| part.trim_start_matches(['@', '&', '*']).trim_end_matches([',', ';']));
        let Some(name) = parts.next() else {
            // A number, or an operator after a keyword.
            return Ok(Self { name: word.to_owned(), owner: None });
        };
        // A setter is used as `name = 1`, and no name ends in two marks.
        let name = name.trim_end_matches('=');
        let name = &name[..name.len().min(name.trim_end_matches(['?', '!']).len() + 1)];
        Ok(Self { name: name.to_owned(), owner: parts.next().map(str::to_owned) })
    }

    /// The same without a last `?` or `!`, if it has one. Those end a name in Ruby and Elixir. Elsewhere they end a
    /// question, or mark a macro or an optional field.
    pub fn unmarked(&self) -> Option<Self> {
        let name = self.name.strip_suffix(['?', '!'])?;
        if name.contains(is_word_char) { Some(Self { name: name.to_owned(), owner: self.owner.clone() }) } else { None }
    }

    /// What every line that mentions it holds. PHP and the shell write `$name` without its `$` too.
    pub fn word(&self) -> &str {
        match self.name.strip_prefix('$') {
            Some(word) if word.starts_with(is_word_char) => word,
            _ => &self.name,
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        name == self.name || name == self.word()
    }

    /// The offset of `word` wherever the text mentions the symbol.
    pub fn offsets<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        let word = self.word();
        let has_sigil = word.len() < self.name.len();
        memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            let runs_on = (before.ends_with(is_word_char) && word.starts_with(is_word_char))
                || (after.starts_with(is_word_char) && word.ends_with(is_word_char));
            let is_variable = || ["$", "${", "->"].iter().any(|mark| before.ends_with(mark)) || after.starts_with('=');
            !runs_on && (!has_sigil || is_variable())
        })
    }
}

/// A regex's `\w`, which `grep -w` goes by.
pub fn is_word_char(c: char) -> bool {
    regex_syntax::is_word_character(c)
}

/// Drops the arguments of `Vec<T>::new(x)`, and the brackets of Go's `(*Cart).Add` and `func (c *Cart) Add`.
fn without_groups(typed: &str) -> String {
    let receiver = typed.strip_prefix("func ").unwrap_or(typed).strip_prefix('(').and_then(|rest| rest.split_once(')'));
    if let Some((receiver, method)) = receiver {
        let owner = receiver.rsplit(' ').next().unwrap_or(receiver);
        return format!("{owner}.{}", method.trim_start().split('(').next().unwrap_or(method));
    }
    let (mut kept, mut depth) = (String::new(), 0);
    for c in typed.chars() {
        match c {
            '(' | '<' | '[' if depth > 0 || kept.ends_with(|c| is_word_char(c) || "?!:".contains(c)) => depth += 1,
            ')' | '>' | ']' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(c),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(typed: &str) -> Result<Symbol> {
        Symbol::parse(typed).map(|symbol| symbol.unmarked().unwrap_or(symbol))
    }

    #[test]
    fn a_name_is_found_in_the_ways_that_it_is_written() {
        let owned = [
            "Cart.add",
            "shop::Cart::add",
            "Cart#add",
            "App\\Cart::add()",
            "Cart->add",
            "(*Cart).add",
            "Cart<T>::add(a, b)",
            "func (c *Cart) add(n int)",
            "`Cart.add/2`",
        ];
        let bare =
            ["add", " add() ", "def add(self):", "pub fn add", "@add", ":add", ".add", "add?", "add!()", "add::<T>"];
        for (spellings, owner) in [(&owned[..], Some("Cart")), (&bare[..], None)] {
            for typed in spellings {
                assert_eq!(
                    parse(typed).unwrap(),
                    Symbol { name: "add".into(), owner: owner.map(Into::into) },
                    "{typed}"
                );
            }
        }
        for typed in ["$total", "$", "größe", "add-item", "<=>", "[]", "type", "404"] {
            assert_eq!(parse(typed).unwrap().name, typed);
        }
        assert!(["", " `` ", "two words", "a\nb"].iter().all(|typed| parse(typed).is_err()));
    }

    #[test]
    fn only_whole_words_count() {
        let offsets = |typed, text| parse(typed).unwrap().offsets(text).collect::<Vec<_>>();
        assert_eq!(offsets("add", "add adds _add éadd $add add-on"), [0, 21, 25]);
        assert_eq!(offsets("$n", "n=1 n $n ${n} $this->n $no"), [0, 7, 11, 21]);
    }
}
