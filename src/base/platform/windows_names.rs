//! How Windows spells paths. It is all work on text, so that its tests run on every system.

/// Cygwin and WSL keep a character that Windows forbids in a name as this code point plus its value.
const STAND_IN_BASE: u32 = 0xF000;

/// A relative path with `/` between its parts, as Windows is to be given it. A name from another system may have a
/// backslash or a colon, with which it would lead elsewhere, or end in dots and spaces, which Windows would drop.
pub fn confined(path: &str) -> String {
    let stand_in = |c: char| char::from_u32(STAND_IN_BASE + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER);
    let name = |name: &str| -> String {
        let kept = name.trim_end_matches(['.', ' ']).len();
        let is_forbidden = |at: usize, c: char| at >= kept || c < ' ' || r#"\:*?"<>|"#.contains(c);
        name.char_indices().map(|(at, c)| if is_forbidden(at, c) { stand_in(c) } else { c }).collect()
    };
    path.split('/').map(name).collect::<Vec<_>>().join(r"\")
}

/// `\\?\C:\a` as `C:\a`, which git, editors and agents understand. Unlike `dunce`, this does it to long paths too, or
/// they would not lie below their root. The standard library puts the prefix back where the system needs it.
pub fn without_verbatim_prefix(path: &str) -> String {
    match (path.strip_prefix(r"\\?\UNC\"), path.strip_prefix(r"\\?\")) {
        (Some(share), _) => format!(r"\\{share}"),
        (_, Some(local)) if local.get(1..2) == Some(":") => local.to_owned(),
        _ => path.to_owned(),
    }
}

/// The path in a URL, `/c:/a`, or in Git Bash, `/c/a`, as `C:/a`. Any other stays as it is.
pub fn with_drive(path: &str) -> String {
    let (first, rest) = path.strip_prefix('/').map_or(("", ""), |path| path.split_once('/').unwrap_or((path, "")));
    match first.as_bytes() {
        [letter] | [letter, b':'] if letter.is_ascii_alphabetic() => {
            format!("{}:/{rest}", char::from(letter.to_ascii_uppercase()))
        }
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_its_folder() {
        assert_eq!(confined("src/caf\u{e9}/.env"), "src\\caf\u{e9}\\.env");
        assert_eq!(confined(r"..\x"), "..\u{f05c}x");
        assert_eq!(confined(r"\\host\share"), "\u{f05c}\u{f05c}host\u{f05c}share");
        assert_eq!(confined("C:/x"), "C\u{f03a}\\x");
        assert_eq!(confined("a.txt:stream"), "a.txt\u{f03a}stream");
        assert_eq!(confined(".. /.git./x"), "\u{f02e}\u{f02e}\u{f020}\\.git\u{f02e}\\x");
    }

    #[test]
    fn verbatim_paths_become_plain() {
        assert_eq!(without_verbatim_prefix(r"\\?\C:\a\b"), r"C:\a\b");
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\host\share\a"), r"\\host\share\a");
        assert_eq!(without_verbatim_prefix(r"\\?\Volume{1}\a"), r"\\?\Volume{1}\a");
    }

    #[test]
    fn a_drive_is_found_in_urls_and_in_git_bash() {
        for (path, wanted) in
            [("/c:/a b", "C:/a b"), ("/d/a", "D:/a"), ("/c", "C:/"), ("/cd/a", "/cd/a"), ("c/a", "c/a")]
        {
            assert_eq!(with_drive(path), wanted);
        }
    }
}
