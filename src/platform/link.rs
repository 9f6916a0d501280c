//! The build script: on Linux with glibc, it links the release binary so that it starts sooner.
//!
//! A hook is little else than the start of a process. `docs/speed.md` has what this gains and what it gives up.

use std::env;
use std::path::Path;
use std::process::Command;

/// Set this to anything for the linker's defaults, as a distribution's policy may ask.
const OPT_OUT: &str = "BRAINBOX_DEFAULT_LINKING";

fn main() {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_wanted = setting("PROFILE") == "release" && env::var_os(OPT_OUT).is_none();
    let is_possible = setting("TARGET") == setting("HOST")
        && setting("TARGET").ends_with("-linux-gnu")
        && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_wanted || !is_possible {
        return;
    }
    // At a fixed address, the loader has no pointers to patch.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With an unwinder of its own, it has one library less to load.
    if let Some(unwinder) = static_unwinder() {
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,{unwinder},--pop-state");
    }
}

fn static_unwinder() -> Option<String> {
    let output = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim_end().to_owned();
    (Path::new(&path).is_absolute() && !path.contains(',')).then_some(path)
}
