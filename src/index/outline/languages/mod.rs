//! Which language a file is in. Each module below says how one language spells its literals and its definitions.

mod c;
mod elixir;
mod erlang;
mod go;
mod guess;
mod java;
mod javascript;
mod kotlin;
mod lua;
mod php;
mod prisma;
mod python;
mod ruby;
mod rust;
mod shell;
mod swift;
mod terraform;

use super::cursor::Cursor;
use super::mask::Literal;
use super::statement::{CodeScope, Statement};
use crate::base::rel_path::RelPath;

pub struct Language {
    pub literals: &'static [Literal],
    pub layout: Layout,
    /// Says what the statement at the cursor is. With an answer, it leaves the cursor before the statement's body.
    pub recognise: for<'a> fn(&mut Cursor<'a, '_>, CodeScope) -> Option<Statement<'a>>,
}

/// What tells where a definition ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Braces,
    /// Braces, and C's preprocessor.
    BracesWithDirectives,
    Indentation,
    /// Indentation, and then a line with `end` or `}`.
    End,
}

pub fn by_name(path: &RelPath) -> Option<&'static Language> {
    Some(match path.extension().to_ascii_lowercase().as_str() {
        "c" | "m" | "glsl" | "hlsl" | "metal" => &c::C,
        "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tcc" | "cppm" | "cu"
        | "cuh" | "ino" | "mm" => &c::CPP,
        "cs" | "csx" => &java::C_SHARP,
        "erl" | "hrl" | "escript" => &erlang::ERLANG,
        "ex" | "exs" => &elixir::ELIXIR,
        "go" => &go::GO,
        "java" | "groovy" | "dart" | "vala" => &java::JAVA,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" | "astro" => {
            &javascript::JAVASCRIPT
        }
        "kt" | "kts" => &kotlin::KOTLIN,
        "lua" | "luau" => &lua::LUA,
        "php" | "phtml" => &php::PHP,
        "prisma" => &prisma::PRISMA,
        "py" | "pyi" | "pyw" | "pyx" | "pxd" | "bzl" | "star" => &python::PYTHON,
        "rb" | "rake" | "gemspec" | "ru" | "cr" => &ruby::RUBY,
        "rs" => &rust::RUST,
        "sh" | "bash" | "zsh" | "ksh" | "bats" => &shell::SHELL,
        "swift" => &swift::SWIFT,
        "tf" | "tofu" | "hcl" if path.name() != ".terraform.lock.hcl" => &terraform::TERRAFORM,
        "scala" | "sc" | "zig" | "d" | "v" | "sv" | "svh" | "sol" | "proto" | "thrift" | "gleam" | "hx" | "odin"
        | "fs" | "fsx" | "ml" | "mli" | "res" | "wgsl" | "pas" | "s" | "asm" => &guess::WITH_SLASH_COMMENTS,
        "pl" | "pm" | "r" | "jl" | "nim" | "ps1" | "psm1" | "tcl" | "awk" | "fish" | "gd" | "coffee" | "mojo"
        | "nix" | "graphql" => &guess::WITH_HASH_COMMENTS,
        "hs" | "elm" | "purs" | "lean" | "sql" | "adb" | "ads" | "vhd" | "vhdl" | "clj" | "cljs" | "cljc" | "el"
        | "lisp" | "scm" | "rkt" | "vim" | "vb" | "f" | "f90" | "f95" => &guess::WITH_DASH_COMMENTS,
        _ if matches!(path.name(), "Rakefile" | "Gemfile") => &ruby::RUBY,
        _ => return None,
    })
}

/// The language of a script, by its `#!` line.
pub fn by_interpreter(text: &str) -> Option<&'static Language> {
    let mut words = text.strip_prefix("#!")?.lines().next()?.split([' ', '/']);
    words.find_map(|word| match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "sh" | "bash" | "zsh" | "dash" | "ksh" => Some(&shell::SHELL),
        "python" | "uv" => Some(&python::PYTHON),
        "node" | "deno" | "bun" => Some(&javascript::JAVASCRIPT),
        "ruby" => Some(&ruby::RUBY),
        "php" => Some(&php::PHP),
        "lua" => Some(&lua::LUA),
        "perl" => Some(&guess::WITH_HASH_COMMENTS),
        _ => None,
    })
}
