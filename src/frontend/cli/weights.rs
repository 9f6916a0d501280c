//! Weights from a folder, in place of those that are built in.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::base::text;
use crate::rank::model::{Model, Models, Target};

/// A model that has no file there keeps its own weights.
pub fn load(folder: Option<&Path>) -> Result<Models> {
    let mut models = Models::shipped().clone();
    let Some(folder) = folder else { return Ok(models) };
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    for &target in Target::value_variants() {
        let path = folder.join(target.file_name());
        if path.exists() {
            models.replace(target, read(&path, target).with_context(|| path.display().to_string())?);
        }
    }
    Ok(models)
}

fn read(path: &Path, target: Target) -> Result<Model> {
    Model::from_json(&text::decode(&std::fs::read(path)?).context("it is not text")?, target.features())
}
