//! The MCP tools. Their schemas are written out by hand, since every word of them is sent with each request to a model.

use anyhow::Result;
use rmcp::model::ToolAnnotations;
use serde_json::{Value, json};

use super::calls::{self, Call};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    properties: fn() -> Value,
    required: &'static [&'static str],
    is_read_only: bool,
    /// Whether the daemon records the call. Otherwise the hook after it does.
    pub is_recorded: bool,
    pub run: fn(&Call) -> Result<String>,
}

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "find",
        description: "Search and read in one call. For a question, task, symbol, \"quoted text\" or stack trace, gives \
                      the source of the likeliest places: current, exact, each line after its number and a tab. Do not \
                      read those lines again. Other places follow as path:lines. A % is the chance that it is needed.",
        properties: || {
            json!({
                "query": {"type": "string"},
                "limit": {"type": "integer", "description": "Most files (10)"},
                "path": {"type": "string", "description": "Only this file or folder"},
                "glob": {"type": "string", "description": "Only these paths, e.g. src/**/*.ts"},
                "budget": {"type": "integer", "description": "Most tokens (2000)"},
            })
        },
        required: &["query"],
        is_read_only: true,
        is_recorded: true,
        run: calls::find,
    },
    Tool {
        name: "uses",
        description: "A symbol's definitions, then every line that uses it, under the function around it. By name.",
        properties: || {
            json!({
                "symbol": {"type": "string", "description": "e.g. add_item or Cart.add_item"},
                "glob": {"type": "string"},
                "budget": {"type": "integer", "description": "Most tokens (2000)"},
            })
        },
        required: &["symbol"],
        is_read_only: true,
        is_recorded: false,
        run: calls::uses,
    },
    Tool {
        name: "grep",
        description: "Lines that match a ripgrep regex, as path:line:text, the most used files first. Generated files, translations and data are folded.",
        properties: || {
            json!({
                "pattern": {"type": "string"},
                "path": {"type": "string", "description": "Only this file or folder"},
                "glob": {"type": "string"},
                "literal": {"type": "boolean"},
                "ignore_case": {"type": "boolean"},
                "context": {"type": "integer", "description": "Lines around each match"},
                "files_only": {"type": "boolean"},
                "budget": {"type": "integer", "description": "Most tokens (1500)"},
            })
        },
        required: &["pattern"],
        is_read_only: true,
        is_recorded: true,
        run: calls::grep,
    },
    Tool {
        name: "next",
        description: "Places likely to be needed next, given the files used so far: tests, callers, files changed \
                      together.",
        properties: || {
            json!({
                "paths": {"type": "array", "items": {"type": "string"}, "description": "Default: the uncommitted diff"},
                "limit": {"type": "integer", "description": "Most files (5)"},
            })
        },
        required: &[],
        is_read_only: true,
        is_recorded: true,
        run: calls::next,
    },
    Tool {
        name: "feedback",
        description: "Say that a file was (good) or was not (bad) the answer to a query, so that `find` learns.",
        properties: || {
            json!({
                "verdict": {"type": "string", "enum": ["good", "bad"]},
                "path": {"type": "string", "description": "May end in :line or :first-last"},
                "query": {"type": "string", "description": "Default: the last that led to it"},
            })
        },
        required: &["verdict", "path"],
        is_read_only: false,
        is_recorded: true,
        run: calls::feedback,
    },
];

impl Tool {
    pub fn definition(&self) -> rmcp::model::Tool {
        let schema = json!({"type": "object", "properties": (self.properties)(), "required": self.required});
        let annotations = ToolAnnotations::new().read_only(self.is_read_only).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(schema)).with_annotations(annotations)
    }
}
