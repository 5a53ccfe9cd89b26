//! Reasons why rolelint could not run, as opposed to findings.

use crate::keyword::closest;
use crate::source::Place;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Failure {
    /// A policy, rule or baseline file that can't be used.
    #[error("{message}")]
    BadFile {
        message: String,
        place: Place,
        #[help]
        help: Option<String>,
    },

    #[error("{message}")]
    BadRequest {
        message: String,
        #[help]
        help: Option<String>,
    },

    #[error("found no agent setup in {root}")]
    #[diagnostic(help(
        "rolelint looks for agent profiles, host settings, instruction files such as AGENTS.md, and task cards; \
         `rolelint init --team` writes a team to start from"
    ))]
    NoSetup { root: String },

    #[error("{root} is not in a git checkout")]
    NotACheckout { root: String },

    #[error("git knows no revision `{revision}`")]
    UnknownRevision {
        revision: String,
        #[help]
        help: &'static str,
    },

    #[error("could not {doing}")]
    Io {
        doing: String,
        #[source]
        cause: std::io::Error,
    },
}

impl Failure {
    pub fn in_file(place: Place, message: impl Into<String>) -> Self {
        Self::BadFile { message: message.into(), place, help: None }
    }

    pub fn request(message: impl Into<String>) -> Self {
        Self::BadRequest { message: message.into(), help: None }
    }

    pub fn io(doing: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { doing: doing.into(), cause }
    }

    pub fn with_help(mut self, text: impl Into<String>) -> Self {
        if let Self::BadFile { help, .. } | Self::BadRequest { help, .. } = &mut self {
            *help = Some(text.into());
        }
        self
    }

    /// Adds the name that was probably meant, or else the choices if they are few.
    pub fn suggesting<'a>(self, typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        const MOST_LISTED: usize = 24;
        let choices: Vec<_> = choices.into_iter().collect();
        match closest(typed, choices.iter().copied()) {
            Some(meant) => self.with_help(format!("did you mean `{meant}`?")),
            None if (1..=MOST_LISTED).contains(&choices.len()) => {
                self.with_help(format!("use one of `{}`", choices.join("`, `")))
            }
            None => self,
        }
    }

    pub fn place(&self) -> Option<&Place> {
        if let Self::BadFile { place, .. } = self { Some(place) } else { None }
    }
}
