//! PowerShell scripts, and what each is taken to have done.

use crate::frontend::agents::shell::Dialect;
use crate::frontend::agents::shell::tests::check_in;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_in(Dialect::PowerShell, cases);
}

#[test]
fn reads_keep_their_lines() {
    check(&[
        (r"Get-Content src\a.rs", "read src/a.rs"),
        (r"gc -Raw -Encoding UTF8 -LiteralPath '.\it''s [id].tsx'", "read it's [id].tsx"),
        ("cat -Path a,b; type c", "read a, read b, read c"),
        (
            "Get-Content a -TotalCount 40; get-content b -tail:5; gc c -Total 2",
            "read a:1-40, read b:last 5, read c:1-2",
        ),
        ("Get-Content a |\r\n  Select-Object -Skip 10 -First 20", "read a:11-30"),
        ("gc a | select -Skip 99; gc b | select -Last 3", "read a:100-, read b:last 3"),
        ("gc a | select -Skip ($n - 1) -First 5", "read a"),
        ("(Get-Content a)[9..19]", "read a:10-20"),
        ("$lines = Get-Content a; $Lines[0..4]; $lines[20..21]", "read a:1-5, read a:21-22"),
        (r#"$i=1; $p = 'a b'; Get-Content "$p.rs" | ForEach-Object { "{0}: {1}" -f $i++, $_ }"#, "read a b.rs"),
        (r#"(gc a)[1..2] -join "`n"; (gc b -Raw)[0..50]; gc -ea Ignore c 2> errors"#, "read a:2-3, read b, read c"),
        (r#"$l = gc a; for ($i = 9; $i -lt 20; $i++) { "{0}: {1}" -f $i, $l[$i] }"#, "read a"),
        ("$text = Get-Content a; $more =\n gc b", ""),
        ("(Get-Content a).Count; Get-Content b | Measure-Object -Line; gc c > $null", ""),
    ]);
}

#[test]
fn searches_give_their_patterns() {
    check(&[
        (r"Select-String -Path src\a.rs -Pattern 'open_\w+' -Context 2,2", r"grep open_\w+, read src/a.rs"),
        ("sls retry a -List", "grep retry"),
        ("Get-ChildItem -Recurse -Include *.rs | Select-String socket,dial", "grep socket, grep dial"),
        ("gci src -r -Filter *session*.py", "grep *session*.py"),
        ("cargo test | Select-String failed; sls -NotMatch x a -Quiet", ""),
        (r#"rg.exe -n --glob=*.rs "a,b" 2>$null"#, "grep a,b"),
        (r"& 'C:\my tools\brainbox.exe' find --code how is it built # twice", "search how is it built"),
    ]);
}

#[test]
fn edits_and_moves_are_seen() {
    check(&[
        ("(Get-Content a) -replace 'x','y' | Set-Content a", "edit a"),
        ("Set-Content -Path a -Value x; 'y' > b; Add-Content c 'one more'", "edit a, edit b, edit c:<one more>"),
        ("@'\nit's \"here\"\n'@ | Out-File -Append -FilePath a", "edit a:<it's \"here\">"),
        (r"Move-Item a -Destination src\b; Copy-Item c d", "move a src/b, edit d"),
        ("cargo test *> out.log", ""),
        ("git checkout -- a", "revert ./a"),
    ]);
}

#[test]
fn what_is_unsure_is_left_out() {
    check(&[
        ("$p = 'a'; if (Test-Path b) { $P = 'b' }; Set-Content $p x", ""),
        ("$p = 'a'; $p += '.bak'; Set-Content $p x; $f = 'a'; foreach ($f in $all) { }; gc $f", ""),
        ("$p = 'a'; $c = gc $p; $p = 'b'; $c[0..4]; $d = gc a; cd docs; $d[0..4]", ""),
        ("Set-Content a x -WhatIf; Write-Host a->b; return; Set-Content c x", ""),
        ("cat > a <<'EOF'", ""),
        ("Set-Content a x)", ""),
        ("@'\n\"@\nSet-Content b x\n'@ | Set-Content a", "edit a"),
    ]);
}

#[test]
fn the_folder_is_followed_while_it_is_known() {
    check(&[
        (r"Set-Location -Path src\deep && gc ..\a", "read src/a"),
        ("if (Test-Path src) { cd src }; gc a", ""),
        ("foreach ($f in $all) { gc $f }; gc $other; gc a", "read a"),
        ("Push-Location docs | Out-Null; gc a", ""),
        ("$null = Set-Location docs; gc a", ""),
        ("cd docs; cd..; gc a", ""),
        ("gc 'a", ""),
    ]);
}

#[test]
fn a_script_inside_a_command_is_read_in_its_own_dialect() {
    let command = r"'C:\bin\pwsh.exe' -NoProfile -Command 'Get-Content src\a | select -First 3'";
    check_in(Dialect::Posix, &[(command, "read src/a:1-3")]);
    check(&[(r#"bash -lc "sed -n '2,3p' a""#, "read a:2-3")]);
}
