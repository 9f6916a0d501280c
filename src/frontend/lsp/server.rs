//! Handles each of the editor's messages: a notification becomes an event, and a request a question to the daemon.
//!
//! Handlers start in the order of their messages and interleave at each `await`. So no notification's handler awaits.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::task::JoinSet;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::{
    CodeActionParams, CodeActionResponse, CodeActionTriggerKind, CodeLens, CodeLensParams, DidChangeTextDocumentParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    ExecuteCommandParams, InitializeParams, InitializeResult, InitializedParams, LSPAny, RenameFilesParams, ServerInfo,
    Uri, WorkspaceFolder, WorkspaceSymbolParams, WorkspaceSymbolResponse,
};

use super::activity::EditorEvent;
use super::editor::{Editor, explain};
use super::extension::{
    ChoiceParams, FeedbackParams, FindParams, FocusParams, InitOptions, NextParams, ResultItem, Results,
};
use super::project::Project;
use super::projects::Projects;
use super::{standard, uri};
use crate::base::rel_path::RelPath;
use crate::frontend::errand;
use crate::frontend::folder::Folder;
use crate::frontend::json_rpc::Refusal;
use crate::protocol::{Answer, FindRequest, NextRequest, ReportKind};

const DEFAULT_LIMIT: usize = 10;
const SYMBOLS: usize = 20;
/// Few, because they share a menu with the language's own actions.
const SUGGESTIONS: usize = 3;
/// The protocol's code for a valid request that failed.
const REQUEST_FAILED: i64 = -32803;

pub struct LspServer {
    client: tower_lsp_server::Client,
    fixed_root: Option<PathBuf>,
    editor: OnceLock<Arc<Editor>>,
    projects: Mutex<Projects>,
    /// Counts the searches, since an earlier one may be answered later.
    searches: AtomicU64,
}

/// How it becomes known which result the user took.
#[derive(PartialEq)]
enum Choice {
    /// The client says so.
    Reported,
    /// From the file that is used next.
    Inferred,
}

impl LspServer {
    pub fn new(client: tower_lsp_server::Client, fixed_root: Option<PathBuf>) -> Self {
        Self { client, fixed_root, editor: OnceLock::new(), projects: Mutex::default(), searches: AtomicU64::new(0) }
    }

    pub async fn find(&self, params: FindParams) -> Result<Results> {
        // A client that searches as the user types has a picker, which reports the choice itself.
        let choice = if params.typing { Choice::Reported } else { Choice::Inferred };
        self.search(params, choice).await
    }

    pub async fn next(&self, params: NextParams) -> Result<Results> {
        let limit = params.limit.unwrap_or(DEFAULT_LIMIT);
        let (projects, paths) = match params.uri.and_then(|uri| self.locate(&uri)) {
            Some((project, path)) => (vec![project], vec![path]),
            None => (self.all_projects()?, Vec::new()),
        };
        let request = NextRequest { paths, limit, asker: self.editor()?.asker(), ..NextRequest::default() };
        Ok(merge(&ask(projects, move |daemon| daemon.next(request)).await?, limit))
    }

    pub async fn feedback(&self, FeedbackParams { uri, verdict, query }: FeedbackParams) -> Result<()> {
        let (project, path) = self.locate(&uri).ok_or_else(|| Error::invalid_params("the file is in no workspace"))?;
        let report = self.editor()?.report(ReportKind::Feedback { verdict, path, lines: None, query });
        errand::run(move || Folder::new(&project.location).feedback(report)).await.map(drop).map_err(failure)
    }

    pub async fn did_focus(&self, params: FocusParams) {
        self.notice(&params.uri, EditorEvent::Focused);
    }

    pub async fn did_choose(&self, params: ChoiceParams) {
        let lines = params.lines();
        self.notice(&params.uri, |path| EditorEvent::Did(ReportKind::Choice { query: params.query, path, lines }));
    }

    pub async fn refuse(&self, Refusal { code, reason, .. }: Refusal) -> Result<()> {
        Err(Error { code: i64::from(code).into(), message: reason.into(), data: None })
    }

    async fn search(&self, params: FindParams, choice: Choice) -> Result<Results> {
        let number = self.searches.fetch_add(1, Ordering::Relaxed) + 1;
        let (FindParams { query, typing, .. }, limit) = (&params, params.limit.unwrap_or(DEFAULT_LIMIT));
        if query.trim().is_empty() {
            return Ok(Results::default());
        }
        let asker = self.editor()?.asker();
        let request = FindRequest { query: query.clone(), limit, typing: *typing, asker, ..Default::default() };
        let answers = ask(self.all_projects()?, move |daemon| daemon.find(request)).await?;
        let results = merge(&answers, limit);
        if choice == Choice::Inferred && self.searches.load(Ordering::Relaxed) == number {
            for (project, answer) in answers {
                let places = answer.hits.iter().map(|hit| (hit.path.clone(), hit.lines())).collect();
                self.projects.lock().notice(&project, EditorEvent::Listed { query: query.clone(), places });
            }
        }
        Ok(results)
    }

    /// The files to offer beside this one. A failure is only logged: it would spoil the other servers' answers.
    async fn suggestions(&self, uri: Uri) -> Vec<ResultItem> {
        if self.locate(&uri).is_none() {
            return Vec::new();
        }
        self.quietly(self.next(NextParams { uri: Some(uri), limit: Some(SUGGESTIONS) }).await)
    }

    fn quietly(&self, results: Result<Results>) -> Vec<ResultItem> {
        if let (Err(error), Ok(editor)) = (&results, self.editor()) {
            editor.log(&anyhow::anyhow!(error.message.clone()));
        }
        results.unwrap_or_default().results
    }

    fn editor(&self) -> Result<&Arc<Editor>> {
        self.editor.get().ok_or_else(Error::invalid_request)
    }

    fn all_projects(&self) -> Result<Vec<Project>> {
        self.projects.lock().all(self.editor()?).map_err(failure)
    }

    fn change_folders(&self, change: impl FnOnce(&mut Vec<PathBuf>)) {
        let mut projects = self.projects.lock();
        change(&mut projects.folders);
        if let Ok(editor) = self.editor() {
            projects.update(editor);
        }
    }

    fn locate(&self, uri: &Uri) -> Option<(Project, RelPath)> {
        self.projects.lock().locate(uri).map(|(project, path)| (project.clone(), path))
    }

    /// Passes on an event about a file, if that is in a workspace.
    fn notice(&self, uri: &Uri, event: impl FnOnce(RelPath) -> EditorEvent) {
        let projects = self.projects.lock();
        if let Some((project, path)) = projects.locate(uri) {
            projects.notice(project, event(path));
        }
    }
}

impl LanguageServer for LspServer {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let options = params.initialization_options.as_ref().map(InitOptions::deserialize).transpose();
        let options = options.map_err(|error| Error::invalid_params(format!("initializationOptions: {error}")))?;
        let editor = Editor::new(self.client.clone(), &params, options.unwrap_or_default());
        let capabilities = standard::capabilities(&self.editor.get_or_init(|| Arc::new(editor)).options);
        self.projects.lock().folders = self.fixed_root.clone().map_or_else(|| folders(&params), |root| vec![root]);
        let info = ServerInfo { name: "brainbox".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(info), offset_encoding: None })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.change_folders(|_| {});
    }

    /// Editors may kill the server as soon as they have the reply, so all is recorded first.
    async fn shutdown(&self) -> Result<()> {
        self.change_folders(Vec::clear);
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        if self.fixed_root.is_none() {
            let removed = paths(&params.event.removed);
            self.change_folders(|folders| {
                folders.retain(|folder| !removed.contains(folder));
                folders.extend(paths(&params.event.added));
            });
        }
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.notice(&params.text_document.uri, |path| EditorEvent::Opened(path, params.text_document.text));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.notice(&params.text_document.uri, |path| EditorEvent::Changed(path, params.content_changes));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.notice(&params.text_document.uri, EditorEvent::Saved);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.notice(&params.text_document.uri, EditorEvent::Closed);
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        let locate = |uri: &str| self.locate(&uri.parse().ok()?);
        for rename in params.files {
            if let (Some((project, from)), Some((other, to))) = (locate(&rename.old_uri), locate(&rename.new_uri))
                && project.location.root == other.location.root
            {
                self.projects.lock().notice(&project, EditorEvent::Did(ReportKind::Rename { from, to }));
            }
        }
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let params = FindParams { query: params.query, limit: Some(SYMBOLS), typing: true };
        let results = self.search(params, Choice::Inferred).await;
        Ok(Some(self.quietly(results).into_iter().flat_map(standard::symbols).collect::<Vec<_>>().into()))
    }

    /// Editors also ask at every move of the cursor, to draw a light bulb, and for fixes to apply on save.
    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        if params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC) || params.context.only.is_some() {
            return Ok(None);
        }
        Ok(Some(self.suggestions(params.text_document.uri).await.into_iter().map(standard::action).collect()))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(Some(self.suggestions(params.text_document.uri).await.into_iter().map(standard::lens).collect()))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        let uri = params.arguments.first().and_then(|argument| Uri::deserialize(argument).ok());
        let Some(uri) = uri.filter(|uri| params.command == standard::OPEN_COMMAND && self.locate(uri).is_some()) else {
            return Err(Error::invalid_params("the command is brainbox.open, with the URI of a workspace's file"));
        };
        let line = params.arguments.get(1).and_then(|argument| u32::deserialize(argument).ok());
        // Not awaited: an editor that never replies would keep the server from ending.
        let client = self.client.clone();
        tokio::spawn(async move { client.show_document(standard::show(uri, line)).await });
        Ok(None)
    }
}

/// Asks each project's daemon, all at once. A question that is cancelled before its turn is never asked.
/// A failure counts only if all fail; otherwise it becomes an answer's note.
async fn ask(
    projects: Vec<Project>,
    question: impl FnOnce(Folder) -> anyhow::Result<Answer> + Clone + Send + 'static,
) -> Result<Vec<(Project, Answer)>> {
    let mut tasks = JoinSet::new();
    for (number, project) in projects.iter().enumerate() {
        let (daemon, question) = (Folder::new(&project.location), question.clone());
        tasks.spawn(async move { (number, errand::run(move || question(daemon)).await) });
    }
    let mut outcomes = tasks.join_all().await;
    outcomes.sort_by_key(|(number, _)| *number);
    let (mut answers, mut error) = (Vec::new(), None);
    for (project, (_, outcome)) in projects.into_iter().zip(outcomes) {
        match outcome {
            Ok(answer) => answers.push((project, answer)),
            Err(cause) => error = Some(cause),
        }
    }
    match (answers.first_mut(), error) {
        (None, Some(error)) => return Err(failure(error)),
        (Some((_, answer)), Some(error)) => answer.note = Some(format!("{error:#}")),
        (_, None) => {}
    }
    Ok(answers)
}

fn merge(answers: &[(Project, Answer)], limit: usize) -> Results {
    let presented = answers.iter().map(|(project, answer)| project.present(answer));
    presented.reduce(|merged, results| merged.merge(results, limit)).unwrap_or_default()
}

fn failure(error: anyhow::Error) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: explain(&error).into(), data: None }
}

#[expect(deprecated, reason = "clients that know no workspace folders send only rootUri")]
fn folders(params: &InitializeParams) -> Vec<PathBuf> {
    match params.workspace_folders.as_deref() {
        None | Some([]) => params.root_uri.iter().filter_map(uri::to_path).collect(),
        Some(folders) => paths(folders),
    }
}

fn paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect()
}
