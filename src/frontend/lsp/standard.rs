//! brainbox in the protocol's own terms, for editors with no client code: symbols, code actions and lenses.

use tower_lsp_server::ls_types::{
    CodeActionOrCommand, CodeActionProviderCapability, CodeLens, CodeLensOptions, Command, ExecuteCommandOptions,
    FileOperationFilter, FileOperationPattern, FileOperationRegistrationOptions, Location, OneOf, Position, Range,
    ServerCapabilities, ShowDocumentParams, SymbolKind, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    WorkspaceFileOperationsServerCapabilities, WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
    WorkspaceSymbol,
};

use super::extension::{InitOptions, ResultItem};

/// Opens the file whose URI is its first argument, at the line that is its second, if there is one.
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

/// One for each span, or else one for the file.
pub fn symbols(found: ResultItem) -> Vec<WorkspaceSymbol> {
    if found.spans.is_empty() {
        return vec![symbol(&found, None, 1)];
    }
    found.spans.iter().map(|span| symbol(&found, span.symbol.clone(), span.line)).collect()
}

pub fn action(found: ResultItem) -> CodeActionOrCommand {
    open_command(format!("Open next file: {}", found.path), &found).into()
}

pub fn lens(found: ResultItem) -> CodeLens {
    let command = open_command(format!("Next: {}", found.path), &found);
    CodeLens { range: Range::default(), command: Some(command), data: None }
}

pub fn show(uri: Uri, line: Option<u32>) -> ShowDocumentParams {
    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: line.map(start_of) }
}

fn symbol(found: &ResultItem, name: Option<String>, line: u32) -> WorkspaceSymbol {
    let (name, kind, container_name) = match name {
        Some(name) => (name, SymbolKind::OBJECT, Some(found.path.clone())),
        None => (found.path.clone(), SymbolKind::FILE, None),
    };
    let location = OneOf::Left(Location::new(found.uri.clone(), start_of(line)));
    WorkspaceSymbol { name, kind, container_name, location, tags: None, data: None }
}

fn start_of(line: u32) -> Range {
    let start = Position::new(line.saturating_sub(1), 0);
    Range::new(start, start)
}

fn open_command(title: String, found: &ResultItem) -> Command {
    let mut arguments = vec![found.uri.as_str().into()];
    arguments.extend(found.line.map(Into::into));
    Command::new(title, OPEN_COMMAND.into(), Some(arguments))
}
