//! Shell commands and patches, as models write them and worse.

use std::path::Path;

use super::shell::{self, Dialect, WorkingDir};
use super::tool_event::ToolEvent;
use super::{failure, patch, prompt};
use crate::base::platform::paths::canonical;
use crate::fuzz;
use crate::protocol::ReportKind;
use crate::workspace::location::Location;

const PATCHES: [&str; 2] = [
    "*** Begin Patch\n*** Add File: new.rs\n+new\n*** Update File: pool.rs\n*** Move to: ring.c\n@@ fn a()\n keep\n-gone\n+here\n*** End Patch\n",
    "--- a/ledger.py\n+++ b/ledger.py\t2026-01-01\n@@ -9,3 +10,4 @@ def f\n a\n-b\n+c\n\\ No newline\n--- a/y\n+++ /dev/null\n",
];
const SCRIPTS: [&str; 9] = [
    r#"cd src && sed -n '10,40p;7,+2p;20,$p' "../ledger.py" || exit 1"#,
    "nl -ba pool.rs | tail -n +100 | head -20; awk -F: 'NR>=3 && NR<9 {print $0}' ring.c; tail -3 ring.c",
    "for f in pool.rs ring.c; do F=\"${f}\"; bat -r 3:9 $F 2>/dev/null; done",
    "cat > /tmp/fix.patch <<'EOF'\n--- a/pool.rs\n+++ b/pool.rs\n@@ -1 +1 @@\n+a\nEOF\ngit -C . apply /tmp/fix.patch",
    "env A=1 timeout 5s bash -lc 'rg -n -g \"*.rs\" -e acquire src | xargs grep -A3 --include=*.c x'",
    "sed -i.bak -e '3,5s/a/b/' ledger.py && perl -pi -e 's/a/b/' ring.c; git mv a.rs pool.rs; cp -r a b",
    "if [ -f a ]; then (cd ~/x; cat $(ls) `pwd`); fi; echo 'x' | tee -a guide.md >> guide.rst",
    "python3 - <<EOF\nopen('ledger.py', 'w').write($x)\nEOF\ngit show HEAD:pool.rs; git diff -- ring.c",
    "case $1 in a|b) find . -name '*pool*' -exec cat {} + ;; esac; brainbox find -n 3 pool; echo {1..3} $((1+2))",
];
const POWERSHELL_SCRIPTS: [&str; 4] = [
    r#"Set-Location .\src && Get-Content -Path "..\ledger.py" | Select-Object -Skip 9 -First 30 2>&1"#,
    "$lines = Get-Content 'pool.rs'; $lines[3..9]; (gc ring.c -Tail:5)[0] <# why #> # not",
    "@'\nit's\n'@ | Add-Content guide.md; if ($a) { cd `$x }; sls -Pattern a,b \"$($p)${q}\" >> ~\\x",
    "& 'C:\\bin\\pwsh.exe' -c \"gci -r -Filter *pool* | % { $_ }; Move-Item a.rs pool.rs\"",
];
const WORDS: [&str; 12] =
    [" ", " -", " --", " -n ", " | head ", "; do ", "<<EOF\n", "\nEOF\n", " cat ", "\n@@ +", "\n+++ ", "\n*** "];

pub(super) fn location() -> Location {
    let root = canonical(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/outline")).unwrap();
    Location { cwd: root.clone(), state_dir: root.join("none"), root, git: None }
}

/// Whatever becomes a report names a file that exists, and lines that make sense.
pub(super) fn check(events: impl IntoIterator<Item = ToolEvent>) {
    let location = location();
    for kind in events.into_iter().filter_map(|event| event.under(&location.root).into_report_kind(&location)) {
        if let ReportKind::Read { path, lines } | ReportKind::Edit { path, lines } = &kind {
            assert!(path.to_path(&location.root).is_file(), "{kind:?}");
            assert!(lines.is_none_or(|lines| 1 <= lines.first && lines.first <= lines.last), "{kind:?}");
        }
    }
}

#[test]
fn damaged_commands() {
    let root = location().root;
    fuzz::run(10, |mutator| {
        let (dialect, scripts) =
            *mutator.pick(&[(Dialect::Posix, &SCRIPTS[..]), (Dialect::PowerShell, &POWERSHELL_SCRIPTS)]);
        let script = *mutator.pick(scripts);
        let script = mutator.text(script, &WORDS);
        let folder = *mutator.pick(&[WorkingDir::Before(&root), WorkingDir::After(&root)]);
        let exit = if mutator.random.bool() { shell::Exit::Failure } else { shell::Exit::Success };
        check(shell::events(&script, dialect, folder, exit));
    });
}

#[test]
fn damaged_patches_prompts_and_failures() {
    let root = location().root;
    fuzz::run(20, |mutator| {
        let patch = *mutator.pick(&PATCHES);
        check(patch::events(&mutator.text(patch, &WORDS)));
        let message =
            mutator.text("<hook_context>a</hook_context> see @pool.rs#L3.\nE   KeyError: 'a'\na.c:3: error: b", &WORDS);
        check(prompt::events(&message, &root));
        let error = failure::error_with_frames(&message).unwrap_or_default();
        assert!(error.split(crate::memory::failure::FRAME_MARK).all(|line| line.len() <= 300 && !line.contains('\n')));
    });
}
