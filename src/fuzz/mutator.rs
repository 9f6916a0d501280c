//! Damages bytes, text and JSON in small random ways.

use fastrand::Rng;
use serde_json::{Value, json};

/// What opens, closes or escapes something in one language or another, and what trips up the slicing of text.
const FRAGMENTS: &str = "( ) [ ] { } < > \" ' ` \\ / # % ? ~r $' @\" R\"( r#\" \"\"\" /* */ // -- [[ ${ #{ $( \\( <<A <<<A ?> \
                         \n \r \t \n#if \n#else \n#endif \n=begin \n``` \n=== \n} \nend \u{e9} \u{1f9e0} \0 \u{1} ; , = => : * \
                         | && $ @ . .. :: - + \u{130} \u{df} \u{212a} \u{301} \u{4e2d} \u{a0} \u{2028} \u{feff} \u{f7e9} \x1b[1m \
                         \u{10ffff} 0 -1 4294967295 99999999999999999999";
/// The ends of integers' ranges, plain and as varints, and a float that is not a number.
const NUMBERS: [&[u8]; 8] =
    [&[0], &[1], &[0x7f], &[0x80], &[0xff; 4], &[0xff, 0xff, 0xff, 0xff, 0x0f], &[0, 0, 0xc0, 0x7f], &[0xff; 9]];

pub struct Mutator {
    pub random: Rng,
    /// What it made last, for a failure's message.
    pub(super) last: Vec<u8>,
}

impl Mutator {
    pub(super) fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), last: Vec::new() }
    }

    pub fn fragments() -> impl Iterator<Item = &'static str> {
        FRAGMENTS.split(' ')
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.random.usize(..items.len())]
    }

    /// Mostly keeps the length, since a format with offsets refuses anything else at once.
    pub fn bytes(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..self.changes() {
            let start = self.random.usize(..=bytes.len());
            let end = bytes.len().min(start + self.random.usize(1..12));
            match self.random.u8(..24) {
                0 => bytes.truncate(end),
                1 => drop(bytes.drain(start..end)),
                2 | 3 => drop(bytes.splice(start..bytes.len().min(start + 1), self.pick(&NUMBERS).iter().copied())),
                4..7 => bytes.copy_within(start..end, self.random.usize(..=start)),
                7..14 => bytes[start..].iter_mut().zip(*self.pick(&NUMBERS)).for_each(|(old, new)| *old = *new),
                _ => bytes[start..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << self.random.u8(..8)),
            }
        }
        self.last.clone_from(&bytes);
        bytes
    }

    /// `words` are pieces of the language in question.
    pub fn text(&mut self, original: &str, words: &[&str]) -> String {
        let (mut text, fragments) = (original.to_owned(), Vec::from_iter(Self::fragments()));
        for _ in 0..self.changes() + self.random.usize(..=original.len() / 50) {
            let start = text.floor_char_boundary(self.random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + self.random.usize(..12));
            match self.random.u8(..24) {
                0 => text.truncate(end),
                1 => text.replace_range(..start, ""),
                2..6 => text.replace_range(start..end, ""),
                6..9 => text.insert_str(start, &text[start..end].repeat(*self.pick(&[1, 3, 3, 100]))),
                9..16 if !words.is_empty() => text.insert_str(start, self.pick::<&str>(words)),
                _ => text.insert_str(start, self.pick::<&str>(&fragments)),
            }
        }
        self.last = text.clone().into();
        text
    }

    /// Stays JSON, and so reaches what comes after the parsing.
    pub fn json(&mut self, original: &Value) -> Value {
        let mut value = original.clone();
        for _ in 0..self.changes() {
            let other = self.part(&mut value).clone();
            let part = self.part(&mut value);
            *part = match (part.take(), self.random.u8(..8)) {
                (_, 0) => other,
                (_, 1) => self.pick(&[Value::Null, json!(true), json!([]), json!({}), json!(""), json!(0)]).clone(),
                (Value::String(text), _) => self.text(&text, &[]).into(),
                (Value::Number(_), _) => self.number(),
                (kept, _) => kept,
            };
        }
        self.last = value.to_string().into();
        value
    }

    fn number(&mut self) -> Value {
        let small = [0, 1, 2, 255, 1000, u64::from(u32::MAX) - 1, u32::MAX.into(), u64::MAX].map(Value::from);
        self.pick(&[&small[..], &[json!(-1), json!(i64::MIN), json!(0.5), json!(1e308)]].concat()).clone()
    }

    /// Mostly a leaf.
    fn part<'a>(&mut self, value: &'a mut Value) -> &'a mut Value {
        let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || self.random.u8(..12) == 0 {
            return value;
        }
        let at = self.random.usize(..count);
        self.part(match value {
            Value::Array(items) => &mut items[at],
            object => object.as_object_mut().unwrap().values_mut().nth(at).unwrap(),
        })
    }

    fn changes(&mut self) -> usize {
        *self.pick(&[1, 1, 1, 2, 2, 3, 5, 12])
    }
}
