//! An editor's side of the protocol, spoken to the real binary over its standard input and output.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::common::Repository;

/// Only a server that hangs gets near it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Paths are from the first folder, or absolute.
pub struct Editor {
    server: Child,
    input: ChildStdin,
    inbox: Receiver<Message>,
    root: PathBuf,
    shown: BTreeMap<String, Vec<Value>>,
    /// The file of each `publishDiagnostics` so far.
    pub published: Vec<String>,
    pub complaints: Vec<Value>,
    pub server_capabilities: Value,
}

/// Those of an editor that watches files and counts in characters.
pub fn capabilities() -> Value {
    json!({
        "general": { "positionEncodings": ["utf-32"] },
        "workspace": {
            "didChangeWatchedFiles": { "dynamicRegistration": true },
            "workspaceEdit": { "resourceOperations": ["create"] },
        },
    })
}

impl Editor {
    pub fn on(repository: &Repository) -> Self {
        Self::with(&[repository], capabilities())
    }

    pub fn with(folders: &[&Repository], capabilities: Value) -> Self {
        let mut editor = Self::before_handshake(folders[0]);
        let folders: Vec<_> = folders.iter().map(|folder| editor.folder(folder)).collect();
        let params = json!({ "capabilities": capabilities, "workspaceFolders": folders });
        editor.server_capabilities = editor.request("initialize", params).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor.settle();
        editor
    }

    pub fn before_handshake(repository: &Repository) -> Self {
        let mut server = repository.rolelint().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                _ = sender.send(message);
            }
        });
        let (root, shown, published, complaints) = (repository.path().into(), BTreeMap::new(), Vec::new(), Vec::new());
        Self { server, input, inbox, root, shown, published, complaints, server_capabilities: Value::Null }
    }

    pub fn uri(&self, path: &str) -> String {
        let path = self.root.join(path).to_string_lossy().replace('\\', "/");
        let parts =
            path.trim_matches('/').split('/').map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string());
        format!("file:///{}", parts.collect::<Vec<_>>().join("/"))
    }

    pub fn path(&self, uri: &Value) -> String {
        let decoded = |uri: &str| percent_decode_str(uri).decode_utf8().unwrap().into_owned();
        let uri = decoded(uri.as_str().unwrap());
        uri.strip_prefix(&(decoded(&self.uri("")) + "/")).unwrap_or(&uri["file://".len()..]).to_owned()
    }

    pub fn folder(&self, repository: &Repository) -> Value {
        json!({ "uri": self.uri(&repository.path().to_string_lossy()), "name": "folder" })
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        std::io::Write::write_all(&mut self.input, bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    /// The result, or the error's code.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Some(response) = self.receive() {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    /// Takes in one message. A response is the caller's.
    pub fn receive(&mut self) -> Option<Response> {
        match self.inbox.recv_timeout(PATIENCE).unwrap() {
            Message::Response(response) => return Some(response),
            Message::Request(request) => {
                Message::from(Response::new_ok(request.id, ())).write(&mut self.input).unwrap()
            }
            Message::Notification(one) if one.method == "window/showMessage" => self.complaints.push(one.params),
            Message::Notification(Notification { params, .. }) => {
                let path = self.path(&params["uri"]);
                self.shown.insert(path.clone(), params["diagnostics"].as_array().unwrap().clone());
                self.published.push(path);
            }
        }
        None
    }

    /// The server sends what it owes before it answers any request, even one that it doesn't know.
    pub fn settle(&mut self) {
        assert_eq!(self.request("test/settle", json!({})), Err(-32601));
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.notify(method, params);
        self.settle();
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.uri(path), "languageId": "", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, path: &str, change: Value) {
        let document = json!({ "uri": self.uri(path), "version": 2 });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    pub fn replace(&mut self, path: &str, text: &str) {
        self.change(path, json!({ "text": text }));
    }

    pub fn close(&mut self, path: &str) {
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    pub fn report_changed(&mut self, paths: &[&str]) {
        let changes: Vec<_> = paths.iter().map(|path| json!({ "uri": self.uri(path), "type": 2 })).collect();
        self.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    }

    pub fn change_folders(&mut self, added: &[&Repository], removed: &[&Repository]) {
        let [added, removed] = [added, removed].map(|all| all.iter().map(|one| self.folder(one)).collect::<Vec<_>>());
        self.tell("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": added, "removed": removed } }));
    }

    /// Opens `marked` without its `‸`, and asks about that place.
    pub fn ask(&mut self, what: &str, path: &str, marked: &str) -> Value {
        let (before, after) = marked.split_once('‸').unwrap();
        self.open(path, &[before, after].concat());
        let character = before.rsplit('\n').next().unwrap().chars().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "position": position });
        self.request(&format!("textDocument/{what}"), params).unwrap()
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.shown.iter().flat_map(|(path, all)| all.iter().map(|one| (path.as_str(), one)))
    }

    pub fn of_rule(&self, rule: &str) -> Value {
        let found = self.diagnostics().find(|(_, one)| one["code"] == rule);
        found.unwrap_or_else(|| panic!("no `{rule}` in {:?}", self.summary())).1.clone()
    }

    /// Each diagnostic as `rule path`. What is no finding has `-` for a rule.
    pub fn summary(&self) -> Vec<String> {
        self.diagnostics().map(|(path, one)| format!("{} {path}", one["code"].as_str().unwrap_or("-"))).collect()
    }

    pub fn exit_code(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// `text` after these edits, whose positions count characters.
pub fn edited(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].chars().take(character).map(char::len_utf8).sum::<usize>()
    };
    let mut edits: Vec<_> = edits.as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| offset(&edit["range"]["start"]));
    edits.iter().rev().fold(text.to_owned(), |mut text, edit| {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        text.replace_range(range, edit["newText"].as_str().unwrap());
        text
    })
}
