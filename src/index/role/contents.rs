//! What the start of a file shows about who wrote it.
//!
//! A header counts only if it is a comment before any code, and a sentence of it says that this file is generated.
//! That leaves out a mere mention of the word, and the header that a generator holds in a string.

use std::sync::LazyLock;

use regex::Regex;

use super::path::PathParts;

/// Enough for a licence to come first.
const HEADER_BYTES: usize = 4096;
/// A generator's templates open with the header that they give their output.
const TEMPLATES: &str =
    "in tmpl tpl template gotmpl j2 jinja jinja2 mustache hbs handlebars ejs erb eex tt ftl vm mako";
const MINIFIED_LINE_BYTES: usize = 500;
const MIN_MINIFIED_BYTES: usize = 4096;
/// Nobody keeps settings of this length by hand.
const MIN_DUMP_BYTES: usize = 256 << 10;

const BLOCK_COMMENTS: [(&str, &str); 7] =
    [("/*", "*/"), ("<!--", "-->"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("(*", "*)"), ("{-", "-}"), ("--[[", "]]")];
const LINE_COMMENTS: [&str; 6] = ["//", "#", "--", ";", "%", ".. "];
/// What a language wants before all else.
const PREAMBLES: [&str; 6] = ["<?", "<!DOCTYPE", "<!doctype", "\"use ", "'use ", "declare("];

/// The three patterns are for a sentence in lower case.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let subject = r"(this|the|it)( [a-z+#]+){0,2}? ?(file|code|module|header|source|class|content|contents)";
    let verb = r"(is|are|was|were|has been)";
    let auto = r"(auto|automatically|machine)[- ]?generated";
    let sequel = r"( (file|code|source|header))?( (by|from|with|using|via|on|at|do not)\b|\s*([[:punct:]]|$))";
    let forms = [
        r"@generated\b".to_owned(),
        r"code generated (by|from|with)\b".to_owned(),
        format!(r"({subject}|this|it) {verb} (an? )?({auto}|@generated|generated automatically){sequel}"),
        format!(r"(this is an? )?({auto}|generated (automatically|file|code)){sequel}"),
        r"this (file )?is an? (amalgamation|generated file)\b".to_owned(),
    ];
    Regex::new(&format!("(?-u:^({}))", forms.join("|"))).expect("it is valid")
});
/// Scaffolding says as much, so this needs a warning or a known tool beside it.
static WEAK_CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)^((this|the|it)[a-z ]{0,24} (is|are|was|has been) )?generated (by|from|with|using|via)\b";
    Regex::new(pattern).expect("it is valid")
});
static WARNING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?-u)\b(do not|don't|never|not be) (manually |hand[- ])?(edit|modif|change|make (direct )?changes)",
        r"|will be (overwritten|lost)",
    );
    Regex::new(pattern).expect("it is valid")
});
const TOOLS: [&str; 9] =
    ["protoc", "protocol buffer", "openapi", "swagger", "cython", "bison", "bindgen", "antlr", "jooq"];

pub enum Claim {
    Generated,
    /// The header also warns against editing.
    NotToBeEdited,
}

pub fn header_claim(parts: &PathParts, text: &str) -> Option<Claim> {
    let head = text[..text.floor_char_boundary(HEADER_BYTES)].trim_start_matches('\u{feff}');
    // Nearly every file stops here.
    let is_mentioned = ["enerated", "ENERATED", "amalgamation"].iter().any(|word| head.contains(word));
    if !is_mentioned || parts.has_extension(TEMPLATES) || parts.is_in("template templates") {
        return None;
    }
    // In prose, `#` opens a heading.
    let line_comments: &[&str] = if parts.has_extension("md mdx markdown") { &[] } else { &LINE_COMMENTS };
    let sentences = sentences(&opening_comments(head, line_comments));
    let has_warning = sentences.iter().any(|sentence| WARNING.is_match(sentence));
    let claims = |sentence: &String| {
        let is_backed = has_warning || TOOLS.iter().any(|tool| sentence.contains(tool));
        CLAIM.is_match(sentence) || (is_backed && WEAK_CLAIM.is_match(sentence))
    };
    if !sentences.iter().any(claims) {
        return None;
    }
    Some(if has_warning { Claim::NotToBeEdited } else { Claim::Generated })
}

pub fn is_minified(parts: &PathParts, text: &str) -> bool {
    parts.has_extension("js mjs cjs css")
        && text.len() >= MIN_MINIFIED_BYTES
        && text.len() / text.lines().count() >= MINIFIED_LINE_BYTES
}

pub fn is_dump(parts: &PathParts, text: &str) -> bool {
    text.len() >= MIN_DUMP_BYTES && parts.has_extension("json xml dat")
}

/// The lines of the comments that come before any code.
fn opening_comments<'a>(head: &'a str, line_comments: &[&str]) -> Vec<&'a str> {
    let mut lines = Vec::new();
    let mut rest = head.trim_start();
    while !rest.is_empty() {
        let block = BLOCK_COMMENTS.iter().find_map(|(open, close)| Some((rest.strip_prefix(open)?, *close)));
        let (comment, after) = match block {
            Some((inside, close)) => inside.split_once(close).unwrap_or((inside, "")),
            None if line_comments.iter().chain(&PREAMBLES).any(|start| rest.starts_with(start)) => {
                rest.split_once('\n').unwrap_or((rest, ""))
            }
            None => break,
        };
        lines.extend(comment.lines());
        rest = after.trim_start();
    }
    lines
}

/// In lower case. A line that starts with a small letter goes on with the one before, if that is a line of prose.
fn sentences(lines: &[&str]) -> Vec<String> {
    let is_decoration = |c: char| !c.is_alphanumeric() && !matches!(c, '@' | '"' | '`' | '\'');
    let mut text = String::new();
    let mut is_in_prose = false;
    for line in lines {
        let line = line.trim_start_matches(is_decoration).trim_end();
        let goes_on = is_in_prose && line.starts_with(char::is_lowercase);
        text.push(if goes_on { ' ' } else { '\n' });
        text.push_str(line);
        is_in_prose = line.split(' ').count() > 3;
    }
    let mut text = text.to_lowercase();
    for end in [". ", "! ", " - ", " -- ", "note: ", "warning: ", "important: "] {
        text = text.replace(end, "\n");
    }
    text.lines().map(|sentence| sentence.trim_start_matches(is_decoration).to_owned()).collect()
}
