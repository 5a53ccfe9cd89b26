//! Results as text for people and for other programs.

pub mod changes;
mod escape;
pub mod explain;
mod github;
mod gitlab;
mod json;
pub mod patch;
pub mod roles;
mod sarif;
mod snippet;
mod text;

use std::io;

pub use codespan_reporting::term::termcolor::WriteColor;
pub use escape::{code_span, for_markdown, for_terminal, table_code};
pub use text::{counted, failure};

use crate::engine::Report;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Snippets of the source, for people
    #[default]
    Text,
    /// One line for each finding
    Short,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// A GitLab code quality report
    Gitlab,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    pub format: Format,
    /// In text, show every finding, not only the first few of each rule.
    pub all: bool,
    /// From the top of the git checkout to the root. Forges take paths from the top.
    pub way_to_root: &'a str,
}

pub fn write(out: &mut dyn WriteColor, report: &Report, options: Options<'_>) -> io::Result<()> {
    match options.format {
        Format::Text => text::full(out, report, options.all),
        Format::Short => text::short(out, report),
        Format::Json => json::write(out, report),
        Format::Sarif => sarif::write(out, report, options.way_to_root),
        Format::Github => github::write(out, report, options.way_to_root),
        Format::Gitlab => gitlab::write(out, report, options.way_to_root),
    }
}

fn write_json(out: &mut dyn io::Write, value: &impl serde::Serialize) -> io::Result<()> {
    let mut bytes = serde_json::to_vec(value)?;
    bytes.push(b'\n');
    out.write_all(&bytes)
}
