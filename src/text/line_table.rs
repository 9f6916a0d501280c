//! Lines of a text by number, counted from 1.

pub struct LineTable<'a> {
    text: &'a str,
    starts: Vec<u32>,
}

impl<'a> LineTable<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(|&at| at < text.len());
        Self { text, starts: std::iter::once(0).chain(after_breaks.map(|at| at as u32)).collect() }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// A line with its line break, or nothing past the end.
    pub fn line(&self, number: u32) -> &'a str {
        self.range(number, number)
    }

    pub fn range(&self, first: u32, last: u32) -> &'a str {
        self.text.get(self.start_of(first)..self.start_of(last.saturating_add(1))).unwrap_or("")
    }

    /// The number of the line that holds a byte offset.
    pub fn number_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start as usize <= offset) as u32
    }

    fn start_of(&self, number: u32) -> usize {
        self.starts.get(number.saturating_sub(1) as usize).map_or(self.text.len(), |&start| start as usize)
    }
}
