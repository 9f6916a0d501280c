//! Rows on trees that are made for the purpose: very many ignore files or rules, and very deep folders.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::checkout::{Checkout, median, run};
use crate::rows::heap_of;
use crate::table::{Table, spelled};

const PACKAGES: usize = 2000;
const RULES: usize = 20_000;
const DEPTH: usize = 800;
const RUNS: usize = 5;

/// The kinds of rule that a Node project's `.gitignore` has. Each is given for several tools, to reach its usual size.
const NODE_RULES: [&str; 10] = [
    "TOOL-debug.log*",
    "*.TOOL",
    ".TOOL/",
    ".TOOL_cache",
    ".TOOL/install-state.gz",
    "report.[0-9]*.[0-9]*.TOOL.json",
    ".env.TOOL.local",
    "**/.TOOL/dist",
    ".TOOL.*",
    "TOOL_modules/",
];
const TOOLS: [&str; 8] = ["npm", "yarn", "lerna", "node", "next", "nuxt", "parcel", "vite"];

pub fn measure(table: &mut Table, binary: &Path) -> Result<()> {
    let usual: String =
        TOOLS.iter().flat_map(|tool| NODE_RULES.map(|rule| rule.replace("TOOL", tool) + "\n")).collect();
    let packages = |rules_of: &dyn Fn(usize) -> String| {
        let files = |n| [(format!("p{n}/.gitignore"), rules_of(n)), (format!("p{n}/index.js"), "quokka\n".into())];
        (0..PACKAGES).flat_map(files).collect::<Vec<_>>()
    };
    let row = "2,000 packages with one `.gitignore`: heap, then with a second work tree";
    with_tree(packages(&|_| usual.clone()), binary, |tree| heaps(table, row, tree))?;
    let row = "The same, where each `.gitignore` has a line of its own";
    with_tree(packages(&|n| format!("{usual}/out{n}\n")), binary, |tree| heaps(table, row, tree))?;

    let mut files = packages(&|_| String::new());
    files.push((".gitignore".into(), (0..RULES).map(|n| format!("**/made{n}/*_{n}.tmp\n")).collect()));
    with_tree(files, binary, |tree| heaps(table, "The same, with one file of 20,000 rules", tree))?;

    let files = (1..=DEPTH).map(|depth| ("d/".repeat(depth) + "a.txt", "quokka\n".into())).collect();
    with_tree(files, binary, |tree| deep_greps(table, tree))
}

fn with_tree(files: Vec<(String, String)>, binary: &Path, rows: impl FnOnce(&Checkout) -> Result<()>) -> Result<()> {
    let (source, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for (path, text) in files {
        let path = source.path().join(path);
        fs::create_dir_all(path.parent().context("a file has no folder")?)?;
        fs::write(path, text)?;
    }
    rows(&Checkout::copy_of(source.path(), 1, scratch.path(), binary)?)
}

fn heaps(table: &mut Table, row: &'static str, first: &Checkout) -> Result<()> {
    let index = |tree: &Checkout| -> Result<_> {
        let time = tree.brainbox(&["index"], "")?.time;
        let found = tree.brainbox(&["grep", "-l", "quokka"], "")?.output;
        ensure!(found.split_inclusive(|&byte| byte == b'\n').count() == PACKAGES, "grep missed a package");
        Ok((time, heap_of(tree.status()?["pid"].as_u64().context("there is no daemon")?)))
    };
    let (time, alone) = index(first)?;
    if let (Some(alone), (_, Some(both))) = (alone, index(&first.second_work_tree()?)?) {
        table.text(row, format!("{alone:.0} MB, {both:.0} MB (indexed in {})", spelled(time)));
    }
    Ok(())
}

fn deep_greps(table: &mut Table, tree: &Checkout) -> Result<()> {
    tree.brainbox(&["index"], "")?;
    let bottom = "d/".repeat(DEPTH);
    for (row, folder) in [("`grep` in a tree 800 folders deep", "."), ("The same, naming the deepest", &bottom)] {
        let ours = || run(&mut tree.command(&tree.binary, &["grep", "quokka", folder]), b"");
        let theirs = || run(&mut tree.command("rg", &["-n", "quokka", folder]), b"");
        ensure!(ours()?.output.len() == theirs()?.output.len(), "grep and rg differ");
        table.time_beside(
            row,
            median((0..RUNS).map(|_| Ok(ours()?.time)))?,
            median((0..RUNS).map(|_| Ok(theirs()?.time)))?,
        );
    }
    Ok(())
}
