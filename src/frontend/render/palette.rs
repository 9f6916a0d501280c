//! The colours of a reply on a terminal.

use clap::builder::styling::{AnsiColor, Style};

// Paths and line numbers have ripgrep's colours.
pub const PATH: Style = AnsiColor::Magenta.on_default();
pub const LINE: Style = AnsiColor::Green.on_default();
pub const STRONG: Style = Style::new().bold();
pub const ASIDE: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    Plain,
    Color,
}

impl Palette {
    pub fn paint(self, style: Style, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Color => format!("{style}{text}{style:#}"),
        }
    }
}
