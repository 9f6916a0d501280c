//! Clones that share a remote.

use std::os::unix::fs::PermissionsExt;

use super::Sandbox;

/// A bare repository with one commit.
pub struct Team {
    pub remote: Sandbox,
    founder: Sandbox,
}

impl Team {
    pub fn new(files: &str) -> Self {
        let founder = Sandbox::with_files(files);
        founder.commit("Start the shop");
        founder.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
        Self { remote: founder.beside("remote.git"), founder }
    }

    pub fn join(&self, name: &str) -> Sandbox {
        self.founder.git(&["clone", "-q", "../remote.git", &format!("../{name}")]);
        self.founder.beside(name)
    }

    pub fn shared(&self) -> String {
        self.remote
            .git(&["for-each-ref", "--format=%(refname)", "refs/brainbox"])
            .lines()
            .map(|name| self.held_in(name))
            .collect()
    }

    pub fn held_in(&self, name: &str) -> String {
        self.remote.git(&["grep", "-h", "", name])
    }

    /// Replaces a ref with one export, as another release would.
    pub fn put(&self, name: &str, export: &str) {
        self.founder.git(&["rm", "-rq", "--ignore-unmatch", "src"]);
        self.founder.write("2024-06.jsonl", export);
        self.founder.commit("Share");
        self.founder.git(&["push", "-q", "../remote.git", &format!("+HEAD:{name}")]);
    }

    pub fn install_hook(&self, name: &str, script: &str) {
        let hook = self.remote.path("hooks").join(name);
        self.remote.write(&hook, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
    }
}

#[track_caller]
pub fn sync(repo: &Sandbox) -> String {
    repo.run(&["sync", "--yes"]).exits(0).stdout
}
