//! Each client's hook events, with fields missing, swapped and damaged.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::frontend::agents::Agent;
use crate::frontend::agents::fuzz::{check, location};
use crate::fuzz::{self, Reach};

fn payloads() -> Vec<(Agent, Value)> {
    let input =
        json!({"file_path": "pool.rs", "offset": 3, "limit": 9, "new_string": "struct", "command": "tail -3 ring.c"});
    let (hunks, diff) = (json!([{"newStart": 4, "lines": [" a", "+b"]}]), "@@ -1 +7,2 @@\n+a\n");
    let common = |event: &str, tool: &str, response: Value| json!({"session_id": "s", "hook_event_name": event, "tool_name": tool, "tool_input": input, "tool_response": response});
    let opencode = |tool: &str| {
        json!({"hook": "tool.execute.after", "input": {"sessionID": "s", "tool": tool, "args": input},
            "output": {"output": "error: no", "metadata": {"exit": 1, "diff": diff}}})
    };
    vec![
        (Agent::ClaudeCode, common("PostToolUse", "Edit", json!({"structuredPatch": hunks}))),
        (Agent::ClaudeCode, common("PostToolUse", "Read", Value::Null)),
        (Agent::Codex, common("PostToolUse", "Bash", json!("KeyError: 'a'"))),
        (Agent::Codex, json!({"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "mend @pool.rs"})),
        (
            Agent::GeminiCli,
            common("AfterTool", "replace", json!({"llmContent": "ok", "returnDisplay": {"fileDiff": diff}})),
        ),
        (
            Agent::CopilotCli,
            json!({"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Read",
                "tool_input": {"path": "pool.rs", "view_range": [2, 5]}, "tool_result": {"text_result_for_llm": "a"}}),
        ),
        (Agent::Opencode, opencode("bash")),
        (Agent::Opencode, opencode("edit")),
        (Agent::Cursor, json!({"hook_event_name": "afterFileEdit", "file_path": "pool.rs", "edits": [input]})),
        (Agent::Cursor, json!({"hook_event_name": "beforeSubmitPrompt", "prompt": "a", "attachments": [input]})),
    ]
}

#[test]
fn damaged_payloads() {
    let (payloads, root, mut reach) = (payloads(), location().root, Reach::default());
    fuzz::run(20, |mutator| {
        let (agent, payload) = mutator.pick(&payloads);
        let bytes = match mutator.random.u8(..5) {
            0 => mutator.bytes(payload.to_string().as_bytes()),
            _ => mutator.json(payload).to_string().into(),
        };
        let Ok(payload) = Payload::parse(*agent, &bytes) else { return };
        let _ = (payload.session(), payload.dir(), payload.reply("hint"));
        check(
            reach
                .note(payload.news(&root).map(|news| news.events).filter(|events| !events.is_empty()))
                .unwrap_or_default(),
        );
    });
    reach.check();
}
