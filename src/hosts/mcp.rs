//! MCP tools. A repository doesn't show what they do, so only a name that plainly reads is taken as harmless.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::data;
use crate::model::{Access, Action, Grant, Via};
use crate::source::Place;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Words {
    reading: String,
    changing: String,
    reading_servers: String,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| data::table!("hosts/mcp"));

/// What a tool's name says that it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Reads,
    Changes,
    Unknown,
}

/// With no `tool`, of all the server's tools.
pub fn use_of(server: &str, tool: Option<&str>) -> Use {
    let has = |list: &str, name: &str| {
        let name = crate::model::split_camel_case(name).to_lowercase();
        name.split(|c: char| !c.is_alphanumeric())
            .any(|word| list.split_ascii_whitespace().any(|listed| listed == word))
    };
    match tool {
        Some(tool) if has(&WORDS.changing, tool) && !tool.starts_with("get") && !tool.starts_with("list") => {
            Use::Changes
        }
        Some(tool) if has(&WORDS.reading, tool) => Use::Reads,
        _ if has(&WORDS.reading_servers, server) => Use::Reads,
        _ => Use::Unknown,
    }
}

/// The grant of a setting that runs a server's tools, or one of them, with no prompt.
pub fn approved(server: &str, tool: Option<&str>, place: Place) -> Option<(Action, Grant)> {
    let tool = tool.filter(|tool| *tool != "*");
    let what = tool.map_or_else(|| server.to_owned(), |tool| format!("{server}/{tool}"));
    Some((Action::External, Grant::new(unasked(server, tool)?, Via::Mcp, what, place)))
}

/// What approving comes to. A whole server is sure to be too much; of one tool, only its name can tell.
pub fn unasked(server: &str, tool: Option<&str>) -> Option<Access> {
    match use_of(server, tool) {
        Use::Reads => None,
        Use::Unknown if tool.is_some_and(|tool| !tool.contains('*')) => Some(Access::Unknown),
        Use::Unknown | Use::Changes => Some(Access::Yes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_changes_anything_is_not_reading() {
        assert_eq!(use_of("github", Some("get_commit")), Use::Reads);
        assert_eq!(use_of("github", Some("searchAndDelete")), Use::Changes);
        assert_eq!(use_of("github", None), Use::Unknown);
        assert_eq!(use_of("context7", None), Use::Reads);
    }
}
