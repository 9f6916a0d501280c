//! The files that a call's `path` and `glob` leave it to search.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::arguments::Arguments;
use super::globs::{self, Glob};
use crate::base::platform::paths::{canonical, slashed};
use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::frontend::grep;
use crate::workspace::is_ignored;
use crate::workspace::location::Location;

/// Of paths, and of globs. Each glob is spelled out for each path.
const MAX_ITEMS: usize = 64;

pub struct Scope<'a> {
    location: &'a Location,
    /// Files and folders, relative to the root.
    places: Vec<PathBuf>,
    globs: Vec<Glob>,
    given_paths: Vec<String>,
    given_globs: Vec<String>,
}

impl<'a> Scope<'a> {
    /// `whole` is the folder to search when there is no `path`.
    pub fn new(location: &'a Location, arguments: &Arguments, whole: &Path) -> Result<Self> {
        let (mut given_paths, mut given_globs) = (paths(location, arguments, "path")?, arguments.list("glob")?);
        let is_glob = |path: &String| path.contains(['*', '{']) && !location.cwd.join(path).exists();
        if given_globs.is_empty() && given_paths.iter().any(is_glob) {
            given_globs = std::mem::take(&mut given_paths);
        }
        ensure!(given_paths.len() <= MAX_ITEMS, "`path` names more than {MAX_ITEMS} paths");
        let places = given_paths.iter().map(|path| place(location, Path::new(path)).context("`path`"));
        let mut places = places.collect::<Result<Vec<_>>>()?;
        if places.is_empty() {
            places.push(whole.strip_prefix(&location.root)?.to_owned());
        }
        let mut globs = Vec::new();
        for text in &given_globs {
            globs.extend(globs::parse(text, &location.root).context("`glob`")?);
            ensure!(globs.len() <= MAX_ITEMS, "`glob` has more than {MAX_ITEMS} globs");
        }
        Ok(Self { location, places, globs, given_paths, given_globs })
    }

    /// All of it as globs that start at the root, for the daemon.
    pub fn as_globs(&self) -> Vec<String> {
        let mut globs = Vec::new();
        if self.places != [PathBuf::new()] {
            for place in &self.places {
                if !self.is_folder(place) {
                    globs.push(format!("/{}", globset::escape(&place.to_string_lossy())));
                } else if self.globs.iter().all(|glob| glob.is_negated) {
                    globs.push(format!("{}**", opening(place)));
                }
            }
        }
        globs.extend(self.spelled_globs(Path::to_owned));
        globs
    }

    /// A `grep` of it, with no pattern yet.
    pub fn as_search(&self) -> grep::Options {
        let paths = self.places.iter().map(|place| self.way_to(place)).collect();
        grep::Options { paths, globs: self.spelled_globs(|place| self.way_to(place)), ..grep::Options::default() }
    }

    /// The line to add to a reply when no file was left to search.
    pub fn no_files_remark(&self) -> String {
        let [paths, globs] = [&self.given_paths, &self.given_globs].map(|all| printable(all.join(", ").as_bytes()));
        let within = if paths.is_empty() { String::new() } else { format!(" in {paths}") };
        format!("\n(no files were searched: none{within} matches the glob {globs})")
    }

    /// The line to add when a search of the index has found nothing, if it had no file to look at.
    pub fn why_none_indexed(&self) -> Option<String> {
        let root = &self.location.root;
        let folders = self.places.iter().filter(|place| self.is_folder(place));
        let mut names = folders.filter_map(|folder| RelPath::below(root, &root.join(folder)));
        match names.find(|name| is_ignored(root, name)) {
            Some(name) => Some(format!("\n({name} is ignored, so search it with `grep`)")),
            None if grep::leaves_no_file(self.location, &self.as_search()).ok()? => Some(self.no_files_remark()),
            None => None,
        }
    }

    /// `spell` gives a folder as it is reached from where the globs start. The last glob that matches decides, so
    /// the negated ones come last.
    fn spelled_globs(&self, spell: impl Fn(&Path) -> PathBuf) -> Vec<String> {
        let mut spelled = Vec::new();
        for folder in self.places.iter().filter(|place| self.is_folder(place)) {
            let (starts, opening) = ([Path::new(""), self.cwd(), folder], opening(&spell(folder)));
            for glob in &self.globs {
                let sign = if glob.is_negated { "!" } else { "" };
                spelled.extend(glob.within(folder, &starts).iter().map(|rest| format!("{sign}{opening}{rest}")));
            }
        }
        spelled.sort_by_key(|glob| glob.starts_with('!'));
        spelled
    }

    /// From the working directory.
    fn way_to(&self, place: &Path) -> PathBuf {
        match RelPath::below(&self.location.root, &self.location.root.join(place)) {
            Some(name) => self.location.display(&name),
            None => self.cwd().iter().map(|_| Component::ParentDir).collect(),
        }
    }

    fn cwd(&self) -> &Path {
        self.location.cwd.strip_prefix(&self.location.root).unwrap_or(Path::new(""))
    }

    fn is_folder(&self, place: &Path) -> bool {
        self.location.root.join(place).is_dir()
    }
}

/// The paths of an argument. One string may list several.
pub fn paths(location: &Location, arguments: &Arguments, name: &str) -> Result<Vec<String>> {
    let exists = |path: &str| location.cwd.join(path).exists();
    let mut paths = Vec::new();
    for text in arguments.list(name)? {
        let pieces = |separators: &[char]| -> Vec<String> {
            text.split(separators).map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
        };
        let readings = [vec![text.clone()], pieces(&[',', '\n']), pieces(&[',', '\n', ' '])];
        let real = readings.into_iter().find(|reading| reading.iter().all(|path| exists(path)));
        paths.extend(real.unwrap_or(vec![text]));
    }
    Ok(paths)
}

/// Users let these tools run unasked, as ones that read their project, so no path may lead any further.
fn place(Location { root, cwd, .. }: &Location, path: &Path) -> Result<PathBuf> {
    let from_root = || canonical(root.join(path.strip_prefix("/").unwrap_or(path)));
    let real = canonical(cwd.join(path)).or_else(|error| from_root().map_err(|_| error));
    let real = real.with_context(|| format!("cannot search {}", path.display()))?;
    let inside = real.strip_prefix(root).ok().map(|inside| slashed(inside.to_owned()));
    inside.with_context(|| format!("{} is outside {}", path.display(), root.display()))
}

/// What a glob opens with to start in `folder`.
fn opening(folder: &Path) -> String {
    folder.iter().fold("/".to_owned(), |opening, name| opening + &globset::escape(&name.to_string_lossy()) + "/")
}
