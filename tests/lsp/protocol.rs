//! The life of a connection, and positions.

use serde_json::{Value, json};

use crate::common::Repository;
use crate::editor::Editor;
use crate::{NOTHING, WRITER, pinned, writer};

#[test]
fn requests_count_only_between_initialize_and_shutdown() {
    let repository = pinned();
    let mut editor = Editor::before_handshake(&repository);
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32002));
    editor.request("initialize", json!({ "rootUri": editor.uri("") })).unwrap();
    editor.settle();
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}")]);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32600));
    assert_eq!(editor.exit_code(), Some(0));
    assert_eq!(Editor::on(&repository).exit_code(), Some(1));
}

#[test]
fn odd_messages_leave_the_server_alive() {
    let repository = pinned();
    let mut editor = Editor::on(&repository);
    editor.send_bytes(b"Content-Length: 5\r\n\r\n{\"a\":");
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 1 })), Err(-32602));
    editor.notify("textDocument/didOpen", json!({}));
    let untitled = json!({ "uri": "untitled:1", "languageId": "", "version": 1, "text": "" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": untitled }));
    editor.replace("never-opened.md", "text");
    editor.open(WRITER, &writer("model: opus\n"));
    let backwards = json!({ "start": { "line": 3, "character": 999 }, "end": { "line": 3, "character": 0 } });
    editor.change(WRITER, json!({ "range": backwards, "text": "" }));
    assert_eq!(editor.summary(), NOTHING);
    assert_eq!(editor.complaints.len(), 1);
}

#[test]
fn positions_count_in_the_negotiated_encoding_both_ways() {
    let path = "док 😀/AGENTS.md";
    let text = "# Правила\r\nЧитай 😀 [это](нет😀.md).\r\n";
    let cases = [
        (json!(["utf-8", "utf-16"]), "utf-8", 16, 39),
        (json!(["utf-32"]), "utf-32", 8, 22),
        (json!(null), "utf-16", 9, 24),
    ];
    for (offered, chosen, start, end) in cases {
        let repository = Repository::new(&[(path, text), ("док 😀/есть.md", "")]);
        let mut editor = Editor::with(&[&repository], json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(editor.server_capabilities["positionEncoding"], chosen);
        assert_eq!(editor.summary(), [format!("broken-reference {path}")]);
        let range = json!({ "start": { "line": 1, "character": start }, "end": { "line": 1, "character": end } });
        assert_eq!(editor.of_rule("broken-reference")["range"], range, "{chosen}");
        editor.open(path, text);
        editor.change(path, json!({ "range": range, "text": "[это](есть.md)" }));
        assert_eq!(editor.summary(), NOTHING, "{chosen}");
        editor.replace(path, text);
        editor.change(path, json!({ "range": range, "text": "[это](где😀.md)" }));
        assert_eq!(editor.of_rule("broken-reference")["range"], range, "{chosen}");
    }
}
