//! Times the language server from a keystroke to the diagnostics that it causes, through the real pipes.
#![allow(clippy::disallowed_methods, clippy::print_stdout)]

#[allow(dead_code)]
#[path = "speed/inputs.rs"]
mod inputs;

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use self::inputs::{Inputs, PLANTED};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROLELINT: &str = env!("CARGO_BIN_EXE_rolelint");

const KEYSTROKES: usize = 101;

/// Quicker than anyone types.
const PAUSE: Duration = Duration::from_millis(30);

struct Server {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(root_uri: &str) -> Result<Self> {
        let mut process = Command::new(ROLELINT).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or("no pipes")?;
        let mut server = Self { process, input, output: BufReader::new(output) };
        let capabilities = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
        server.request("initialize", json!({ "rootUri": root_uri, "capabilities": capabilities }))?;
        server.notify("initialized", json!({}))?;
        Ok(server)
    }

    fn request(&mut self, method: &str, params: Value) -> Result {
        Ok(Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input)?)
    }

    fn notify(&mut self, method: &str, params: Value) -> Result {
        Ok(Message::from(Notification::new(method.into(), params)).write(&mut self.input)?)
    }

    /// When the first diagnostics with this text came. It returns once the server has nothing left to do.
    fn arrival_of(&mut self, proof: &str) -> Result<Instant> {
        self.request("bench/settle", Value::Null)?;
        let mut arrival = None;
        loop {
            match Message::read(&mut self.output)?.ok_or("the server has gone")? {
                Message::Notification(one) if one.params["diagnostics"].to_string().contains(proof) => {
                    arrival.get_or_insert_with(Instant::now);
                }
                Message::Response(response) if response.response_result.is_err() => {
                    return arrival.ok_or_else(|| format!("no diagnostic mentions {proof}").into());
                }
                _ => {}
            }
        }
    }
}

/// A line that is typed at the top of a file, and that gives a finding which quotes the word in place of `{}`.
struct Typing {
    path: &'static str,
    line: &'static str,
}

fn time(name: &str, root: &Path, Typing { path, line }: Typing) -> Result {
    let root_uri = format!("file://{}", root.display());
    let (uri, text) = (format!("{root_uri}/{path}"), std::fs::read_to_string(root.join(path)).unwrap_or_default());
    let milliseconds = |from: Instant, to: Instant| (to - from).as_secs_f64() * 1e3;
    let started = Instant::now();
    let mut server = Server::start(&root_uri)?;
    let first = milliseconds(started, server.arrival_of(PLANTED)?);
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": format!("\n{text}") });
    server.notify("textDocument/didOpen", json!({ "textDocument": document }))?;
    let first_line = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1, "character": 0 } });
    let mut times = Vec::new();
    for version in 1..=KEYSTROKES {
        let word = format!("typed-{version}");
        let change = json!({ "range": first_line, "text": line.replace("{}", &word) + "\n" });
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        std::thread::sleep(PAUSE);
        let pressed = Instant::now();
        server.notify("textDocument/didChange", params)?;
        times.push(milliseconds(pressed, server.arrival_of(&word)?));
    }
    server.notify("exit", Value::Null)?;
    server.process.wait()?;
    times.sort_by(f64::total_cmp);
    println!("| {name} | `{path}` | {first:.1} | {:.1} | {:.1} |", times[KEYSTROKES / 2], times[KEYSTROKES * 95 / 100]);
    Ok(())
}

fn main() -> Result {
    let inputs = Inputs::new(&[])?;
    let (team, large) = (inputs.team()?, inputs.codex_profiles(5000)?);
    println!("| Input | Typing in | Start, ms | Median, ms | 95th percentile, ms |\n|---|---|--:|--:|--:|");
    for (name, root, profile) in [
        ("the seven-role team", &team, ".codex/agents/backend.toml"),
        ("5,000 profiles", &large, ".codex/agents/role-1.toml"),
    ] {
        time(name, root, Typing { path: profile, line: "model = \"{}\"" })?;
        time(name, root, Typing { path: "AGENTS.md", line: "Read [the rules]({}.md)." })?;
        time(name, root, Typing { path: "rolelint.toml", line: "allow = [{ rule = \"{}\", reason = \"none\" }]" })?;
    }
    Ok(())
}
