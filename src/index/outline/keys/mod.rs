//! The keys of configuration files, each spanning its value.
//!
//! Keys within a list are left out: they repeat in every item, as the columns of a table do.

mod json;
mod sections;
mod yaml;

use super::Kind;
use super::builder::Builder;
use crate::base::rel_path::RelPath;

/// A larger file is data.
const MAX_BYTES: usize = 128 << 10;
/// A file with more keys keeps only as many of its outer levels as fit.
const MAX_KEYS: usize = 500;
const MAX_DEPTH: usize = 8;
const MAX_NAME_BYTES: usize = 80;

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Yaml,
    Toml,
    /// Also `.properties` and `.env`, which have no sections.
    Ini,
}

struct Key<'a> {
    name: &'a str,
    depth: usize,
    /// The offset of its value's last byte.
    last: usize,
}

impl Format {
    pub fn of(path: &RelPath) -> Option<Self> {
        match path.extension().to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "json5" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            "ini" | "cfg" | "properties" | "env" => Some(Self::Ini),
            // `.env.example`, `config.yml.dist`
            "example" | "sample" | "template" | "dist" | "defaults" => match path.stem() {
                stem if stem == "env" || stem.starts_with(".env") => Some(Self::Ini),
                stem => Self::of(&RelPath::new(stem)?),
            },
            _ => None,
        }
    }
}

pub fn scan<'a>(format: Format, text: &'a str, builder: &mut Builder<'a>) {
    if text.len() > MAX_BYTES {
        return;
    }
    let mut keys = match format {
        Format::Json => json::keys(text),
        Format::Yaml => yaml::keys(text),
        Format::Toml => sections::toml_keys(text),
        Format::Ini => sections::ini_keys(text),
    };
    keys.retain(|key| key.name.len() <= MAX_NAME_BYTES && key.name.contains(char::is_alphabetic));
    let fits = |depth: &usize| keys.iter().filter(|key| key.depth <= *depth).count() <= MAX_KEYS;
    let levels = (0..MAX_DEPTH).take_while(fits).count();
    for key in keys.iter().filter(|key| key.depth < levels) {
        let pending = builder.define(key.name, Kind::Value, key.depth as u8);
        builder.end(pending, key.last);
    }
}

/// A key without its quotes, or the last part of `server.port`.
fn bare_name(key: &str) -> &str {
    let key = key.trim();
    let unquoted = |quote: char| key.strip_suffix(quote)?.rsplit_once(quote).map(|(_, name)| name);
    unquoted('"').or_else(|| unquoted('\'')).or_else(|| key.rsplit('.').next()).unwrap_or(key).trim()
}
