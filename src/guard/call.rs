//! The JSON that Codex sends to a hook.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::tools::{self, Purpose};
use crate::limits;

/// The role of a subagent that is started without one.
const DEFAULT_ROLE: &str = "default";

/// One tool call of a subagent.
#[derive(Debug)]
pub struct Call {
    pub(super) role: String,
    /// Where the tool would run. The agent can choose it.
    pub(super) folder: PathBuf,
    pub(super) request: Request,
}

#[derive(Debug)]
pub(super) enum Request {
    Shell(String),
    Patch(String),
    /// Start a subagent with this role.
    Spawn(String),
    Tool(String),
}

/// An object whose values stay unparsed, so that nothing in the main thread's input can get it blocked.
#[derive(Deserialize)]
struct Fields<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    fn get<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>, String> {
        let value = self.0.get(key).map_or("null", |value| value.get());
        serde_json::from_str(value).map_err(|_| format!("`{key}` has the wrong type"))
    }

    fn require<T: Deserialize<'a>>(&self, key: &str) -> Result<T, String> {
        self.get(key)?.ok_or_else(|| format!("it has no `{key}`"))
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Command {
    Line(String),
    Words(Vec<String>),
}

impl Call {
    /// `None` for the main thread's calls, and for events that are no tool call.
    pub fn read(input: &[u8]) -> Result<Option<Self>, String> {
        let fields: Fields<'_> = serde_json::from_slice(input).map_err(|error| error.to_string())?;
        let role = fields.get::<String>("agent_type")?.filter(|role| !role.trim().is_empty());
        let is_subagent = role.is_some() || fields.get::<&RawValue>("agent_id")?.is_some();
        if !is_subagent || fields.get::<String>("hook_event_name")?.is_some_and(|event| event != "PreToolUse") {
            return Ok(None);
        }
        if input.len() > limits::FILE_BYTES {
            return Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20));
        }
        let tool: String = fields.require("tool_name")?;
        let arguments = || fields.require::<Fields<'_>>("tool_input");
        let request = match tools::purpose(&tool) {
            Purpose::Shell => Request::Shell(match arguments()?.require("command")? {
                Command::Line(line) => line,
                Command::Words(words) => {
                    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())?
                }
            }),
            Purpose::Patch => Request::Patch(arguments()?.require("command")?),
            Purpose::Spawn => Request::Spawn(or_default(arguments()?.get("agent_type")?)),
            _ => Request::Tool(tool),
        };
        Ok(Some(Self { role: or_default(role), folder: fields.get("cwd")?.unwrap_or_default(), request }))
    }
}

fn or_default(role: Option<String>) -> String {
    role.as_deref().map(str::trim).filter(|role| !role.is_empty()).unwrap_or(DEFAULT_ROLE).to_owned()
}
