//! What is found in the files of an application: fields, settings, notebooks, other scripts and numbered names.

use serde_json::{Value, json};

use crate::support::Sandbox;

#[track_caller]
fn assert_leads_to(sandbox: &Sandbox, query: &str, path: &str, line: usize) {
    let answer = sandbox.find(query);
    assert_eq!((answer.first(), &answer["results"][0]["line"]), (path, &line.into()), "{query}: {}", answer.0);
}

fn code_cell(source: &[&str], output: &str) -> Value {
    let outputs = json!([{ "output_type": "display_data", "data": { "text/plain": output } }]);
    json!({ "cell_type": "code", "metadata": {}, "outputs": outputs, "source": source })
}

fn notebook(cells: &[Value]) -> Value {
    json!({ "cells": cells, "metadata": {}, "nbformat": 4 })
}

fn line_of(text: &str, wanted: &str) -> usize {
    text.lines().position(|line| line.contains(wanted)).unwrap() + 1
}

#[test]
fn a_field_is_defined_as_much_as_a_constant_is() {
    let sandbox = Sandbox::with_files(
        "--- limits.py
        prep_time = 5
        --- models.py
        class Recipe(Model):
            prep_time = Column(Integer)
        --- schemas.py
        class RecipeOut(BaseModel):
            prep_time: int
        --- views.py
        def show(recipe):
            return recipe.prep_time + recipe.prep_time",
    );
    let answer = sandbox.find("prep_time");
    let mut definers = answer.paths()[..3].to_vec();
    definers.sort_unstable();
    assert_eq!(definers, ["limits.py", "models.py", "schemas.py"]);
    assert!(answer["results"][0]["confidence"].as_f64().unwrap() < 0.9, "{}", answer.0);
}

#[test]
fn a_declaration_comes_before_its_uses() {
    let sandbox = Sandbox::with_files(
        r#"--- main.tf
        resource "bucket" "logs" {
          days = var.retention_window
          keep = var.retention_window * 2
        }
        --- variables.tf
        # Days.
        variable "retention_window" {
          default = 30
        }
        --- schema.prisma
        // Plans.
        model MealPlan {
          id Int @id
        }
        --- plans.ts
        export const load = (plan: MealPlan): MealPlan => plan
        --- lease.erl
        -module(lease).
        renew_lease(Lease) ->
            Lease.
        --- client.erl
        run(A) -> lease:renew_lease(lease:renew_lease(A)).
        --- config/app.yml
        mail:
          bounce_limit: 3
        --- mail.py
        def send(mail):
            return mail["bounce_limit"] > mail["bounce_limit"] / 2"#,
    );
    // A place begins with the comment above it.
    assert_leads_to(&sandbox, "var.retention_window", "variables.tf", 1);
    assert_leads_to(&sandbox, "MealPlan", "schema.prisma", 1);
    assert_leads_to(&sandbox, "renew_lease", "lease.erl", 2);
    assert_leads_to(&sandbox, "bounce_limit", "config/app.yml", 2);
}

#[test]
fn the_keys_of_translations_locks_and_data_are_no_definitions() {
    let sandbox = Sandbox::new();
    for path in ["settings.json", "locales/de.json", "package-lock.json", "data/rows.json"] {
        sandbox.write(path, "{\n  \"bin_empty\": 1\n}\n");
    }
    let uses = sandbox.run(&["uses", "--json", "bin_empty"]).json();
    let definers: Vec<_> = uses["definitions"].as_array().unwrap().iter().map(|found| &found["path"]).collect();
    assert_eq!(definers, ["settings.json"]);
}

#[test]
fn a_notebook_is_read_by_cell_and_without_its_outputs() {
    let sandbox = Sandbox::new();
    let model = notebook(&[
        code_cell(&["plot()"], &format!("zeppelin {}", "iVBORw0K".repeat(80_000))),
        code_cell(&["def fit_churn_model(rows):\n", "    return rows"], ""),
        code_cell(&["# Winsorise the outliers.\n", "rows.clip()"], ""),
    ]);
    let model = format!("{model:#}");
    sandbox.write("model.ipynb", &model);
    let report = notebook(&[code_cell(&["fit_churn_model(a)\n", "fit_churn_model(b)"], "")]);
    sandbox.write("report.ipynb", format!("{report:#}"));

    let line = line_of(&model, "def fit_churn_model");
    assert_leads_to(&sandbox, "fit_churn_model", "model.ipynb", line - 1);
    assert_leads_to(&sandbox, "winsorise outliers", "model.ipynb", line_of(&model, "Winsorise") - 1);
    assert_eq!(sandbox.find("winsorise outliers")["results"][0]["symbol"], "cell 3");
    let code = sandbox.run(&["find", "--code", "fit_churn_model"]).stdout;
    assert!(code.contains(&format!("{line}\tdef fit_churn_model(rows):\n")), "{code}");
    let uses = sandbox.run(&["uses", "fit_churn_model"]).stdout;
    assert!(uses.contains(&format!("model.ipynb:{line}")), "{uses}");

    assert!(sandbox.find("zeppelin").paths().is_empty());
    assert_eq!(sandbox.run(&["grep", "-l", "zeppelin"]).lines(), ["model.ipynb"]);
}

#[test]
fn a_notebook_of_one_line_has_definitions_and_a_broken_one_is_text() {
    let sandbox = Sandbox::new();
    let cells = [code_cell(&[&"pad = 1\n".repeat(400)], ""), code_cell(&["def score_cohort():\n", "    pass"], "")];
    sandbox.write("packed.ipynb", notebook(&cells).to_string());
    sandbox.write("broken.ipynb", "{\"cells\": [\n<<<<<<< ours\n\"seasonal forecast\"\n");
    assert_eq!(sandbox.find("score_cohort")["results"][0]["symbol"], "score_cohort");
    assert_eq!(sandbox.find("seasonal forecast").first(), "broken.ipynb");
}

#[test]
fn a_name_is_found_composed_or_decomposed() {
    let (composed, decomposed) = ("회의록", "\u{1112}\u{116c}\u{110b}\u{1174}\u{1105}\u{1169}\u{11a8}");
    for (stored, typed) in [(composed, decomposed), (decomposed, composed)] {
        let (sandbox, path) = (Sandbox::new(), format!("docs/{stored}.md"));
        sandbox.write(&path, "Minutes.\n");
        sandbox.write("docs/docs.md", "docs\n");
        let path = if cfg!(target_os = "macos") { format!("docs/{composed}.md") } else { path };
        assert_eq!(sandbox.find(&format!("docs/{typed}.md")).first(), path);
        assert_eq!(sandbox.find(typed).first(), path);
    }
}

#[test]
fn accents_may_be_left_off_and_one_han_character_is_a_word() {
    let sandbox = Sandbox::with_files(
        "--- a.py
        def before():
            return 'ação, ação, ação, ação, ação, ação, ação, ação, ação'
        def build():
            return 'Geração de relatório'
        --- b.py
        def before():
            pass
        def acquire():
            return '获取分布式锁'",
    );
    for query in ["geracao relatorio", "GERAÇÃO relato\u{301}rio"] {
        assert_leads_to(&sandbox, query, "a.py", 3);
    }
    assert_leads_to(&sandbox, "锁", "b.py", 3);
}

#[test]
fn lines_may_end_in_a_bare_carriage_return() {
    let sandbox = Sandbox::new();
    sandbox.write("old.py", "# Old.\rdef first():\r    pass\rdef tally_votes():\r    pass\r");
    assert_leads_to(&sandbox, "tally_votes", "old.py", 4);
    assert!(sandbox.run(&["grep", "-n", "tally_votes"]).stdout.starts_with("old.py:1:"));
}

#[test]
fn a_number_finds_the_file_that_has_it_in_its_path() {
    let sandbox = Sandbox::new();
    let numbered = [
        ("20240412101500", "db/20240412101500_create_orders.rb"),
        ("20240501090000", "prisma/20240501090000/migration.sql"),
        ("migration 0012", "migrations/0012_add_notes.py"),
        ("migration 0013", "migrations/0013_add_tags.py"),
        ("3f2a1b9c", "versions/3f2a1b9c_drop_carts.py"),
    ];
    for (_, path) in numbered {
        sandbox.write(path, "up\n");
    }
    for (query, path) in numbered {
        assert_eq!(sandbox.find(query).first(), path);
    }
    assert_eq!(sandbox.find("create orders").first(), numbered[0].1);
}
