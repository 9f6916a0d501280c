//! The files that a query names: as paths from any machine, as stack frames, or as dotted modules.

use rustc_hash::FxHashMap;

use crate::base::text::are_alike;
use crate::index::{FileId, Index, Role};

/// Names past this many in one query are not looked up.
const MAX_NAMES: usize = 300;
/// A name that more files than this share names none of them.
const MAX_TIES: usize = 12;
/// Of one file.
const MAX_FRAMES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Mention {
    /// How surely a path means this file: 1 if no other file fits it as well.
    pub as_path: f32,
    pub as_module: f32,
    pub in_title: bool,
    /// The lines that it is named with, the one nearest to the fault first.
    pub frames: Vec<u32>,
    /// For a stack frame: how many of the workspace's own files lie between it and the fault.
    pub depth: Option<usize>,
}

#[derive(Default)]
pub struct Mentions {
    pub files: FxHashMap<FileId, Mention>,
    /// Lines that hold a path with a line number, whether it is in the workspace or not.
    pub frame_lines: usize,
}

impl Mentions {
    pub fn of(text: &str, index: &Index) -> Self {
        let mut mentions = Self::default();
        let mut resolved: FxHashMap<&str, Resolved> = FxHashMap::default();
        let mut frames: Vec<(FileId, u32)> = Vec::new();
        for (number, line) in text.lines().enumerate() {
            let mut has_frame = false;
            for (name, line_number) in names(line) {
                has_frame |= line_number.is_some();
                if resolved.len() >= MAX_NAMES && !resolved.contains_key(name) {
                    continue;
                }
                let Resolved { files, certainty, is_module } =
                    resolved.entry(name).or_insert_with(|| resolve(name, index));
                for &file in &*files {
                    let mention = mentions.files.entry(file).or_default();
                    let strength = if *is_module { &mut mention.as_module } else { &mut mention.as_path };
                    *strength = strength.max(*certainty);
                    mention.in_title |= number == 0;
                    if *certainty >= 0.3 {
                        frames.extend(line_number.map(|line| (file, line)));
                    }
                }
            }
            mentions.frame_lines += usize::from(has_frame);
        }
        // Python prints the fault last, and every other language first.
        if text.contains("most recent call last") || text.contains("\", line ") {
            frames.reverse();
        }
        let mut depth = 0;
        for (file, line) in frames {
            let mention = mentions.files.entry(file).or_default();
            if mention.frames.is_empty() {
                mention.depth = Some(depth);
                depth += 1;
            }
            if mention.frames.len() < MAX_FRAMES {
                mention.frames.push(line);
            }
        }
        mentions
    }
}

/// The runs of a line that could be a path or a module, each with the line number that follows it.
fn names(line: &str) -> impl Iterator<Item = (&str, Option<u32>)> {
    let is_break = |c: char| c.is_whitespace() || "\"'`<>(){},;=|*#?".contains(c);
    line.split(is_break).filter(|run| run.contains(['/', '\\', '.', ':'])).filter_map(move |run| {
        let numbered = run.match_indices(':').find(|(at, _)| run[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
        let run = match numbered {
            // In a URL the first number is the port.
            Some((at, _)) if !run[at..].contains('/') => &run[..at],
            _ => run,
        };
        let rest = &line[run.as_ptr().addr() - line.as_ptr().addr() + run.len()..];
        let name = run.trim_end_matches(['.', ':', '!']);
        let name = if name.ends_with(']') { name.trim_matches(['[', ']']) } else { name };
        let after = [":", "\", line ", ", line ", ":line ", " line ", " on line ", "#L", "("].iter().find_map(|lead| {
            let digits = rest.strip_prefix(lead)?;
            digits[..digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len())].parse().ok()
        });
        let has_extension = name.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        let line = if has_extension { after.filter(|&line| line > 0) } else { None };
        (name.len() > 2).then_some((name, line))
    })
}

#[derive(Default)]
struct Resolved {
    files: Vec<FileId>,
    certainty: f32,
    is_module: bool,
}

fn resolve(name: &str, index: &Index) -> Resolved {
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let Some((last, folders)) = parts.split_last() else { return Resolved::default() };
    let stem = last.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(*last, |(stem, _)| stem);
    let fits = |file: &FileId| {
        let path = &index.file(*file).path;
        are_alike(path.name(), last) || (!folders.is_empty() && are_alike(path.stem(), last))
    };
    let named: Vec<FileId> = index.named(stem).into_iter().filter(fits).collect();
    if !named.is_empty() {
        let (files, shared) = closest(named, folders, index, |_| 0);
        // Where a folder is given and none fits, it is most likely another project's file of the same name.
        let is_foreign = |file: &FileId| !index.file(*file).path.folder().is_empty() || name.contains("-packages");
        let doubt = if shared == 0 && !folders.is_empty() && files.iter().all(is_foreign) { 0.2 } else { 1.0 };
        return Resolved { certainty: doubt / files.len().max(1) as f32, files, is_module: false };
    }
    let parts: Vec<&str> = name.split(['.', ':', '\\', '/']).filter(|part| !part.is_empty()).take(12).collect();
    for end in (1..parts.len()).rev() {
        let own_folder = |file: FileId| usize::from(index.role(file).is(Role::FOLDER_ENTRY));
        let (files, shared) = closest(index.named(parts[end]), &parts[..end], index, own_folder);
        if shared > 0 {
            return Resolved { certainty: 1.0 / files.len().max(1) as f32, files, is_module: true };
        }
    }
    Resolved::default()
}

/// The files whose last folders agree with the most of `folders`, and how many that is.
fn closest(
    files: Vec<FileId>,
    folders: &[&str],
    index: &Index,
    skip: impl Fn(FileId) -> usize,
) -> (Vec<FileId>, usize) {
    let agreement = |file: FileId| {
        let own = index.file(file).path.folder().rsplit('/').filter(|part| !part.is_empty()).skip(skip(file));
        let shared = own.clone().zip(folders.iter().rev()).take_while(|(a, b)| are_alike(a, b)).count();
        (shared, shared == own.count())
    };
    let best = files.iter().map(|&file| agreement(file)).max().unwrap_or_default();
    let files: Vec<FileId> = files.into_iter().filter(|&file| agreement(file) == best).collect();
    (if files.len() > MAX_TIES { Vec::new() } else { files }, best.0)
}
