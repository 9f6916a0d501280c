//! ripgrep's three printers, set up from the options and used as one.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use grep_printer::{ColorSpecs, JSON, JSONBuilder, Standard, StandardBuilder, Summary, SummaryBuilder, SummaryKind};
use grep_regex::RegexMatcher;
use grep_searcher::Sink;

use super::excerpts::Excerpts;
use super::outbox::{MarkedName, Outbox};
use super::{Format, Options, Totals};
use crate::base::text::printable;

pub enum Printer {
    Lines(Standard<Outbox>),
    /// With the most bytes of a line.
    Excerpts(Outbox, usize),
    Summary(Summary<Outbox>),
    Json(JSON<Outbox>),
}

/// One file's search, waiting to be told where its matches go.
pub trait PendingSearch {
    fn run(self, sink: impl Sink<Error = io::Error>) -> io::Result<()>;
}

impl Printer {
    pub fn new(options: &Options) -> Self {
        let (layout, outbox) = (&options.layout, Outbox::new(options));
        let colors = if layout.color { ColorSpecs::default_with_color() } else { ColorSpecs::default() };
        let path_terminator = layout.null.then_some(0);
        let kind = match options.format {
            Format::Json => return Self::Json(JSONBuilder::new().build(outbox)),
            Format::Lines if let Some(width) = layout.excerpt_bytes => return Self::Excerpts(outbox, width),
            Format::Lines => {
                let mut builder = StandardBuilder::new();
                builder
                    .color_specs(colors)
                    .path(!layout.no_filename)
                    .path_terminator(path_terminator)
                    .heading(layout.heading)
                    .only_matching(layout.only_matching)
                    .per_match(layout.vimgrep)
                    .per_match_one_line(true)
                    .column(layout.column)
                    .byte_offset(layout.byte_offset)
                    .trim_ascii(layout.trim)
                    .max_columns(layout.max_columns)
                    .max_columns_preview(layout.max_columns_preview);
                return Self::Lines(builder.build(outbox));
            }
            Format::Count => SummaryKind::Count,
            Format::CountMatches => SummaryKind::CountMatches,
            Format::FilesWithMatches => SummaryKind::PathWithMatch,
            Format::FilesWithoutMatch => SummaryKind::PathWithoutMatch,
            Format::Quiet => SummaryKind::QuietWithMatch,
            Format::QuietWithoutMatch => SummaryKind::QuietWithoutMatch,
        };
        let mut builder = SummaryBuilder::new();
        builder.kind(kind).color_specs(colors).path(!layout.no_filename).path_terminator(path_terminator);
        Self::Summary(builder.exclude_zero(true).build(outbox))
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        match self {
            Self::Lines(printer) => printer.get_mut(),
            Self::Excerpts(outbox, _) => outbox,
            Self::Summary(printer) => printer.get_mut(),
            Self::Json(printer) => printer.get_mut(),
        }
    }

    /// Prints what `search` finds, under the name `path`.
    pub fn print(
        &mut self,
        matcher: &RegexMatcher,
        path: &Path,
        search: impl PendingSearch,
        totals: &mut Totals,
    ) -> io::Result<()> {
        let marked = MarkedName::new(path);
        self.outbox().begin_file(&marked);
        match self {
            Self::Lines(printer) => {
                let mut sink = printer.sink_with_path(matcher, marked.as_path());
                search.run(&mut sink)?;
                totals.matched |= sink.has_match();
            }
            Self::Excerpts(outbox, width) => {
                let mut sink = Excerpts::new(outbox, matcher, path, *width);
                search.run(&mut sink)?;
                totals.matched |= sink.has_match;
            }
            Self::Summary(printer) => {
                let mut sink = printer.sink_with_path(matcher, marked.as_path());
                search.run(&mut sink)?;
                totals.matched |= sink.has_match();
            }
            Self::Json(printer) => {
                let mut sink = printer.sink_with_path(matcher, path);
                search.run(&mut sink)?;
                totals.matched |= sink.has_match();
                totals.stats += sink.stats();
            }
        }
        Ok(())
    }
}

/// The name to print. One with a control character is spelled out, or it could pass for further lines of results,
/// unless the format has its own way to tell where a name ends.
pub fn shown_name<'a>(path: &'a Path, options: &Options) -> Cow<'a, Path> {
    let name = path.as_os_str().as_encoded_bytes();
    if options.layout.null || options.format == Format::Json || !name.iter().any(u8::is_ascii_control) {
        Cow::Borrowed(path)
    } else {
        Cow::Owned(printable(name).into())
    }
}
