//! Runs Codex in a scratch repository that its user trusts.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rolelint::model::{Host, Session};
use rolelint::paths;
use rolelint::setup::Setup;
use serde_json::{Value, json};

use crate::case::{Scratch, setting};
use crate::mock::Mock;

pub struct Codex<'a> {
    scratch: &'a Scratch,
    folder: &'a str,
}

impl<'a> Codex<'a> {
    /// Every address that Codex knows is the mock's.
    pub fn new(scratch: &'a Scratch, folder: &'a str, mock: &Mock) -> Self {
        let (url, root) = (format!("http://127.0.0.1:{}", mock.port), scratch.root());
        let codex = Self { scratch, folder };
        fs::create_dir_all(scratch.home().join(".codex")).unwrap();
        codex.configure(&format!(
            r#"
            model_provider = "mock"
            chatgpt_base_url = "{url}"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, shell_snapshot = false }}
            projects.{root:?}.trust_level = "trusted"
            model_providers.mock = {{ name = "mock", base_url = "{url}/v1", request_max_retries = 0, stream_max_retries = 0 }}
            "#
        ));
        codex
    }

    fn configure(&self, lines: &str) {
        let path = self.scratch.home().join(".codex/config.toml");
        fs::File::options().create(true).append(true).open(path).unwrap().write_all(lines.as_bytes()).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command("timeout", self.folder);
        command.arg("120").arg(setting::<PathBuf>("CODEX")).args(args);
        command
    }

    /// Does what a user does in `/hooks`.
    pub fn trust_hooks(&self) {
        for hook in self.hooks()["hooks"].as_array().unwrap() {
            self.configure(&format!("hooks.state.{}.trusted_hash = {}\n", hook["key"], hook["currentHash"]));
        }
    }

    /// The hooks that it has loaded, and its warnings about the others.
    pub fn hooks(&self) -> Value {
        let mut command = self.command(&["app-server"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
        let mut request = |method: &str, params: Value| {
            // It stops at once if it refuses the config.
            _ = writeln!(input, "{}", json!({ "id": method, "method": method, "params": params }));
            let mut messages = output.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
            messages.find(|message| message["id"] == method).unwrap_or_default()
        };
        request("initialize", json!({ "clientInfo": { "name": "conformance", "version": "0" } }));
        let listed = request("hooks/list", json!({ "cwds": [self.scratch.root()] }));
        drop(input);
        server.wait().unwrap();
        listed["result"]["data"][0].clone()
    }
}

/// The sessions from the root down to a folder.
pub fn layers<'a>(setup: &'a Setup<'_>, folder: &'a str) -> impl DoubleEndedIterator<Item = &'a Session> + Clone {
    setup.sessions.iter().filter(move |session| session.host == Host::Codex && paths::is_within(folder, &session.scope))
}
