//! Files as people name them: by a folder, by a number, or as the latest.

use crate::support::Sandbox;

fn with_paths(paths: &[&str]) -> Sandbox {
    let repo = Sandbox::new();
    paths.iter().for_each(|path| repo.write(path, "export {}\n"));
    repo
}

#[test]
fn a_folder_chooses_among_files_of_one_name() {
    let repo =
        with_paths(&["libs/ledger/src/types.ts", "libs/ledger-ui/types.ts", "index.ts", "apps/billing/index.ts"]);
    repo.write("types.ts", "export type Ledger = { ledger: string; types: string[] }\n");
    repo.write("apps/billing/tax/index.ts", "export const billing = 'billing index'\n");
    for (query, path) in [
        ("ledger types.ts", "libs/ledger/src/types.ts"),
        ("types.ts in libs/ledger", "libs/ledger/src/types.ts"),
        ("the index.ts in billing", "apps/billing/index.ts"),
        ("billing tax index.ts", "apps/billing/tax/index.ts"),
        ("export the totals from billing's index.ts", "apps/billing/index.ts"),
        ("types.ts", "types.ts"),
    ] {
        assert_eq!(repo.find(query).first(), path, "{query}");
    }
}

#[test]
fn a_number_in_a_name_beats_one_in_a_text() {
    let repo = with_paths(&["db/migrate/20240412101500_add_tax.rb", "shop/migrations/0012_notes.py"]);
    repo.write("db/schema.rb", "define(version: 20240412101500)\n");
    repo.write("shop/migrations/0013_tags.py", "class Migration:\n    after = ['0012_notes']  # migration 0012\n");
    assert_eq!(repo.find("20240412101500").first(), "db/migrate/20240412101500_add_tax.rb");
    repo.write("db/migrations/2024_05_04_154409_rename.php", "up\n");
    repo.write("NOTES.md", "2024_05_04_154409 is slow. Skip 2024_05_04_154409.\n");
    assert_eq!(repo.find("2024_05_04_154409").first(), "db/migrations/2024_05_04_154409_rename.php");
    for query in ["migration 0012", "migration 12", "0012"] {
        assert_eq!(repo.find(query).first(), "shop/migrations/0012_notes.py", "{query}");
    }
}

#[test]
fn the_latest_migration_goes_by_its_number() {
    for steps in [
        ["migrations/V9__a.sql", "migrations/V10__b.sql"],
        ["migrations/2023_12_30_090000_a.php", "migrations/2024_01_02_080000_b.php"],
        ["migration/0.9/01__a.sql", "migration/0.10/00__b.sql"],
        ["migrations/002_b.down.sql", "migrations/002_b.up.sql"],
    ] {
        let repo = with_paths(&steps);
        repo.write("migrate.py", "def latest_migration():\n    'The newest migration, or the latest.'\n");
        for query in ["latest migration", "whats the newest migration", "what is the most recent db migration?"] {
            assert_eq!(repo.find(query).first(), steps[1], "{query}");
        }
    }
}

#[test]
fn a_migration_with_no_number_goes_by_git() {
    let repo = Sandbox::new();
    for hash in ["9f2a", "c07b", "1d4e"] {
        repo.write(format!("alembic/versions/{hash}_step.py"), hash);
        repo.commit("Step");
    }
    assert_eq!(repo.find("latest migration").first(), "alembic/versions/1d4e_step.py");
    repo.write("alembic/versions/5b5b_step.py", "new");
    assert_eq!(repo.find("newest migration").first(), "alembic/versions/5b5b_step.py");
}
