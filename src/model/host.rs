use std::fmt;

use serde::Deserialize;

use crate::keywords;

keywords! {
    /// A program that runs agents.
    pub enum Host {
        Codex = "codex",
        Claude = "claude",
        OpenCode = "opencode",
        Gemini = "gemini",
        Copilot = "copilot",
        Cursor = "cursor",
    }
}

impl Host {
    pub fn title(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::OpenCode => "OpenCode",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "GitHub Copilot",
            Self::Cursor => "Cursor",
        }
    }
}

/// A host's version, such as "0.177" or "0.177.4", or "latest" for the newest that rolelint knows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Version(Vec<u32>);

impl Version {
    /// Compares only the parts that both state, so "0.177" is neither before nor after "0.177.4".
    pub fn is_before(&self, other: &Self) -> bool {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared] < other.0[..shared]
    }

    pub fn is_after(&self, other: &Self) -> bool {
        other.is_before(self)
    }

    pub fn is_latest(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if matches!(text.trim(), "latest" | "*" | "") {
            return Ok(Self::default());
        }
        let release = text.trim().trim_start_matches('v').split('-').next().unwrap_or_default();
        let parts =
            release.split('.').filter(|part| !matches!(*part, "x" | "*")).map(str::parse).collect::<Result<_, _>>();
        parts.map(Self).map_err(|_| format!("`{text}` is not a version such as \"0.177\" or \"latest\""))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.0.iter().map(u32::to_string).collect();
        f.write_str(&if parts.is_empty() { "latest".into() } else { parts.join(".") })
    }
}
