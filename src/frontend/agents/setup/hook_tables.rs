//! The events on which each client is to run the hook, and how its settings list them.

/// The hooks that one client gets.
#[derive(Clone, Copy)]
pub struct HookTable {
    /// Each event, with a pattern for the tools that it is limited to.
    pub events: &'static [(&'static str, Option<&'static str>)],
    pub timeout: usize,
    pub layout: Layout,
}

/// How the hooks of one event are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In groups, each with a matcher.
    Grouped,
    /// In one list, in a file with a version.
    Cursor,
    /// The same, with other names for the fields.
    Copilot,
}

/// brainbox's tools as a server of the settings has them. The first release gave Claude Code this matcher too.
pub const SERVER_TOOLS: &str = "mcp__brainbox__.*";

pub const CLAUDE_CODE: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("mcp__brainbox__.*|mcp__plugin_brainbox_brainbox__.*")),
        ("PostToolUse", None),
        ("SubagentStart", None),
        ("SubagentStop", None),
        ("Stop", None),
        ("SessionEnd", None),
        ("PostToolUseFailure", None),
    ],
    timeout: 3,
    layout: Layout::Grouped,
};

/// Codex ties a user's approval to a hash of each hook, so any change here makes everybody approve again.
pub const CODEX: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some(SERVER_TOOLS)),
        ("PostToolUse", None),
        ("SubagentStart", None),
        ("SubagentStop", None),
        ("Stop", None),
        ("SessionEnd", None),
    ],
    timeout: 3,
    layout: Layout::Grouped,
};

pub const GEMINI_CLI: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("BeforeTool", Some("mcp_brainbox_.*")),
        ("AfterTool", None),
        ("AfterAgent", None),
        ("SessionEnd", None),
    ],
    // Gemini CLI counts in milliseconds.
    timeout: 3000,
    layout: Layout::Grouped,
};

/// Cursor's events before a tool decide whether it may run, so only those after it are used.
pub const CURSOR: HookTable = HookTable {
    events: &[
        ("sessionStart", None),
        ("beforeSubmitPrompt", None),
        ("postToolUse", Some("Shell|Read|Grep|MCP:.*")),
        ("postToolUseFailure", None),
        ("afterFileEdit", None),
        ("stop", None),
        ("sessionEnd", None),
    ],
    timeout: 3,
    layout: Layout::Cursor,
};

/// Names with a capital ask for payloads like Claude Code's. A subagent has a prompt and a `Stop` of its own.
pub const COPILOT_CLI: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("brainbox-.*")),
        ("PostToolUse", None),
        ("PostToolUseFailure", None),
        ("Stop", None),
        ("SessionEnd", None),
    ],
    timeout: 3,
    layout: Layout::Copilot,
};
