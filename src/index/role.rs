//! What kind of file a path names, judged by conventions that hold across languages.

use serde::{Deserialize, Serialize};

use super::outline;
use crate::base::rel_path::RelPath;
use crate::base::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role(u8);

impl Role {
    pub const CODE: Self = Self(1);
    pub const TEST: Self = Self(2);
    pub const DOC: Self = Self(4);
    pub const EXAMPLE: Self = Self(8);
    /// Vendored, generated, translated or locked: rarely what a person means.
    pub const FOREIGN: Self = Self(16);
    /// A changelog or release note, which mentions everything.
    pub const LEDGER: Self = Self(32);
    /// A file that stands for its folder, such as `mod.rs` or `__init__.py`.
    pub const FOLDER_ENTRY: Self = Self(64);

    pub fn of(path: &RelPath) -> Self {
        let folder = path.folder().to_ascii_lowercase();
        let name = path.name().to_ascii_lowercase();
        let parts = text::parts(path.stem());
        let in_folder = |names: &str| folder.split('/').any(|part| listed(names, part.trim_matches(['_', '.'])));
        let ends = [parts.first(), parts.last()];
        let named = |names: &str| ends.into_iter().flatten().any(|part| listed(names, part));
        let extension = |names: &str| listed(names, name.rsplit('.').next().unwrap_or(""));
        let code = outline::is_code(path);
        let roles = [
            (Self::CODE, code),
            (Self::TEST, in_folder(TEST_FOLDERS) || (code && named("test tests spec specs conftest"))),
            (Self::DOC, in_folder("doc docs documentation man") || extension("md mdx rst txt adoc rdoc org")),
            (Self::EXAMPLE, in_folder("example examples sample samples demo demos bench benches benchmarks tutorials")),
            (Self::FOREIGN, in_folder(FOREIGN_FOLDERS) || extension(FOREIGN_EXTENSIONS) || is_generated(&name)),
            (Self::LEDGER, !code && (in_folder(LEDGERS) || named(LEDGERS))),
            (Self::FOLDER_ENTRY, listed("__init__ mod index init", path.stem())),
        ];
        Self(roles.iter().filter(|(_, holds)| *holds).map(|(role, _)| role.0).sum())
    }

    /// Code that is the product itself.
    pub fn is_source(self) -> bool {
        self.is(Self::CODE) && ![Self::TEST, Self::DOC, Self::EXAMPLE, Self::FOREIGN].iter().any(|&role| self.is(role))
    }

    pub fn is(self, role: Self) -> bool {
        self.0 & role.0 != 0
    }
}

const TEST_FOLDERS: &str = "test tests testing spec specs testdata fixtures e2e snapshots selftests";
const FOREIGN_FOLDERS: &str =
    "vendor vendored third_party thirdparty extern externals node_modules dist locale locales";
const FOREIGN_EXTENSIONS: &str = "lock sum map po pot mo svg snap";
const LEDGERS: &str = "changelog changes changeset news history releases whatsnew whats whats_new authors";

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn is_generated(name: &str) -> bool {
    [".min.", "-lock.", ".pb.", "_pb2.", ".generated."].iter().any(|mark| name.contains(mark))
}

/// The name by which code imports a file: its stem, or its folder's name if it stands for the folder.
pub fn module_name(path: &RelPath, role: Role) -> &str {
    match path.folder().rsplit('/').next() {
        Some(folder) if role.is(Role::FOLDER_ENTRY) && !folder.is_empty() => folder,
        _ => path.stem(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conventions_of_several_languages_are_known() {
        for (path, role, wanted) in [
            ("pkg/router_test.go", Role::TEST, true),
            ("src/__tests__/a.ts", Role::TEST, true),
            ("src/ParserTest.java", Role::TEST, true),
            ("src/contest.rs", Role::TEST, false),
            ("CHANGELOG.md", Role::LEDGER, true),
            ("src/history.rs", Role::LEDGER, false),
            ("web/app.min.js", Role::FOREIGN, true),
        ] {
            assert_eq!(Role::of(&RelPath::new(path).unwrap()).is(role), wanted, "{path}");
        }
    }
}
