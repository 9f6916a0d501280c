//! Knows the files that programs log to, or keep records in, by their names.

use super::rel_path::RelPath;

const LOG_EXTENSIONS: [&str; 4] = ["log", "out", "err", "pid"];
const RECORD_EXTENSIONS: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];

/// A table, with one record to a line.
pub fn is_named_like_records(path: &RelPath) -> bool {
    RECORD_EXTENSIONS.contains(&path.extension())
}

/// Also when it is rotated, as `server.log.1`, or is a text file in a folder of logs.
pub fn is_named_like_log(path: &RelPath) -> bool {
    let name = path.name().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_among_logs = matches!(path.folder().rsplit('/').next(), Some("log" | "logs"));
    LOG_EXTENSIONS.contains(&extension) || (is_among_logs && matches!(extension, "txt" | "jsonl"))
}
