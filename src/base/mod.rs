//! Small tools that know nothing of the rest: paths, text, JSON, reading files, threads and the platform.

pub mod access;
pub mod clock;
pub mod file_url;
pub mod json_lines;
pub mod logs;
pub mod path_filter;
pub mod platform;
pub mod read;
pub mod rel_path;
pub mod retry;
pub mod stamp;
pub mod text;
pub mod version_control;
pub mod worker;
