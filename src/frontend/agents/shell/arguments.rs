//! Splits a command's arguments into options and operands, the way `getopt_long` would.

pub struct Arguments<'a> {
    /// Each option without its dashes, and its value if it has one.
    options: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` names, with spaces between, the options that take a value. One that ends in `?` takes a value only
    /// when it is attached, as in `-i.bak`.
    pub fn split(words: &'a [String], valued: &str) -> Self {
        let takes_value = |name: &str| valued.split(' ').any(|option| option == name);
        let may_take_value = |name: &str| valued.split(' ').any(|option| option.strip_suffix('?') == Some(name));
        let mut split = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                split.operands.extend(words.by_ref());
            } else if let Some(long) = word.strip_prefix("--") {
                let mut next_value = || if takes_value(long) { words.next().unwrap_or_default() } else { "" };
                split.options.push(long.split_once('=').unwrap_or_else(|| (long, next_value())));
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                if letters.bytes().all(|byte| byte.is_ascii_digit()) {
                    split.options.push(("NUMBER", letters));
                    continue;
                }
                for (at, letter) in letters.char_indices() {
                    let (name, rest) = letters[at..].split_at(letter.len_utf8());
                    if takes_value(name) && rest.is_empty() {
                        split.options.push((name, words.next().unwrap_or_default()));
                    } else if takes_value(name) || may_take_value(name) {
                        split.options.push((name, rest));
                        break;
                    } else {
                        split.options.push((name, ""));
                    }
                }
            } else {
                split.operands.push(word);
            }
        }
        split
    }

    /// Whether any of the options named, with spaces between, was given.
    pub fn has(&self, names: &str) -> bool {
        !self.values(names).is_empty()
    }

    /// The values of the options named. A bare number, as in `head -20`, is the value of `NUMBER`.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let given = self.options.iter().filter(|(option, _)| names.split(' ').any(|name| name == *option));
        given.map(|&(_, value)| value).collect()
    }

    /// The patterns or scripts of a program that takes them from these options, or else from its first operand.
    pub fn take_scripts(&mut self, names: &str) -> Vec<&'a str> {
        if self.has(names) || self.operands.is_empty() { self.values(names) } else { vec![self.operands.remove(0)] }
    }
}
