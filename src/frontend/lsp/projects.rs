//! Maps the editor's folders to workspaces, and its URIs to their files.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use tower_lsp_server::ls_types::Uri;

use super::activity::EditorEvent;
use super::editor::{Editor, explain};
use super::learner::Learner;
use super::project::Project;
use super::{indexing, uri};
use crate::base::rel_path::RelPath;

/// The workspaces that the editor has open. Folders of one work tree share one.
#[derive(Default)]
pub struct Projects {
    pub folders: Vec<PathBuf>,
    open: Vec<(Project, Learner)>,
    /// Why one of the folders has no project.
    refusal: Option<String>,
}

impl Projects {
    /// Opens and closes projects to match `folders`.
    pub fn update(&mut self, editor: &Arc<Editor>) {
        let mut before = std::mem::take(&mut self.open);
        self.refusal = None;
        for folder in &self.folders {
            let opened = Project::around(folder).and_then(|project| {
                let is_same = |(other, _): &(Project, Learner)| other.location.root == project.location.root;
                if let Some(at) = before.iter().position(is_same) {
                    self.open.push(before.swap_remove(at));
                } else if !self.open.iter().any(is_same) {
                    self.open.push((project.clone(), Learner::start(project.clone(), editor.clone())?));
                    indexing::start(project.location, editor.clone());
                }
                Ok(())
            });
            if let Err(error) = opened {
                editor.log(&error);
                self.refusal = Some(explain(&error));
            }
        }
    }

    /// Every project, or else the reason why there is none.
    pub fn all(&mut self, editor: &Arc<Editor>) -> Result<Vec<Project>> {
        // The user may have followed the refusal's advice.
        if self.refusal.is_some() {
            self.update(editor);
        }
        if self.open.is_empty() {
            return Err(anyhow!(self.refusal.clone().unwrap_or_else(|| "no folder is open".into())));
        }
        Ok(self.open.iter().map(|(project, _)| project.clone()).collect())
    }

    /// The innermost project that holds the file, and the file's name there.
    pub fn locate(&self, uri: &Uri) -> Option<(&Project, RelPath)> {
        let file = uri::to_path(uri)?;
        let holders = self.open.iter().filter_map(|(project, _)| Some((project, project.location.relative(&file)?)));
        let (project, path) = holders.min_by_key(|(_, path)| path.as_str().len())?;
        // git has the editor open commit messages and rebase plans.
        path.as_str().split('/').all(|part| part != ".git").then_some((project, path))
    }

    pub fn notice(&self, project: &Project, event: EditorEvent) {
        if let Some((_, learner)) = self.open.iter().find(|(open, _)| open.location.root == project.location.root) {
            learner.notice(event);
        }
    }
}
