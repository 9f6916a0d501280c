//! The language server, driven through its protocol. The tests in `editors/e2e` drive it through real editors.

pub mod editor;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Sandbox, eventually};
use editor::{Editor, uri};

const SESSION: &str = "src/session.ts";
const ROUTE: &str = "app/[id] page.tsx";

/// A repository whose history changes `session.ts` and `retry.ts` together.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_files(
        "
        --- src/session.ts
        export const VERSION = 1;

        export function openWebsocket(url) {
          return new WebSocket(url);
        }
        --- app/[id] page.tsx
        export function renderInvoice() {}
        --- README.md
        A shop.
        ",
    );
    sandbox.commit("Start");
    for round in 1..=3 {
        sandbox.write(SESSION, sandbox.read(SESSION) + "\n");
        sandbox.write("lib/retry.ts", format!("export const TRIES = {round};\n"));
        sandbox.commit("Tune");
    }
    sandbox.run(&["index"]).exits(0);
    sandbox
}

/// What the editor has taught, as `kind path line-end_line`.
fn lessons(sandbox: &Sandbox) -> Vec<String> {
    let describe = |event: &Value| {
        let words = ["kind", "query", "text", "from", "to", "path"].iter().filter_map(|key| event[key].as_str());
        let lines = event["line"].as_u64().map(|line| format!("{line}-{}", event["end_line"]));
        words.chain(lines.as_deref()).collect::<Vec<_>>().join(" ")
    };
    sandbox.events().iter().filter(|event| event["agent"] == "test-editor").map(describe).collect()
}

fn paths(answer: &Value) -> Vec<&str> {
    answer["results"].as_array().unwrap().iter().map(|found| found["path"].as_str().unwrap()).collect()
}

fn code_actions(editor: &mut Editor, uri: &str, context: Value) -> Value {
    let start = json!({"line": 0, "character": 0});
    let params = json!({"textDocument": {"uri": uri}, "range": {"start": start, "end": start}, "context": context});
    editor.request("textDocument/codeAction", params)
}

#[test]
fn it_offers_nothing_that_the_languages_own_server_does() {
    let sandbox = Sandbox::new();
    let providers = |options| {
        let editor = Editor::start_with(&sandbox, json!({"initializationOptions": options}));
        let names = editor.capabilities.as_object().unwrap().keys().filter_map(|key| key.strip_suffix("Provider"));
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(providers(json!(null)), "workspaceSymbol codeAction executeCommand");
    assert_eq!(providers(json!({"workspaceSymbols": false, "codeLens": true})), "codeAction codeLens executeCommand");
}

#[test]
fn a_symbol_search_lands_on_the_line_and_typing_teaches_nothing() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    for query in ["open webs", "open webso", "open websoc"] {
        let first = editor.request("workspace/symbol", json!({"query": query}))[0].take();
        assert_eq!(first["name"], "openWebsocket");
        assert_eq!(first["location"]["uri"], uri(sandbox.path(SESSION)));
        assert_eq!(first["location"]["range"]["start"], json!({"line": 2, "character": 0}));
    }
    editor.hang_up();
    assert_eq!(lessons(&sandbox), [""; 0]);
}

#[test]
fn opening_a_listed_symbol_is_a_choice() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    editor.request("workspace/symbol", json!({"query": "open websocket"}));
    editor.open(&uri(sandbox.path(SESSION)), "");
    editor.hang_up();
    assert_eq!(lessons(&sandbox), ["choice open websocket src/session.ts 3-5", "open src/session.ts", "end"]);
}

#[test]
fn a_choice_answers_the_query_for_everyone() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    editor.notify("brainbox/didChoose", json!({"query": "customer billing", "uri": uri(sandbox.path(ROUTE))}));
    editor.hang_up();
    let answer = sandbox.find("customer billing");
    assert_eq!((answer.first(), &answer["tier"]), (ROUTE, &json!("wormhole")));
}

#[test]
fn feedback_teaches_and_corrects() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    for (verdict, expected) in [("good", &[ROUTE][..]), ("bad", &[])] {
        let params = json!({"uri": uri(sandbox.path(ROUTE)), "verdict": verdict, "query": "customer billing"});
        editor.request("brainbox/feedback", params);
        assert_eq!(paths(&editor.request("brainbox/find", json!({"query": "customer billing"}))), expected);
    }
}

#[test]
fn focus_edits_and_renames_are_recorded_before_shutdown_is_answered() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    let (session, route) = (uri(sandbox.path(SESSION)), uri(sandbox.path(ROUTE)));
    editor.notify("brainbox/didFocus", json!({"uri": session}));
    editor.open(&session, &sandbox.read(SESSION));
    editor.insert(&session, 4, "  check(url);\n  log(url);\n");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": session}}));
    let renames = json!([{"oldUri": route, "newUri": uri(sandbox.path("app/invoice.tsx"))}]);
    editor.notify("workspace/didRenameFiles", json!({"files": renames}));
    editor.send(json!({"id": "last", "method": "shutdown"}));
    editor.receive(|message| message["id"] == "last");
    assert_eq!(
        lessons(&sandbox),
        ["read src/session.ts", "edit src/session.ts 4-5", "rename app/[id] page.tsx app/invoice.tsx", "end"]
    );
    editor.send(json!({"method": "exit"}));
    editor.await_exit();
}

#[test]
fn exit_without_shutdown_has_status_1_and_loses_nothing() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    editor.notify("brainbox/didFocus", json!({"uri": uri(sandbox.path(SESSION))}));
    editor.request("brainbox/next", json!({}));
    editor.send(json!({"method": "exit"}));
    assert_eq!(editor.exit_code(), Some(1));
    assert_eq!(lessons(&sandbox), ["read src/session.ts", "end"]);
}

#[test]
fn restored_tabs_and_reloads_teach_nothing() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    let before = sandbox.read(SESSION);
    sandbox.write(SESSION, format!("// From another branch.\r\n{before}"));
    editor.open(&uri(sandbox.path(SESSION)), &before);
    editor.open(&uri(sandbox.path(ROUTE)), "");
    editor.insert(&uri(sandbox.path(SESSION)), 1, "// From another branch.\n");
    editor.hang_up();
    assert_eq!(lessons(&sandbox), [""; 0]);
}

#[test]
fn a_pause_ends_the_episode() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({"pauseSeconds": 1}));
    editor.notify("brainbox/didFocus", json!({"uri": uri(sandbox.path(SESSION))}));
    eventually("the episode ends", || lessons(&sandbox) == ["read src/session.ts", "end"]);
}

#[test]
fn the_next_files_come_as_answers_hints_lenses_and_asked_for_actions() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({"hints": true, "codeLens": true}));
    let session = uri(sandbox.path(SESSION));
    assert_eq!(paths(&editor.request("brainbox/next", json!({"uri": session, "limit": 1}))), ["lib/retry.ts"]);

    editor.notify("brainbox/didFocus", json!({"uri": session}));
    assert_eq!(paths(&editor.receive(|message| message["method"] == "brainbox/hints")["params"])[0], "lib/retry.ts");

    let lenses = editor.request("textDocument/codeLens", json!({"textDocument": {"uri": session}}));
    assert_eq!(lenses[0]["command"]["title"], "Next: lib/retry.ts");

    assert!(code_actions(&mut editor, &session, json!({"diagnostics": [], "triggerKind": 2})).is_null());
    let fixes = json!({"diagnostics": [], "triggerKind": 1, "only": ["source.fixAll"]});
    assert!(code_actions(&mut editor, &session, fixes).is_null());
    let action = code_actions(&mut editor, &session, json!({"diagnostics": [], "triggerKind": 1}))[0].take();
    assert_eq!(code_actions(&mut editor, &session, json!({"diagnostics": []}))[0], action);
    editor.request("workspace/executeCommand", action);
    let shown = editor.receive(|message| message["method"] == "window/showDocument");
    assert_eq!(shown["params"]["uri"], uri(sandbox.path("lib/retry.ts")));
    // The request is never answered, which must not keep the server alive.
    editor.hang_up();
}

#[test]
fn folders_come_and_go_and_keep_the_editors_spelling() {
    let (shop, link) = (project(), Sandbox::without_git());
    let blog = Sandbox::with_files("--- feed.py\ndef websocket_feed(): pass");
    blog.run(&["index"]).exits(0);
    std::os::unix::fs::symlink(&blog.root, link.path("blog")).unwrap();
    let folders = [shop.path("src"), shop.path("app"), link.path("blog")].map(|at| json!({"uri": uri(at), "name": ""}));
    let mut editor = Editor::start_with(&shop, json!({"workspaceFolders": folders[..2]}));
    let mut find_after = |added: &[Value], removed: &[Value]| {
        editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": removed}}));
        let answer = editor.request("brainbox/find", json!({"query": "websocket"}));
        let mut uris: Vec<_> = answer["results"].as_array().unwrap().iter().map(|one| one["uri"].clone()).collect();
        uris.sort_by_key(|uri| uri.as_str().unwrap().ends_with(".py"));
        uris
    };
    let (session, feed) = (uri(shop.path(SESSION)), uri(link.path("blog/feed.py")));
    assert_eq!(find_after(&folders[2..], &folders[..1]), [session.as_str(), &feed]);
    assert_eq!(find_after(&[], &folders[1..2]), [feed]);
}

#[test]
fn it_carries_on_after_the_daemon_stops() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    for _ in 0..2 {
        assert_eq!(paths(&editor.request("brainbox/find", json!({"query": "render invoice"})))[0], ROUTE);
        sandbox.stop();
    }
    editor.notify("brainbox/didFocus", json!({"uri": uri(sandbox.path(SESSION))}));
    editor.hang_up();
    assert_eq!(lessons(&sandbox), ["read src/session.ts", "end"]);
}

#[test]
fn a_slow_daemon_shows_as_progress_and_its_requests_can_be_cancelled() {
    let sandbox = project();
    let daemon = Pid::from_raw(sandbox.status()["pid"].as_i64().unwrap() as i32).unwrap();
    kill_process(daemon, Signal::STOP).unwrap();
    let mut editor = Editor::start(&sandbox, json!({}));
    editor.send(json!({"id": "slow", "method": "brainbox/find", "params": {"query": "websocket"}}));
    editor.notify("$/cancelRequest", json!({"id": "slow"}));
    assert_eq!(editor.receive(|message| message["id"] == "slow")["error"]["code"], -32800);

    let create = editor.receive(|message| message["method"] == "window/workDoneProgress/create");
    editor.send(json!({"id": create["id"], "result": null}));
    let mut token_of =
        |kind: &str| editor.receive(|message| message["params"]["value"]["kind"] == kind)["params"]["token"].take();
    assert_eq!(token_of("begin"), create["params"]["token"]);
    kill_process(daemon, Signal::CONT).unwrap();
    assert_eq!(token_of("end"), create["params"]["token"]);
}

#[test]
fn bad_input_crashes_nothing_and_teaches_nothing() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, json!({}));
    let inside = sandbox.path(SESSION).display().to_string();
    let strangers = [sandbox.home.join("notes.txt"), sandbox.path("../other.ts"), sandbox.path(".git/COMMIT_EDITMSG")];
    let not_files = [format!("git:{inside}"), format!("untitled:{inside}"), "no uri".into()];
    for uri in strangers.map(uri).into_iter().chain(not_files) {
        editor.open(&uri, "a\n");
        editor.notify("brainbox/didFocus", json!({"uri": uri}));
        editor.insert(&uri, 1, "b");
        editor.notify("brainbox/didChoose", json!({"query": "notes", "uri": uri}));
        assert_eq!(editor.call("brainbox/feedback", json!({"uri": uri, "verdict": "good"}))["error"]["code"], -32602);
        let open = json!({"command": "brainbox.open", "arguments": [uri]});
        assert_eq!(editor.call("workspace/executeCommand", open)["error"]["code"], -32602);
    }
    editor.send_bytes(b"Content-Length: 5\r\n\r\n{oops");
    assert_eq!(editor.receive(|message| message.get("id") == Some(&Value::Null))["error"]["code"], -32700);
    editor.send_bytes(b"Content-Length: 2\r\n\r\n\xff\xfeContent-Length: many\r\n\r\n{}");
    editor.send_bytes(b"Content-Length: 0\r\n\r\nContent-Length: 2\r\n\r\n[1, 2]");
    editor.notify("textDocument/didChange", json!({"textDocument": 7}));
    assert_eq!(editor.call("brainbox/find", json!({"query": 7}))["error"]["code"], -32602);
    assert_eq!(paths(&editor.request("brainbox/find", json!({"query": "websocket"})))[0], SESSION);
    editor.hang_up();
    assert_eq!(lessons(&sandbox), [""; 0]);
}

#[test]
fn without_a_workspace_it_starts_nothing_and_says_why() {
    let sandbox = Sandbox::without_git();
    sandbox.write("notes.txt", "websocket\n");
    let roots = [
        (json!(null), "no folder is open"),
        (json!(uri(sandbox.path("gone"))), "cannot work in"),
        (json!(uri(&sandbox.home)), "too broad"),
        (json!(uri(&sandbox.root)), "run `brainbox index`"),
    ];
    let editors = roots.map(|(root, cause)| {
        let mut editor = Editor::start_with(&sandbox, json!({"rootUri": root}));
        editor.notify("brainbox/didFocus", json!({"uri": uri(sandbox.path("notes.txt"))}));
        assert_eq!(editor.request("workspace/symbol", json!({"query": "websocket"})), json!([]));
        let error = editor.call("brainbox/find", json!({"query": "websocket"}))["error"].take();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
        editor
    });
    assert!(!sandbox.state_dir().exists());

    sandbox.run(&["index"]).exits(0);
    let [.., mut advised] = editors;
    assert_eq!(paths(&advised.request("brainbox/find", json!({"query": "websocket"}))), ["notes.txt"]);
}
