//! The life of a connection, and which code answers which message.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use super::client::{Abilities, Client};
use super::projects::Projects;
use super::{actions, completion, names};

const WATCH_REQUEST: &str = "watch-files";

/// How long a client that watches no files is quiet before the server looks at the disk itself.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

/// The wait is at least this many times as long as the last look took, so that a huge tree stays cheap.
const WAIT_PER_LOOK: u32 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Running,
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

pub struct Server {
    client: Client,
    projects: Projects,
    phase: Phase,
    has_exited: bool,
    last_look: Duration,
}

impl Server {
    pub fn new(out: impl Write + 'static) -> Self {
        Self {
            client: Client::new(out),
            projects: Projects::default(),
            phase: Phase::New,
            has_exited: false,
            last_look: Duration::ZERO,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.has_exited || self.client.is_gone
    }

    pub fn was_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn time_to_next_look(&self) -> Option<Duration> {
        (self.phase == Phase::Running && self.projects.need_looks())
            .then(|| SHORTEST_WAIT.max(self.last_look * WAIT_PER_LOOK))
    }

    pub fn look_at_disk(&mut self) {
        let start = Instant::now();
        self.surviving(|server| server.projects.look_at_disk());
        self.last_look = start.elapsed();
        self.publish();
    }

    pub fn handle(&mut self, messages: Vec<Message>) {
        let cancelled: Vec<_> = messages.iter().filter_map(cancelled_id).collect();
        for message in messages {
            match message {
                Message::Request(request) if cancelled.contains(&request.id) => {
                    self.respond(request.id, Err((ErrorCode::RequestCanceled, "cancelled".into())));
                }
                Message::Request(Request { id, method, params }) => {
                    self.publish();
                    let answer = self.surviving(|server| server.answer(&method, params));
                    self.respond(id, answer.unwrap_or_else(|| Err((ErrorCode::InternalError, "it crashed".into()))));
                }
                Message::Notification(notification) if notification.method == "exit" => return self.has_exited = true,
                Message::Notification(notification) if self.phase == Phase::Running => {
                    if let Some(Err(error)) = self.surviving(|server| server.note(notification)) {
                        self.client.complain(&format!("the editor sent a message that can't be read: {error}"));
                    }
                }
                Message::Notification(_) => {}
                Message::Response(Response { id, response_result }) => {
                    if id == WATCH_REQUEST.to_owned().into() && response_result.is_err() {
                        self.projects.is_watched = false;
                        self.surviving(|server| server.projects.regroup());
                    }
                }
            }
        }
        self.publish();
    }

    /// A fault in rolelint costs the one thing that was being done, and the user hears of it.
    fn surviving<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if outcome.is_none() {
            self.client.complain("an internal error may have left findings out of date; the server's log has more");
        }
        outcome
    }

    fn publish(&mut self) {
        // Each call takes one project off the list before checking it, so one that crashes holds up no other.
        while self.phase == Phase::Running
            && self.surviving(|server| server.projects.publish_next(&mut server.client)) != Some(false)
        {}
    }

    fn respond(&mut self, id: RequestId, answer: Answer) {
        self.client.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let (projects, abilities) = (&mut self.projects, self.client.abilities);
        match (self.phase, method) {
            (Phase::New, "initialize") => Ok(self.initialize(&params)),
            (Phase::New, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into())),
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => typed(params, |params| actions::offer(projects, &params, abilities)),
            (_, "textDocument/hover") => typed(params, |at| names::hover(projects, &at, abilities.unit)),
            (_, "textDocument/definition") => typed(params, |at| names::definition(projects, &at, abilities.unit)),
            (_, "textDocument/completion") => typed(params, |at| completion::offer(projects, &at, abilities.unit)),
            _ => Err((ErrorCode::MethodNotFound, format!("rolelint doesn't answer `{method}`"))),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Running;
        self.client.abilities = Abilities::of(&params["capabilities"]);
        let listed = params["workspaceFolders"].as_array().into_iter().flatten();
        let mut folders: Vec<_> = listed.filter_map(|folder| folder["uri"].as_str().map(Uri::from)).collect();
        if folders.is_empty() {
            let root_path = || params["rootPath"].as_str().map(super::uri::of_path);
            folders.extend(params["rootUri"].as_str().map(Uri::from).or_else(root_path));
        }
        self.projects.is_watched = self.client.abilities.watches_files;
        self.projects.change_folders(folders, &[]);
        json!({
            "serverInfo": { "name": "rolelint", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.client.abilities.unit.name(),
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": { "codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL] },
                "completionProvider": {},
                "hoverProvider": true,
                "definitionProvider": true,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            "initialized" if self.client.abilities.watches_files => self.ask_to_watch(),
            "textDocument/didOpen" => {
                let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.projects.open(document.uri, document.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let uri = text_document.text_document_identifier.uri;
                self.projects.edit(&uri, content_changes, self.client.abilities.unit);
            }
            "textDocument/didSave" => {
                self.projects.changed_on_disk(&[from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri]);
            }
            "textDocument/didClose" => {
                self.projects.close(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            "workspace/didChangeWatchedFiles" => {
                let changes = from_value::<DidChangeWatchedFilesParams>(params)?.changes;
                self.projects.changed_on_disk(&changes.into_iter().map(|change| change.uri).collect::<Vec<_>>());
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let [added, removed] = [event.added, event.removed]
                    .map(|folders| folders.into_iter().map(|folder| folder.uri).collect::<Vec<_>>());
                self.projects.change_folders(added, &removed);
            }
            _ => {}
        }
        Ok(())
    }

    /// Any file can matter: a link to it may break.
    fn ask_to_watch(&mut self) {
        let registration = json!({
            "id": WATCH_REQUEST,
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
        });
        let params = json!({ "registrations": [registration] });
        self.client.send(Request::new(WATCH_REQUEST.to_owned().into(), "client/registerCapability".into(), params));
    }
}

fn cancelled_id(message: &Message) -> Option<RequestId> {
    match message {
        Message::Notification(one) if one.method == "$/cancelRequest" => from_value(one.params["id"].clone()).ok(),
        _ => None,
    }
}

fn typed<P: DeserializeOwned, R: Serialize>(params: Value, answer: impl FnOnce(P) -> R) -> Answer {
    let params = from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    serde_json::to_value(answer(params)).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
