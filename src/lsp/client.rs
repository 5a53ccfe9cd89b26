//! The editor: what it can do, and the way to it.

use std::io::Write;

use gen_lsp_types::{MessageType, Notification, ShowMessageNotification, ShowMessageParams};
use lsp_server::Message;
use serde_json::Value;

use super::lines::Unit;

#[derive(Debug, Clone, Copy, Default)]
pub struct Abilities {
    pub unit: Unit,
    pub watches_files: bool,
    pub creates_files: bool,
}

impl Abilities {
    /// Read leniently: a field that rolelint has no use for must not fail the handshake.
    pub fn of(capabilities: &Value) -> Self {
        let offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let mut units = offered.filter_map(|name| Unit::ALL.into_iter().find(|unit| name == unit.name()));
        let workspace = &capabilities["workspace"];
        let operations = workspace["workspaceEdit"]["resourceOperations"].as_array();
        Self {
            unit: units.next().unwrap_or_default(),
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            creates_files: operations.is_some_and(|operations| operations.iter().any(|name| name == "create")),
        }
    }
}

pub struct Client {
    pub abilities: Abilities,
    /// It no longer reads what it is sent.
    pub is_gone: bool,
    out: Box<dyn Write>,
    last_complaint: String,
}

impl Client {
    pub fn new(out: impl Write + 'static) -> Self {
        Self { abilities: Abilities::default(), is_gone: false, out: Box::new(out), last_complaint: String::new() }
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        self.is_gone |= message.into().write(&mut self.out).is_err();
    }

    pub fn notify<N: Notification>(&mut self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.to_string(), params));
    }

    /// Tells the user of a failure that has no place in a file, but not again at each keystroke.
    pub fn complain(&mut self, text: &str) {
        if self.last_complaint != text {
            text.clone_into(&mut self.last_complaint);
            let params = ShowMessageParams::new(MessageType::Error, format!("rolelint: {text}"));
            self.notify::<ShowMessageNotification>(params);
        }
    }
}
