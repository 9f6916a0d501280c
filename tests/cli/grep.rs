//! `brainbox grep`: ripgrep's lines and flags, over the workspace's files.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use fastrand::Rng;
use serde_json::json;

use crate::support::{Output, Sandbox, run_on_terminal};

const PROJECT: &str = "
    --- .gitignore
    vendor/
    *.log
    --- docs/guide.md
    Open a Socket first.
    --- src/net.rs
    fn open_socket() {
        let socket = dial(a.b);
    }
    fn close() {}
    --- src/deep/pool.py
    socket = socket_pool()
    --- trace.log
    socket closed
    --- vendor/lib/dep.js
    socket.end()
";

/// Checks the lines of `brainbox grep --sort path ARGS`, where single spaces part the arguments.
#[track_caller]
fn check(repo: &Sandbox, args: &str, expected: &[&str]) {
    let args: Vec<&str> = ["grep", "--sort", "path"].into_iter().chain(args.split(' ')).collect();
    assert_eq!(repo.run(&args).exits(i32::from(expected.is_empty())).lines(), expected, "{args:?}");
}

#[test]
fn matching_flags_mean_what_they_do_in_ripgrep() {
    let repo = Sandbox::with_files(PROJECT);
    check(&repo, "Socket|close", &["docs/guide.md:1:Open a Socket first.", "src/net.rs:4:fn close() {}"]);
    check(&repo, "-l -e Socket -e pool", &["docs/guide.md", "src/deep/pool.py"]);
    check(&repo, "-o -F dial(a.b", &["src/net.rs:2:dial(a.b"]);
    check(&repo, r"-o \w{11}\(", &["src/deep/pool.py:1:socket_pool(", "src/net.rs:1:open_socket("]);
    check(&repo, "-ci SOCKET", &["docs/guide.md:1", "src/deep/pool.py:1", "src/net.rs:2"]);
    check(&repo, "-lS open.a.socket", &["docs/guide.md"]);
    check(&repo, "-lS Socket", &["docs/guide.md"]);
    check(&repo, "-l -i -s SOCKET", &[]);
    check(&repo, "-cw socket", &["src/deep/pool.py:1", "src/net.rs:1"]);
    check(&repo, "-co socket src/deep", &["src/deep/pool.py:2"]);
    check(&repo, "-x }", &["src/net.rs:3:}"]);
    check(&repo, "-v socket src", &["src/net.rs:3:}", "src/net.rs:4:fn close() {}"]);
    check(&repo, "-lv socket docs", &["docs/guide.md"]);
    check(&repo, "--files-without-match socket", &[".gitignore", "docs/guide.md"]);
    check(&repo, r"-U \}\nfn.close", &["src/net.rs:3:}", "src/net.rs:4:fn close() {}"]);
    check(&repo, "-m1 ^fn", &["src/net.rs:1:fn open_socket() {"]);
    check(&repo, "-m0 ^fn", &[]);
    assert_eq!(repo.run(&["grep", "-q", "socket"]).exits(0).stdout, "");
    repo.run(&["grep", "-q", "absent"]).exits(1);
}

#[test]
fn layout_flags_mean_what_they_do_in_ripgrep() {
    let repo = Sandbox::with_files("--- a\none\ntwo\nthree\n--- b\ntwo\nfour");
    check(&repo, "-C1 two", &["a-1-one", "a:2:two", "a-3-three", "--", "b:1:two", "b-2-four"]);
    check(&repo, "-A0 -C1 two", &["a-1-one", "a:2:two", "--", "b:1:two"]);
    check(&repo, "--heading two", &["a", "2:two", "", "b", "1:two"]);
    check(&repo, "-nH -n --heading --no-heading --hidden --color=never one", &["a:1:one"]);
    check(&repo, "-NI one", &["one"]);
    check(&repo, "--vimgrep e a", &["a:1:3:one", "a:3:4:three", "a:3:5:three"]);
    check(&repo, "-l0 two", &["a\0b\0"]);
    check(&repo, "-NI --color always ne", &["o\x1b[0m\x1b[1m\x1b[31mne\x1b[0m"]);

    let messages = repo.run(&["grep", "--json", "four"]).exits(0).json_lines();
    let kinds: Vec<_> = messages.iter().map(|message| message["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["begin", "match", "end", "summary"]);
    assert_eq!(messages[1]["data"]["line_number"], 2);
    assert_eq!(messages[3]["data"]["stats"]["matches"], 1);
}

#[test]
fn globs_and_types_choose_files_but_not_named_ones() {
    let repo = Sandbox::with_files(PROJECT);
    check(&repo, "-li socket -g *.{md,py}", &["docs/guide.md", "src/deep/pool.py"]);
    check(&repo, "-li socket -g !deep", &["docs/guide.md", "src/net.rs"]);
    check(&repo, "-li socket -g !deep src/deep", &["src/deep/pool.py"]);
    check(&repo, "-li socket -g src/*.rs .", &["./src/net.rs"]);
    check(&repo, "-li socket -t rust -t py", &["src/deep/pool.py", "src/net.rs"]);
    check(&repo, "-li socket -T rust", &["docs/guide.md", "src/deep/pool.py"]);
    check(&repo, "-li socket -t py src/net.rs", &["src/net.rs"]);
}

#[test]
fn a_glob_or_type_that_leaves_no_file_is_told_from_no_match() {
    let repo = Sandbox::with_files(PROJECT);
    repo.run(&["index"]).exits(0);
    for filter in [["-g", "*.tsx"], ["-t", "go"], ["-g", "!*"], ["-g", "*.log"]] {
        repo.run(&[&["grep", "socket"][..], &filter].concat()).fails_with("no files were searched");
    }
    // ripgrep's status is 2 only if no path was named.
    assert!(repo.run(&["grep", "socket", "-t", "rust", "docs"]).exits(1).stderr.contains("no files were searched"));
    assert_eq!(repo.run(&["grep", "socket", "-t", "go", "--no-messages"]).exits(2).stderr, "");
    // The index rules out every file here, but the type does not.
    assert_eq!(repo.run(&["grep", "nowhere_at_all", "-t", "rust"]).exits(1).stderr, "");
}

#[test]
fn a_quiet_search_for_files_without_a_match_tells_whether_there_is_one() {
    let repo = Sandbox::with_files("--- a\none two\n--- b\none");
    repo.run(&["index"]).exits(0);
    for (pattern, status) in [("one", 1), ("two", 0), ("nowhere", 0)] {
        assert_eq!(repo.run(&["grep", "--files-without-match", "-q", pattern]).exits(status).stdout, "");
    }
}

#[test]
fn a_late_nul_in_a_named_log_costs_only_a_line_that_holds_it() {
    let repo = Sandbox::new();
    for lines in [10_000, 200_000] {
        let filler = "all is well\n".repeat(lines);
        repo.write("log", format!("error 1\n{filler}cut\0\0 off\nerror 2\n"));
        check(&repo, "error log", &["log:1:error 1", &format!("log:{}:error 2", lines + 3)]);
        check(&repo, r"-c ^\w+.\d|t$ log", &["log:2"]);
        let binary = format!(r#"log: binary file matches (found "\0" byte around offset {})"#, filler.len() + 11);
        check(&repo, "error|cut log", &["log:1:error 1", &binary]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_tree_800_folders_deep_is_searched_from_the_top_and_the_bottom() {
    let (repo, bottom) = (Sandbox::new(), "d/".repeat(800));
    repo.write(format!("{bottom}a"), "needle\n");
    repo.write(format!("{bottom}b"), format!("\0{bottom}b\n"));
    check(&repo, "needle", &[&format!("{bottom}a:1:needle")]);
    check(&repo, &format!("-l needle {bottom}"), &[&format!("{bottom}a")]);
    assert_eq!(repo.run_in(&bottom, &["grep", "needle"]).exits(0).lines(), ["a:1:needle"]);
    // This line is just what the printer is given as the file's name.
    check(&repo, "-ao .+b$", &[&format!("{bottom}b:1:\0{bottom}b")]);
}

#[test]
fn paths_are_relative_to_the_working_directory_and_searched_even_if_ignored() {
    let repo = Sandbox::with_files(PROJECT);
    let found_in = |folder: &str, paths: &[&str]| {
        repo.run_in(folder, &[&["grep", "-li", "--sort=path", "socket"], paths].concat()).exits(0).stdout
    };
    assert_eq!(found_in("src", &[]), "deep/pool.py\nnet.rs\n");
    assert_eq!(found_in("src", &["../docs/", "deep", "deep/pool.py"]), "../docs/guide.md\ndeep/pool.py\n");
    assert_eq!(found_in("", &["trace.log", "vendor"]), "trace.log\nvendor/lib/dep.js\n");
    assert_eq!(found_in("vendor/lib", &[]), "dep.js\n");

    repo.write("vendor/patched.js", "socket");
    repo.git(&["add", "-f", "vendor/patched.js"]);
    assert_eq!(found_in("", &["vendor"]), "vendor/lib/dep.js\nvendor/patched.js\n");
    repo.write("../elsewhere/notes", "socket");
    assert_eq!(found_in("", &["../elsewhere"]), "../elsewhere/notes\n");
    let docs = repo.path("docs").display().to_string();
    assert_eq!(found_in("src", &[&docs]), format!("{docs}/guide.md\n"));
}

#[test]
fn bad_input_names_its_cause() {
    let repo = Sandbox::with_files(PROJECT);
    repo.run(&["grep", "dial("]).fails_with("unclosed group");
    repo.run(&["grep", r"a\nb"]).fails_with("-U");
    repo.run(&["grep", "-g", "[", "x"]).fails_with("glob");
    repo.run(&["grep", "-t", "klingon", "x"]).fails_with("klingon");
    for unsupported in [&["-P", "x"][..], &["-rn", "x"], &["x", "--no-ignore"], &["x", "-"]] {
        repo.run(&[&["grep"], unsupported].concat()).fails_with("use rg");
    }
    assert!(repo.status()["pid"].is_null(), "a refused search reached the daemon");
    assert_eq!(repo.run(&["grep", "-l", "Socket", "missing", "docs"]).fails_with("missing").lines(), ["docs/guide.md"]);
}

#[test]
fn a_file_is_searched_however_it_was_saved() {
    let repo = Sandbox::new();
    let text = "\u{feff}first\r\nneedle here\r\n";
    repo.write("crlf", &text[3..]);
    repo.write("latin1", b"caf\xe9\nneedle here\n");
    repo.write("utf16be", text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>());
    repo.write("utf16le", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    repo.write("utf8", text);
    repo.write("zero", "\0\nneedle here\n");
    repo.run(&["index"]).exits(0);
    let expected = ["crlf", "latin1", "utf16be", "utf16le", "utf8"].map(|name| format!("{name}:2:needle"));
    check(&repo, "-o ^needle", &expected.each_ref().map(String::as_str));
    check(&repo, r"-l (?-u)caf\xE9", &["latin1"]);
    check(&repo, "-al needle -g zero", &["zero"]);
    assert!(repo.run(&["grep", "needle", "zero"]).exits(0).stdout.contains("binary file matches"));
}

#[test]
fn files_that_are_not_indexed_are_searched_directly_and_lines_are_whole() {
    let repo = Sandbox::with_files("--- .env\nNEEDLE=1");
    repo.write("huge.c", format!("{}NEEDLE\n", format!("{:99}\n", "int filler;").repeat(120_000)));
    let long_line = format!("{}NEEDLE", "x".repeat(5 << 20));
    repo.write("min.js", &long_line);
    let output = repo.run(&["grep", "--sort=path", "NEEDLE"]).exits(0);
    assert!(output.lines() == [".env:1:NEEDLE=1", "huge.c:120001:NEEDLE", &format!("min.js:1:{long_line}")]);
}

#[test]
fn a_pipe_is_never_waited_for() {
    let repo = Sandbox::with_files("--- a\nneedle");
    assert!(repo.program("mkfifo").arg("pipe").status().unwrap().success());
    check(&repo, "needle", &["a:1:needle"]);
    assert_eq!(repo.run(&["grep", "needle", "pipe", "a"]).fails_with("not a regular file").lines(), ["a:1:needle"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "APFS refuses names that are not UTF-8")]
fn names_and_lines_cannot_steer_a_terminal_or_forge_results() {
    let repo = Sandbox::new();
    repo.write("a\nb:1:forged", "needle\n");
    repo.write("c [id].tsx", "\tneedle \x1b]0;title\x07 \u{9b}2J\r\n");
    repo.write(OsStr::from_bytes(b"d\xe9"), "needle\n");
    check(&repo, "-l needle", &[r"a\nb:1:forged", "c [id].tsx", "d\u{fffd}"]);
    check(&repo, "-I title", &["1:\tneedle \x1b]0;title\x07 \u{9b}2J"]);

    let screen = run_on_terminal(repo.command(&["grep", "--color=never", "title"]));
    assert_eq!(screen, "c [id].tsx\n1:\tneedle \\u{1b}]0;title\\u{7} \\u{9b}2J\n");
    let coloured = run_on_terminal(repo.command(&["grep", "needle"]));
    assert!(coloured.contains("\x1b[31mneedle") && coloured.contains(r"d\xe9") && !coloured.contains("\x1b]"));
}

#[test]
fn the_best_known_file_comes_first() {
    let repo = Sandbox::with_files("--- a.rs\nneedle\n--- m.rs\nneedle\n--- z.rs\nneedle");
    repo.record(&[json!({"session": "s", "kind": "edit", "path": "m.rs"})]);
    assert_eq!(repo.run(&["grep", "-l", "needle", "--session", "s"]).exits(0).lines()[0], "m.rs");
}

#[test]
fn a_reader_that_has_seen_enough_ends_the_search_quietly() {
    let repo = Sandbox::new();
    (0..40).for_each(|file| repo.write(format!("{file}.txt"), "needle\n".repeat(20_000)));
    let mut grep = repo.command(&["grep", "needle"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(grep.stdout.take().unwrap()).lines().next().unwrap().unwrap().ends_with(":1:needle"));
    assert_eq!(Output::from(grep.wait_with_output().unwrap()).exits(0).stderr, "");
}

const WORDS: [&str; 14] = [
    "socket",
    "SOCKET",
    "soc\u{212a}et",
    "\u{17f}ocket",
    "read_lock",
    "write_lock",
    "Straße",
    "STRASSE",
    "привет",
    "ПРИВЕТ",
    "οδός",
    "ΟΔΌΣ",
    "日本語",
    "a.b(c)",
];

fn random_text(rng: &mut Rng) -> String {
    let word = |_| [WORDS[rng.usize(..WORDS.len())], ["", " ", "_", "\n"][rng.usize(..4)]].concat();
    (0..6).map(word).collect()
}

fn random_pattern(rng: &mut Rng) -> String {
    let mut piece = || {
        let word: Vec<char> = WORDS[rng.usize(..WORDS.len())].chars().collect();
        let (start, end) = (rng.usize(..2), word.len() - rng.usize(..2));
        regex::escape(&String::from_iter(&word[start..end]))
    };
    let (a, b) = (piece(), piece());
    match rng.u32(..7) {
        0 => format!("{a}|{b}"),
        1 => format!("{a}.*{b}"),
        2 => format!("({a})+[ _]?{b}"),
        3 => format!(r"\w{a}({b})?"),
        4 => format!("(?i:{a})[^x\\n]{{0,9}}{b}"),
        _ => a,
    }
}

#[test]
fn classes_cover_all_of_unicode_whatever_kind_of_file_comes_first() {
    let (repo, padding) = (Sandbox::new(), "-\n".repeat(50_000));
    repo.write("a", "size_one = 1\nsize one\n");
    repo.write("b", format!("{padding}size_two\t= 2\n"));
    repo.write("c", format!("{padding}size_\u{e9}\u{a0}= \u{663}\n\u{e9}size_x = 4\n"));
    let lines = ["a:1:size_one = 1", "b:50001:size_two\t= 2", "c:50001:size_\u{e9}\u{a0}= \u{663}"];
    check(&repo, r"\bsize_\w+\s=.\d$", &lines);
    check(&repo, r"\bsize_\w+\s=.\d$ c", &lines[2..]);
    check(&repo, r"size_\W c", &[]);
    repo.write("d", "k9\n");
    check(&repo, r"-i ^\x{212A}\d d", &["d:1:k9"]);
}

#[test]
fn the_filtered_search_gives_exactly_the_lines_of_a_plain_scan() {
    let (repo, mut rng) = (Sandbox::new(), Rng::with_seed(11));
    let mut files: Vec<(String, String)> = (0..80).map(|n| (format!("{n:02}.txt"), random_text(&mut rng))).collect();
    files.iter().for_each(|(name, text)| repo.write(name, text));
    repo.run(&["index"]).exits(0);
    let mut with_matches = 0;
    for _ in 0..120 {
        let changed = rng.usize(..files.len());
        files[changed].1 = random_text(&mut rng);
        repo.write(&files[changed].0, &files[changed].1);

        let (pattern, ignore_case) = (random_pattern(&mut rng), rng.bool());
        let regex = regex::RegexBuilder::new(&pattern).case_insensitive(ignore_case).build().unwrap();
        let mut expected = Vec::new();
        for (name, text) in &files {
            let matches = (1..).zip(text.lines()).filter(|(_, line)| regex.is_match(line));
            expected.extend(matches.map(|(number, line)| format!("{name}:{number}:{line}")));
        }
        let case = if ignore_case { "-i" } else { "-s" };
        let output = repo.run(&["grep", "--sort=path", case, "-e", &pattern]).exits(i32::from(expected.is_empty()));
        assert_eq!(output.lines(), expected, "{case} {pattern}");
        with_matches += usize::from(!expected.is_empty());
    }
    assert!(with_matches > 60, "only {with_matches} patterns matched anything");
}
