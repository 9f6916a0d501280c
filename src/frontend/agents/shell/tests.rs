//! Scripts, and what each is taken to have done.

use super::*;
use crate::base::platform::paths::slashed;

/// The events in a short notation, with the paths under `/pr` made relative again.
fn told(script: &str, folder: WorkingDir, exit: Exit) -> String {
    told_in(Dialect::Posix, script, folder, exit)
}

fn told_in(dialect: Dialect, script: &str, folder: WorkingDir, exit: Exit) -> String {
    let name = |path: &Path| slashed(path.strip_prefix("/pr").unwrap_or(path).to_owned()).display().to_string();
    let part = |portion: &Portion| match portion {
        Portion::Whole | Portion::Unknown => String::new(),
        Portion::Lines(first, last) => format!(":{first}-{last}"),
        Portion::From(first) => format!(":{first}-"),
        Portion::Last(count) => format!(":last {count}"),
        Portion::Text(text) => format!(":<{}>", text.trim()),
    };
    let line = |event: &ToolEvent| match event {
        ToolEvent::Read(path, portion) => format!("read {}{}", name(path), part(portion)),
        ToolEvent::Edit(path, portion) => format!("edit {}{}", name(path), part(portion)),
        ToolEvent::PossibleEdit(path) => format!("maybe {}", name(path)),
        ToolEvent::Move(from, to) => format!("move {} {}", name(from), name(to)),
        ToolEvent::Revert(path) => format!("revert ./{}", name(path)),
        ToolEvent::Reset(folder) => format!("reset ./{}", name(folder)),
        ToolEvent::Grep(text) => format!("grep {text}"),
        ToolEvent::Search(text) => format!("search {text}"),
        other => panic!("a shell command cannot be {other:?}"),
    };
    events(script, dialect, folder, exit).iter().map(line).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_in(Dialect::Posix, cases);
}

#[track_caller]
pub fn check_in(dialect: Dialect, cases: &[(&str, &str)]) {
    for (script, wanted) in cases {
        assert_eq!(told_in(dialect, script, WorkingDir::Before(Path::new("/pr")), Exit::Success), *wanted, "{script}");
    }
}

#[test]
fn git_undoes_what_is_not_committed() {
    check(&[
        (
            "git checkout a; git checkout -q HEAD -- b c; git checkout .",
            "revert ./a, revert ./b, revert ./c, revert ./",
        ),
        ("git restore a; git -C src restore -SW --source=HEAD b", "revert ./a, revert ./src/b"),
        ("cd src && git reset --hard HEAD~1; git -C .. checkout -f", "reset ./src, reset ./"),
        ("git checkout -b a; git checkout main -- b; git checkout --theirs c; git checkout -p d", ""),
        ("git restore --staged a; git restore -s main b; git reset c; git reset --soft HEAD~1; git stash", ""),
    ]);
}

#[test]
fn any_character_may_stand_in_a_word() {
    check(&[(
        "echo {\u{10ffff}..1} {1..\u{fffff}}; cat caf\u{e9} \"\u{4e2d} $x\" '\u{1f9e0}'",
        "read caf\u{e9}, read \u{1f9e0}",
    )]);
}

#[test]
fn a_long_script_is_read_and_an_endless_one_is_given_up_on() {
    let long = format!(
        "cat a\n{}cat > b <<'EOF'\n{}EOF",
        "make -j4 all && echo \"done $x\" | tee -a /dev/null\n".repeat(100),
        "a | (b\n".repeat(20_000)
    );
    assert!(told(&long, WorkingDir::Before(Path::new("/pr")), Exit::Success).starts_with("read a, "));
    check(&[(&format!("cat a\n{}", "b;".repeat(50_000)), ""), (&format!("cat a\n{}", ")".repeat(200_000)), "")]);
}

#[test]
fn reads_have_their_lines() {
    check(&[
        (r#"cd src && sed -n '10,40p' "my file.py""#, "read src/my file.py:10-40"),
        (r"cat a\ b.rs 'c'.rs", "read a b.rs, read c.rs"),
        ("sed -n -e 5p -e '7,+2p;20,$p' a", "read a:5-5, read a:7-9, read a:20-"),
        ("sed -n '/fn a/,/^}/p' a; sed 30q b", "read a, read b:1-30"),
        ("head -20 a; head -n5 b; head c; head -c 9 d", "read a:1-20, read b:1-5, read c:1-10, read d"),
        ("tail -n 30 a; tail -n +7 b", "read a:last 30, read b:7-"),
        ("awk 'NR>=3 && NR<9 {print NR, $0}' a; awk -F: 'NR==4,NR==6' b", "read a:3-8, read b:4-6"),
        ("nl -ba a | sed -n '100,160p'", "read a:100-160"),
        ("head -n 50 a | tail -n 10", "read a:41-50"),
        ("tail -n +100 a | head -20", "read a:100-119"),
        ("head -5 < a; bat -r 3:9 b", "read a:1-5, read b:3-9"),
        ("cat 2>/dev/null a", "read a"),
    ]);
}

#[test]
fn text_that_the_agent_never_saw_is_not_read() {
    check(&[
        ("cat a | wc -l", ""),
        ("cat a > /dev/null", ""),
        ("{ cat a; cat b; } > /tmp/both.rs", "edit /tmp/both.rs"),
        ("echo 'cat a' # cat b", ""),
        ("python - <<'EOF'\ncat a\nEOF", ""),
        ("grep -c needle a", "grep needle"),
    ]);
}

#[test]
fn searches_give_their_patterns() {
    check(&[
        (r#"grep -rn -A 3 --include '*.py' "def a\|b" . | grep -v test | wc"#, r"grep def a\|b"),
        ("rg -g '*.rs' -trust -e one -e two | head", "grep one, grep two"),
        ("grep needle -B2 a.py", "grep needle, read a.py"),
        ("cat a.py | grep needle", "grep needle, read a.py"),
        ("git --no-pager grep -n needle; git -C src grep other -- a", "grep needle, grep other, read src/a"),
        ("ls tests | grep -i delete", "grep delete"),
        ("cargo test 2>&1 | grep FAILED", ""),
        ("find . -name '*.py' | xargs -n 9 grep -l needle", "grep needle"),
        (r"find . -iname '*auth*' -not -path '*/git/*' -exec grep -l token {} \;", "grep *auth*, grep token"),
        ("find . -name 'cache*' -delete", ""),
        ("fd -e rs session src; rg --files -g '*view*'", "grep session, grep *view*"),
        ("brainbox uses -g src Pool.dial", "grep Pool.dial"),
        ("brainbox find -n 3 socket setup; brainbox find --no-learn other", "search socket setup"),
    ]);
}

#[test]
fn edits_and_moves() {
    check(&[
        (
            "sed -i '12s/a;b/c/' a; sed -i '' -e s/x/y/ b c; sed -i.bak 3,5d d",
            "edit a:12-12, edit b, edit c, edit d:3-5",
        ),
        ("python3 - <<'EOF'\np = Path('src/a.py')\np.write_text(\"x = 1\")\nEOF", "maybe src/a.py"),
        ("python3 -c \"print(open('a.py').read())\"", ""),
        ("cat > /tmp/p <<EOF\n--- a\n+++ a\n@@ -4 +4 @@\n+y\nEOF\npatch -p0 < /tmp/p", "edit /tmp/p, edit a:4-4"),
        ("sort a > a.tmp && mv a.tmp a", "edit a"),
        ("perl -pi -e 's/a/b/' a", "edit a"),
        ("cat > a <<'EOF'\ntext\nEOF\ncat b", "edit a, read b"),
        ("cd src && cat <<EOF >> a && head -1 b\nmore\nEOF", "edit src/a:<more>, read src/b:1-1"),
        ("cat <<EOF | tee a\ntext\nEOF", "edit a"),
        ("echo line | sudo tee -a a > /dev/null", "edit a:<line>"),
        ("pytest > run.log 2>&1; make | tee build.txt", ""),
        ("mv a b; git mv -f c d e/; cp f g", "move a b, move c e, move d e, edit g"),
        ("cd s && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEOF", "edit s/a"),
        ("git apply <<'EOF'\n--- a/a\n+++ b/a\n@@ -4 +4 @@\n-x\n+y\nEOF", "edit a:4-4"),
        ("git apply --check <<'EOF'\n--- a/a\n+++ b/a\n@@ -4 +4 @@\n-x\n+y\nEOF", ""),
    ]);
}

#[test]
fn folders_variables_and_inner_shells_are_followed() {
    check(&[
        ("(cd src; cat a); cat b", "read src/a, read b"),
        ("cd src/x && cd .. && make 2>&1 | tail -3; cat a", "read src/a"),
        ("cd src || exit 1\ncat a", "read src/a"),
        (r#"/bin/bash -lc "cd src && sed -n '1,2p' \"a b\""; cat c"#, "read src/a b:1-2, read c"),
        ("LC_ALL=C timeout 5s env A=1 cat a", "read a"),
        (r#"F=src/a; cat "$F" ${F}.bak"#, "read src/a, read src/a.bak"),
        ("for f in a b; do head -2 $f; done", "read a:1-2, read b:1-2"),
    ]);
}

#[test]
fn what_is_unsure_is_left_out() {
    check(&[
        ("cat $FILE $(ls) `ls` ${F:-a}; rg \"$WORD\"", ""),
        ("cd $DIR && cat a /pr/b", "read b"),
        ("cd - && cat a", ""),
        ("if test -f a; then cd src; cat a; fi; cat b", ""),
        ("make || sed -i s/a/b/ a", ""),
        ("show() { cat a; }", ""),
        ("exit; cat a", ""),
        ("cat a\ncat b; cat 'unclosed", "read a"),
        (&format!("{}cat a{}", "( ".repeat(5000), " )".repeat(5000)), ""),
        (&format!("{}cat a", "env ".repeat(5000)), ""),
    ]);
}

#[test]
fn a_failure_casts_doubt_on_changes() {
    let failed = |script| told(script, WorkingDir::Before(Path::new("/pr")), Exit::Failure);
    assert_eq!(failed("cd src && sed -i s/a/b/ a && pytest"), "edit src/a");
    assert_eq!(failed("make && sed -i s/a/b/ a && cat a"), "");
    assert_eq!(failed("bash -lc 'sed -i s/a/b/ a; sed -i s/a b'"), "edit a");
}

#[test]
fn the_start_is_worked_out_from_where_the_shell_ended() {
    let ended_in = |end, script| told(script, WorkingDir::After(Path::new(end)), Exit::Success);
    assert_eq!(ended_in("/pr/src", "cat a; cd src && cat b"), "read a, read src/b");
    assert_eq!(ended_in("/pr/src", "cat a"), "read src/a");
    assert_eq!(ended_in("/pr/docs", "cat a; cd ../docs; cat b"), "read docs/b");
    assert_eq!(ended_in("/pr/docs", "cat a; cd /pr/docs; cat b"), "read docs/b");
    assert_eq!(ended_in("/pr", "cat a; cd /tmp"), "read a");
}

#[test]
fn a_quoted_word_comes_back_whole() {
    let word = "/opt/it's $here/brain box";
    assert_eq!(first_command(&format!("{} hook 2>/dev/null || true", quoted(word))), [word, "hook"]);
}
