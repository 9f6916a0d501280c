//! Tells by its path that a file holds the texts of one human language.

use super::path::{PathParts, is_listed};

/// Formats that hold nothing else.
const CATALOGS: &str = "po pot mo xlf xliff arb strings stringsdict xcstrings qm";
const FORMATS: &str = "json json5 yaml yml toml properties ini xml ftl resx php js mjs ts";
const LOCALE_FOLDERS: &str = "locale locales i18n l10n intl translation translations localization nls";
/// These may be about programming languages or a queue's messages, so the file's format has to fit too.
const VAGUE_FOLDERS: &str = "lang langs language languages messages";
/// The languages that software is translated into. `ts` is left out, as it nearly always means TypeScript.
const LANGUAGES: &str = "af am ar as az be bg bn bo br bs ca cs cy da de el en eo es et eu fa fi fo fr fy ga gd gl gu \
                         ha he hi hr hu hy ia id ig io is it iw ja ka kk km kn ko ku ky lb lo lt lv mg mi mk ml mn mr \
                         ms mt my nb ne nl nn no oc os pa pl ps pt ro ru si sk sl sq sr sv sw ta te tg th tk tl tr tt \
                         ug uk ur uz vi xh yo zh zu ast ckb dsb fil hsb kab udm yue";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// The one that the others are translated from.
    Source,
    Other,
}

pub fn language(parts: &PathParts) -> Option<Language> {
    let stem = parts.path.stem();
    if parts.has_extension(CATALOGS) {
        let named = parts.folders().rev().find_map(of_folder).or_else(|| of_stem(stem));
        return Some(if parts.has_extension("pot xcstrings") {
            Language::Source
        } else {
            named.unwrap_or(Language::Other)
        });
    }
    let is_format = parts.has_extension(FORMATS);
    let is_home = |folder: &str| is_listed(LOCALE_FOLDERS, folder) || (is_format && is_listed(VAGUE_FOLDERS, folder));
    if parts.folders().any(is_home) {
        let by_folder = parts.folders().skip_while(|folder| !is_home(folder)).find_map(of_folder);
        return if is_format { by_folder.or_else(|| of_stem(stem)) } else { by_folder };
    }
    if parts.path.name() == "strings.xml" {
        // Android's `values` and `values-de`.
        let qualifier = parts.folders().next_back()?.strip_prefix("values")?;
        return if qualifier.is_empty() { Some(Language::Source) } else { of_folder(qualifier.strip_prefix('-')?) };
    }
    // Java's and .NET's bundles lie beside the code, and a tag with a region is unmistakable anywhere.
    let has_region =
        stem.as_bytes().get(3..).is_some_and(|rest| rest.len() == 2 && rest.iter().all(u8::is_ascii_uppercase));
    if parts.has_extension("properties resx") || (is_format && has_region) { of_stem(stem) } else { None }
}

/// `de`, `pt_br`, `de_informal`, `sr@latin` or `fr.lproj`.
fn of_folder(folder: &str) -> Option<Language> {
    let mut words = folder.trim_end_matches(".lproj").split(['-', '_', '@', '.']);
    of_tag(words.next()?, words.next())
}

/// A tag at the end of a name: `de`, `zh-Hans`, `messages_pt_BR` or `devise.en`.
fn of_stem(stem: &str) -> Option<Language> {
    let is_region = |word: &str| match word.len() {
        2 => true,
        3 => word.bytes().all(|byte| byte.is_ascii_digit()),
        _ => is_listed("hans hant latn cyrl", &word.to_ascii_lowercase()),
    };
    let mut words = stem.rsplit(['-', '_', '@', '.']);
    let last = words.next()?;
    let before_region = if is_region(last) { words.next().and_then(|code| of_tag(code, Some(last))) } else { None };
    before_region.or_else(|| of_tag(last, None))
}

fn of_tag(code: &str, region: Option<&str>) -> Option<Language> {
    match code {
        "en" if region.is_none_or(|region| region.eq_ignore_ascii_case("us")) => Some(Language::Source),
        _ if is_listed(LANGUAGES, code) => Some(Language::Other),
        _ => None,
    }
}
