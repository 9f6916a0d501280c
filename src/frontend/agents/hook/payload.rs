//! Reads each client's hook events, and words the reply that it expects.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::base::platform::paths::from_posix;
use crate::frontend::agents::fields::{items, message_text, text};
use crate::frontend::agents::shell::WorkingDir;
use crate::frontend::agents::tool_event::ToolEvent;
use crate::frontend::agents::tools::{self, Ending, ToolCall};
use crate::frontend::agents::{Agent, prompt, session_name};
use crate::protocol::message::{self, Encoding};
use crate::protocol::{CallId, Occasion, Stage};

/// One event as a client sent it.
pub struct Payload {
    pub agent: Agent,
    json: Value,
}

/// What an event means to brainbox.
#[derive(Debug, Default)]
pub struct News {
    pub events: Vec<ToolEvent>,
    pub occasion: Option<Occasion>,
    pub call: Option<(Stage, CallId)>,
}

impl Payload {
    pub fn parse(agent: Agent, bytes: &[u8]) -> Result<Self> {
        let json = message::parse(bytes, Encoding::Detected, "the event")?;
        let payload = Self { agent: sender(agent, &json), json };
        ensure!(!payload.event().is_empty(), "the event has no name");
        Ok(payload)
    }

    /// The folder in which the agent works.
    pub fn dir(&self) -> Option<PathBuf> {
        let given = text(&self.json, &["cwd", "directory"]);
        // On Windows, Cursor writes `/c:/...`.
        given.or_else(|| self.json["workspace_roots"][0].as_str()).map(from_posix)
    }

    pub fn session(&self) -> Result<String> {
        if let (Agent::CopilotCli, Some(parent)) = (self.agent, text(&self.json, &["parent_agent_id"])) {
            return Ok(session_name(parent, text(&self.json, &["agent_id"])));
        }
        let holders = [&self.json, &self.json["input"], &self.json["event"]["properties"]];
        let id = holders
            .iter()
            .find_map(|holder| text(holder, &["conversation_id", "session_id", "sessionId", "sessionID"]));
        Ok(session_name(id.context("the event names no session")?, text(&self.json, &["agent_id"])))
    }

    /// Whether it has a mark that sets it apart from the same thing done again.
    pub fn is_unique(&self) -> bool {
        ["tool_use_id", "timestamp"].iter().any(|field| self.json.get(field).is_some())
    }

    /// The client's own id for the tool call.
    pub fn call_id(&self) -> Option<&str> {
        text(&self.json, &["tool_use_id"])
    }

    /// None for an event that is of no interest. Relative paths start at `dir`.
    pub fn news(&self, dir: &Path) -> Option<News> {
        match self.agent {
            Agent::ClaudeCode | Agent::Codex | Agent::GeminiCli | Agent::CopilotCli => self.common_news(dir),
            Agent::Opencode => self.opencode_news(dir),
            Agent::Cursor => self.cursor_news(dir),
        }
    }

    /// The reply that gives `hint` to the model. Codex drops a reply that has any field more.
    pub fn reply(&self, hint: &str) -> Value {
        let specific = json!({"hookEventName": self.event(), "additionalContext": hint});
        match self.agent {
            Agent::ClaudeCode | Agent::Codex | Agent::GeminiCli => json!({"hookSpecificOutput": specific}),
            // VS Code's agent reads Copilot CLI's settings too, and takes Claude Code's form.
            Agent::CopilotCli => json!({"additionalContext": hint, "hookSpecificOutput": specific}),
            Agent::Cursor if self.event() == "beforeSubmitPrompt" => {
                json!({"continue": true, "additional_context": hint})
            }
            Agent::Cursor | Agent::Opencode => json!({"additional_context": hint}),
        }
    }

    fn event(&self) -> &str {
        // Copilot CLI leaves this one unnamed. It gets no map, which would come back as part of the subagent's prompt.
        let unnamed = if self.json.get("agentName").is_some() { "subagentStart" } else { "" };
        let name = text(&self.json, &["hook_event_name", "hookEventName", "hook"]);
        text(&self.json["event"], &["type"]).or(name).unwrap_or(unnamed)
    }

    /// Claude Code, Codex, Gemini CLI and Copilot CLI share one shape, and differ in the names of events.
    fn common_news(&self, dir: &Path) -> Option<News> {
        let json = &self.json;
        let (name, input) = (json["tool_name"].as_str().unwrap_or_default(), &json["tool_input"]);
        let response = &json["tool_response"];
        let folder = if self.agent == Agent::ClaudeCode { WorkingDir::After(dir) } else { WorkingDir::Before(dir) };
        let dialect = self.agent.dialect();
        let used = |result, ending| News::of_call(&ToolCall { name, input, result, ending, folder, dialect });
        Some(match self.event() {
            // A resumed conversation still holds its map.
            "SessionStart" if json["source"] == "resume" => News::default(),
            "SessionStart" | "SubagentStart" => News::of_start(),
            "UserPromptSubmit" | "BeforeAgent" => News::of_prompt(json["prompt"].as_str()?, dir),
            "PreToolUse" | "BeforeTool" => News::of_coming_call(name, input)?,
            "PostToolUse" if let Some(output) = json["tool_result"]["text_result_for_llm"].as_str() => used(
                response,
                if matches!(name, "Bash" | "powershell") {
                    Ending::of_copilot(output)
                } else {
                    Ending::Finished(output)
                },
            ),
            "PostToolUse" => {
                let output = response.as_str().or(text(response, &["stderr", "stdout"]));
                used(response, Ending::Finished(output.unwrap_or_default()))
            }
            "PostToolUseFailure" if json["is_interrupt"] != true => {
                used(response, Ending::Failed(json["error"].as_str()?))
            }
            "AfterTool" => {
                let (report, display) = (response["llmContent"].as_str(), &response["returnDisplay"]);
                let (error, output) = (response["error"]["message"].as_str(), display.as_str());
                used(display, Ending::of_gemini(error, report.unwrap_or_default(), output.unwrap_or_default()))
            }
            // Claude Code's compaction ends a subagent that has no type and never began.
            "SubagentStop" if text(json, &["agent_type"]).is_none() => return None,
            "Stop" | "SubagentStop" | "AfterAgent" | "SessionEnd" => News::of_end(),
            _ => return None,
        })
    }

    /// The plugin passes on the arguments of each of its hooks as `input` and `output`, or as `event`.
    fn opencode_news(&self, dir: &Path) -> Option<News> {
        let (input, output) = (&self.json["input"], &self.json["output"]);
        let (folder, dialect) = (WorkingDir::Before(dir), self.agent.dialect());
        Some(match self.event() {
            "session.created" | "session.compacted" => News::of_start(),
            "chat.message" => News::of_prompt(&message_text(&output["parts"]), dir),
            "tool.execute.before" => News::of_coming_call(input["tool"].as_str()?, &output["args"])?,
            "tool.execute.after" => {
                let (name, result) = (input["tool"].as_str()?, &output["metadata"]);
                let ending = Ending::of_status(&result["exit"], output["output"].as_str().unwrap_or_default());
                News::of_call(&ToolCall { name, input: &input["args"], result, ending, folder, dialect })
            }
            "message.part.updated" => {
                let part = &self.json["event"]["properties"]["part"];
                let (name, state) = (part["tool"].as_str()?, &part["state"]);
                let ending = Ending::Failed(state["error"].as_str()?);
                News::of_call(&ToolCall { name, input: &state["input"], result: &Value::Null, ending, folder, dialect })
                    .quiet()
            }
            "session.idle" => News::of_end(),
            _ => return None,
        })
    }

    fn cursor_news(&self, dir: &Path) -> Option<News> {
        let json = &self.json;
        let (name, input) = (json["tool_name"].as_str().unwrap_or_default(), &json["tool_input"]);
        let (folder, dialect) = (WorkingDir::Before(dir), self.agent.dialect());
        let used = |name, input, ending| {
            News::of_call(&ToolCall { name, input, result: &Value::Null, ending, folder, dialect })
        };
        Some(match self.event() {
            "sessionStart" => News::of_start(),
            "beforeSubmitPrompt" => {
                let mut news = News::of_prompt(json["prompt"].as_str()?, dir);
                let files = items(&json["attachments"]).iter().filter(|attachment| attachment["type"] != "rule");
                news.events.extend(files.flat_map(|file| used("Read", file, Ending::Finished("")).events));
                news
            }
            "postToolUse" => used(name, input, Ending::Finished("")),
            "postToolUseFailure" if json["is_interrupt"] != true => {
                used(name, input, Ending::Failed(json["error_message"].as_str()?))
            }
            "afterFileEdit" => used("Edit", json, Ending::Finished("")).quiet(),
            "afterShellExecution" => {
                used("Shell", json, Ending::Finished(text(json, &["output"]).unwrap_or(""))).quiet()
            }
            "stop" | "sessionEnd" => News::of_end(),
            _ => return None,
        })
    }
}

/// Cursor and Copilot CLI also run the hooks in Claude Code's settings, and speak their own dialects to them.
fn sender(named: Agent, json: &Value) -> Agent {
    // A Claude Code that was started from Copilot CLI's shell has its variable too.
    let is_like_claude_code = json.get("transcript_path").is_some() && json.get("timestamp").is_none();
    if json.get("cursor_version").is_some() {
        Agent::Cursor
    } else if named == Agent::ClaudeCode && env::var_os("COPILOT_CLI").is_some() && !is_like_claude_code {
        Agent::CopilotCli
    } else {
        named
    }
}

impl News {
    fn of_start() -> Self {
        Self { occasion: Some(Occasion::Start), ..Self::default() }
    }

    fn of_prompt(message: &str, dir: &Path) -> Self {
        Self { events: prompt::events(message, dir), occasion: Some(Occasion::Prompt), call: None }
    }

    fn of_coming_call(name: &str, input: &Value) -> Option<Self> {
        tools::own_call(name, input).map(|id| Self { call: Some((Stage::Before, id)), ..Self::default() })
    }

    fn of_call(call: &ToolCall) -> Self {
        let id = tools::own_call(call.name, call.input);
        let events = call.events();
        let has_failed = events.iter().any(|event| matches!(event, ToolEvent::Error(_)));
        let occasion = Some(if has_failed { Occasion::Failure } else { Occasion::Use });
        Self { events, occasion, call: id.map(|id| (Stage::After, id)) }
    }

    fn of_end() -> Self {
        Self { events: vec![ToolEvent::End], ..Self::default() }
    }

    /// For an event whose reply does not reach the model.
    fn quiet(self) -> Self {
        Self { occasion: None, ..self }
    }
}
