//! Batches, broken messages and cancellation.

use serde_json::{Value, json};

use super::Server;
use crate::support::Sandbox;

fn call(id: usize, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

fn cancellation(id: usize) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

#[test]
fn a_batch_gets_one_reply_with_an_answer_for_each_request() {
    let repo = Sandbox::with_project();
    let (mut server, greeting) = Server::initialized(&repo, "a", "2025-03-26");
    assert_eq!(greeting["protocolVersion"], "2025-03-26");
    server.send(&json!([cancellation(9)]).to_string());
    let ping = json!({"jsonrpc": "2.0", "id": "ping", "method": "ping"});
    let find = |id| call(id, "find", json!({"query": "dial"}));
    server.send(&json!([find(1), ping, 7, find(2), cancellation(2), call(3, "unknown", json!({}))]).to_string());
    let replies = server.receive();
    let reply = |id: Value| replies.as_array().unwrap().iter().find(|reply| reply["id"] == id).unwrap();
    assert!(reply(json!(1))["result"].to_string().contains("src/net.py"));
    assert_eq!(reply(json!("ping"))["result"], json!({}));
    assert_eq!([&reply(Value::Null)["error"]["code"], &reply(json!(3))["error"]["code"]], [-32600, -32602]);
}

#[test]
fn a_broken_message_gets_the_error_that_json_rpc_has_for_it() {
    let repo = Sandbox::with_project();
    let mut server = Server::start(&mut repo.command(&["mcp"]));
    for _before_and_after_the_handshake in 0..2 {
        for (line, id, code) in [
            ("not JSON", Value::Null, -32700),
            (r#"{"jsonrpc": "2.0", "id": 5, "method": "ping", "params": {"a": "#, json!(5), -32700),
            (r#"{"id": "x", "method": "ping"}"#, json!("x"), -32600),
            (r#"{"jsonrpc": "2.0"}"#, Value::Null, -32600),
            ("[]", Value::Null, -32600),
            ("7", Value::Null, -32600),
        ] {
            server.send(line);
            let reply = server.receive();
            assert_eq!((reply.get("id"), &reply["error"]["code"]), (Some(&id), &json!(code)), "{line}");
            if id.is_null() {
                // A peer that echoes an error must not start an endless exchange.
                server.send(&reply.to_string());
            }
        }
        server.initialize("a", "2025-11-25", json!({}));
    }
    assert!(server.call("find", json!({"query": "dial"})).unwrap().contains("src/net.py"));
}

#[cfg(target_os = "linux")]
#[test]
fn cancelled_calls_end_and_take_their_threads_with_them() {
    use crate::support::{count_in, eventually};

    let repo = Sandbox::with_project();
    repo.write(".gitignore", "*.log\n");
    repo.write("endless.log", "");
    // It takes no room on the disk, and minutes to search.
    std::fs::File::options().write(true).open(repo.path("endless.log")).unwrap().set_len(1 << 40).unwrap();
    let (mut server, _) = Server::initialized(&repo, "a", "2025-11-25");
    let (status, io) = (format!("/proc/{}/status", server.pid()), format!("/proc/{}/io", server.pid()));
    let threads = || count_in(&status, "Threads:").unwrap();
    let at_rest = threads();

    let endless = |id| call(id, "grep", json!({"pattern": "quokka", "path": "endless.log"})).to_string();
    server.send(&endless(0));
    eventually("the search has begun", || count_in(&io, "rchar:").unwrap() > 1 << 20);
    assert!(server.call("find", json!({"query": "dial"})).unwrap().contains("src/net.py"), "it holds up no other");
    (1..300).for_each(|id| server.send(&endless(id)));
    server.ask("ping", json!({}));
    assert!(threads() < at_rest + 20, "{} threads", threads());
    (0..300).for_each(|id| server.send(&cancellation(id).to_string()));
    server.send(&call(300, "find", json!({"query": "dial"})).to_string());
    assert_eq!(server.receive()["id"], 300, "a cancelled call gets no reply");
    eventually("the threads have ended", || threads() == at_rest);
}
