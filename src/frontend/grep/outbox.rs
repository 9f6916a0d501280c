//! The writer behind a worker's printer. It adds colour, disarms control characters, and passes the output on in
//! pieces.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::SyncSender;

use termcolor::{Ansi, ColorSpec, WriteColor};

use super::{Options, Totals};
use crate::base::text::printable;

const PIECE_BYTES: usize = 64 << 10;

/// What a worker sends to the thread that prints.
pub enum WorkerMessage {
    /// Every file's output opens with the separator, the first one's too: a worker cannot know that it is first.
    Output(Vec<u8>),
    /// Ends a batch of files.
    Tally(Totals),
}

/// A file's name behind a NUL, which the outbox takes off again.
///
/// ripgrep's printers resolve each name for a hyperlink, wanted or not, at a cost that grows with the square of its
/// depth. A name with a NUL is refused before the system is asked.
pub struct MarkedName(OsString);

impl MarkedName {
    pub fn new(path: &Path) -> Self {
        Self(["\0".as_ref(), path.as_os_str()].into_iter().collect())
    }

    pub fn as_path(&self) -> &Path {
        Path::new(&self.0)
    }
}

pub struct Outbox {
    /// Where the current file's marked name lies. That tells it from a line with the same bytes.
    name_address: usize,
    pending: Vec<u8>,
    pieces: Option<SyncSender<WorkerMessage>>,
    separator: &'static [u8],
    is_separator_due: bool,
    color: bool,
    escape_controls: bool,
}

impl Outbox {
    pub fn new(options: &Options) -> Self {
        Self {
            name_address: 0,
            pending: Vec::new(),
            pieces: None,
            separator: options.file_separator(),
            is_separator_due: false,
            color: options.layout.color,
            escape_controls: options.layout.escape_controls,
        }
    }

    pub fn begin_batch(&mut self, pieces: SyncSender<WorkerMessage>) {
        self.pieces = Some(pieces);
    }

    pub fn begin_file(&mut self, name: &MarkedName) {
        self.name_address = name.0.as_encoded_bytes().as_ptr().addr();
        self.is_separator_due = !self.separator.is_empty();
    }

    pub fn end_batch(&mut self, totals: Totals) {
        // Either fails only if the reader has stopped, and then there is no next batch.
        let _ = self.send_pending();
        let _ = self.pieces.take().map(|pieces| pieces.send(WorkerMessage::Tally(totals)));
    }

    #[inline]
    fn pending(&mut self) -> &mut Vec<u8> {
        if self.is_separator_due {
            self.is_separator_due = false;
            self.pending.extend_from_slice(self.separator);
        }
        &mut self.pending
    }

    fn send_pending(&mut self) -> io::Result<()> {
        let Some(pieces) = &self.pieces else { return Ok(()) };
        if self.pending.is_empty() {
            return Ok(());
        }
        let piece = WorkerMessage::Output(self.pending.clone());
        self.pending.clear();
        pieces.send(piece).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn push_escaped(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\t')) {
            let (text, end) = part.split_at(part.len() - usize::from(matches!(part.last(), Some(b'\n' | b'\t'))));
            // The printer may write a line's CR apart from its LF. Neither is worth spelling out.
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            self.pending().extend(printable(text).bytes().chain(end.iter().copied()));
        }
    }
}

impl Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let bytes = match bytes {
            [0, name @ ..] if bytes.as_ptr().addr() == self.name_address => name,
            _ => bytes,
        };
        if self.escape_controls {
            self.push_escaped(bytes);
        } else {
            self.pending().extend_from_slice(bytes);
        }
        if self.pending.len() >= PIECE_BYTES { self.send_pending() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteColor for Outbox {
    fn supports_color(&self) -> bool {
        self.color
    }

    fn set_color(&mut self, spec: &ColorSpec) -> io::Result<()> {
        if self.color { Ansi::new(self.pending()).set_color(spec) } else { Ok(()) }
    }

    fn reset(&mut self) -> io::Result<()> {
        if self.color { Ansi::new(self.pending()).reset() } else { Ok(()) }
    }
}
