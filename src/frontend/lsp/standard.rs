//! brainbox in the protocol's own terms, for editors with no client code: symbols, code actions and lenses.

use tower_lsp_server::ls_types::{
    CodeActionOrCommand, CodeActionProviderCapability, CodeLens, CodeLensOptions, Command, ExecuteCommandOptions,
    FileOperationFilter, FileOperationPattern, FileOperationRegistrationOptions, Location, OneOf, Position, Range,
    ServerCapabilities, ShowDocumentParams, SymbolKind, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    WorkspaceFileOperationsServerCapabilities, WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
    WorkspaceSymbol,
};

use super::extension::{InitOptions, ResultItem};

/// Opens the file whose URI is its argument.
pub const OPEN_COMMAND: &str = "brainbox.open";

/// Nothing that the language's own server does is offered. Positions are in UTF-16, the protocol's default.
pub fn capabilities(options: &InitOptions) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let pattern = FileOperationPattern { glob: "**".into(), matches: None, options: None };
    let every_file = FileOperationFilter { scheme: Some("file".into()), pattern };
    let workspace = WorkspaceServerCapabilities {
        workspace_folders: Some(WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        }),
        file_operations: Some(WorkspaceFileOperationsServerCapabilities {
            did_rename: Some(FileOperationRegistrationOptions { filters: vec![every_file] }),
            ..Default::default()
        }),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        workspace: Some(workspace),
        workspace_symbol_provider: options.workspace_symbols.then_some(OneOf::Left(true)),
        code_lens_provider: options.code_lens.then_some(CodeLensOptions { resolve_provider: None }),
        code_action_provider: Some(CodeActionProviderCapability::Simple(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![OPEN_COMMAND.into()],
            ..Default::default()
        }),
        ..Default::default()
    }
}

pub fn symbol(found: ResultItem) -> WorkspaceSymbol {
    let start = Position::new(found.line.map_or(0, |line| line.saturating_sub(1)), 0);
    let (name, kind, container_name) = match found.symbol {
        Some(symbol) => (symbol, SymbolKind::OBJECT, Some(found.path)),
        None => (found.path, SymbolKind::FILE, None),
    };
    let location = OneOf::Left(Location::new(found.uri, Range::new(start, start)));
    WorkspaceSymbol { name, kind, container_name, location, tags: None, data: None }
}

pub fn action(found: ResultItem) -> CodeActionOrCommand {
    open_command(format!("Open next file: {}", found.path), &found.uri).into()
}

pub fn lens(found: ResultItem) -> CodeLens {
    let command = open_command(format!("Next: {}", found.path), &found.uri);
    CodeLens { range: Range::default(), command: Some(command), data: None }
}

pub fn show(uri: Uri) -> ShowDocumentParams {
    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None }
}

fn open_command(title: String, uri: &Uri) -> Command {
    Command::new(title, OPEN_COMMAND.into(), Some(vec![uri.as_str().into()]))
}
