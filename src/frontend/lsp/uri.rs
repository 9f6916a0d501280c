//! The protocol's URIs, as editors really write them.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

use crate::base::file_url;

/// What may stand bare in a URI, besides letters and digits.
const PUNCTUATION: &[u8] = b"/-._~:?#@!$&'()*+,;=";

/// The local file that `uri` names. `untitled:`, `git:` and other machines' files have none.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let host = uri.authority().map_or("", |authority| authority.as_str());
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    if is_file { file_url::to_path(host, uri.path().as_str()) } else { None }
}

/// The URI of an absolute path.
pub fn from_path(path: &Path) -> Uri {
    file_url::from_path(path).parse().expect("an escaped absolute path is a valid URI")
}

/// Escapes the characters that an editor left bare and the standard forbids.
pub fn repaired(uri: &str) -> String {
    if uri.parse::<Uri>().is_ok() {
        return uri.to_owned();
    }
    let bytes = uri.as_bytes();
    let mut text = String::with_capacity(bytes.len());
    for (at, &byte) in bytes.iter().enumerate() {
        let opens_escape = || bytes.get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        if byte.is_ascii_alphanumeric() || PUNCTUATION.contains(&byte) || (byte == b'%' && opens_escape()) {
            text.push(char::from(byte));
        } else {
            text.push_str(&format!("%{byte:02X}"));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[cfg(unix)]
    use bstr::ByteSlice;

    use super::*;

    fn path_of(uri: &str) -> Option<PathBuf> {
        to_path(&repaired(uri).parse().ok()?)
    }

    #[test]
    #[cfg(unix)]
    fn every_name_survives_the_round_trip() {
        for name in [&b"/a b/[id].tsx"[..], b"/50%25 #1?.md", "/caf\u{e9}".as_bytes(), b"/caf\xe9\n"] {
            let path = name.to_path().unwrap();
            assert_eq!(to_path(&from_path(path)).as_deref(), Some(path));
        }
    }

    #[test]
    #[cfg(unix)]
    fn bare_characters_are_understood() {
        assert_eq!(path_of("file:///my%20app/[id]|100%.tsx"), Some("/my app/[id]|100%.tsx".into()));
        assert_eq!(path_of("file://localhost/caf\u{e9}"), Some("/caf\u{e9}".into()));
    }

    #[test]
    #[cfg(windows)]
    fn drives_and_shares_are_understood() {
        for uri in ["file:///c%3A/my%20app/a.rs", "file:///C:/my app/a.rs", "file://C:/my%20app/a.rs"] {
            assert_eq!(path_of(uri), Some(r"C:\my app\a.rs".into()), "{uri}");
        }
        assert_eq!(from_path(Path::new(r"\\?\C:\my app\a.rs")).as_str(), "file:///C:/my%20app/a.rs");
        assert_eq!(from_path(Path::new(r"\\host\share\a.rs")).as_str(), "file://host/share/a.rs");
        assert_eq!(path_of("file://host/share/a.rs"), Some(r"\\host\share\a.rs".into()));
    }

    #[test]
    #[cfg(unix)]
    fn only_local_files_have_a_path() {
        for uri in ["untitled:Untitled 1", "git:/repo/a.rs?ref", "file://server/a.rs", "file:a.rs", "/a.rs", ""] {
            assert_eq!(path_of(uri), None, "{uri}");
        }
    }
}
