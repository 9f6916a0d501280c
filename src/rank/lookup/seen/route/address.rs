//! The address that a query gives: a URL, or a path with or without its method.

pub const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const MAX_SEGMENTS: usize = 12;
/// A link to a host with one of these in its name is something to read, and not a page of the application.
const READING: &str = "github githubusercontent gitlab bitbucket codeberg stackoverflow stackexchange wikipedia \
                       readthedocs docs developer npmjs pypi crates pkg discord reddit youtube ietf w3";
const SYSTEM_FOLDERS: &str = "bin dev etc home lib mnt opt proc root sys tmp usr var Users";
const SOURCE_EXTENSIONS: &str = "c cc cpp cs go h java js jsx kt md py rb rs rst sh ts tsx vue";

#[derive(Debug, PartialEq)]
pub struct Address<'a> {
    pub method: Option<&'static str>,
    pub segments: Vec<&'a str>,
}

impl<'a> Address<'a> {
    /// The first that has a method, or else the first.
    pub fn within(text: &'a str) -> Option<Self> {
        let tokens = text.split(|c: char| c.is_whitespace() || "\"'`(),“”".contains(c) || c >= '\u{3000}');
        let (mut addresses, mut method) = (Vec::new(), None);
        for token in tokens.filter(|token| !token.is_empty()) {
            addresses.extend(Self::parse(token.trim_end_matches(['.', ':', ';', '!']), method));
            // "A POST to /x".
            if !matches!(token, "to" | "on" | "request" | "|") {
                // In mid-sentence, "get" and "delete" are ordinary words.
                let word = token.trim_matches(|c: char| !c.is_alphabetic());
                method = method_named(word).filter(|&method| method == word || text.starts_with(word));
            }
        }
        addresses.into_iter().min_by_key(|address| address.method.is_none())
    }

    fn parse(token: &'a str, method: Option<&'static str>) -> Option<Self> {
        let url = token.split_once("http://").or_else(|| token.split_once("https://")).map(|(_, rest)| rest);
        let (host, path) = url.unwrap_or(token).split_once('/')?;
        let is_host = url.is_some() || host.starts_with("localhost") || host.matches(['.', ':']).count() >= 2;
        let path = match host {
            "" => path,
            _ if is_host => path,
            "api" => token,
            _ => return None,
        };
        // A single-page application may have its routes in the fragment.
        let path = path.split_once("#/").map_or(path, |(_, route)| route).split(['?', '#']).next()?;
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let is_listed = |names: &str, name: &str| names.split(' ').any(|listed| listed == name);
        let extension = segments.last()?.rsplit_once('.').and_then(|(_, rest)| rest.split(':').next());
        let is_file = extension.is_some_and(|extension| is_listed(SOURCE_EXTENSIONS, extension))
            || (!is_host && segments.len() > 1 && is_listed(SYSTEM_FOLDERS, segments[0]));
        let is_reading = is_host && (host.split('.').any(|name| is_listed(READING, name)) || segments[0] == "docs");
        if segments.len() > MAX_SEGMENTS || (method.is_none() && (is_file || is_reading)) {
            return None;
        }
        Some(Self { method, segments })
    }
}

/// In any case.
pub fn method_named(name: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name))
}
