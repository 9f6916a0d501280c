//! Small made-up files, which make a tree larger and leave the answers to its questions as they were.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

const FILES_PER_FOLDER: usize = 50;
const FOLDERS_PER_GROUP: usize = 100;
/// No language has a word of these alone.
const CONSONANTS: &[u8] = b"bcfghjkmnpqvwxz";
const WORDS: usize = 20_000;
const WORDS_PER_FILE: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Filler {
    pub files: usize,
    pub bytes: u64,
}

impl Filler {
    /// Every folder has the same names, as real ones have their `index` and their `Makefile`.
    pub fn write(root: &Path, files: usize) -> Result<Self> {
        let mut rng = Rng::with_seed(2);
        let mut word = || (0..8).map(|_| char::from(CONSONANTS[rng.usize(..CONSONANTS.len())])).collect::<String>();
        let words: Vec<String> = (0..WORDS).map(|_| word()).collect();
        let mut bytes = 0;
        for number in 0..files {
            let (folder, name) = (number / FILES_PER_FOLDER, number % FILES_PER_FOLDER);
            let (group, member) = (folder / FOLDERS_PER_GROUP % WORDS, folder % FOLDERS_PER_GROUP);
            let folder = root.join("zzfiller").join(&words[group]).join(&words[member]);
            if name == 0 {
                fs::create_dir_all(&folder)?;
            }
            let text: Vec<&str> = (0..WORDS_PER_FILE).map(|_| words[rng.usize(..WORDS)].as_str()).collect();
            let text = text.join(" ") + "\n";
            fs::write(folder.join(format!("{}.zz", words[name])), &text)?;
            bytes += text.len() as u64;
        }
        Ok(Self { files, bytes })
    }
}
