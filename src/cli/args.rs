//! Commands and flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::report::{Format, changes, roles};

/// Works out what each AI-agent role in a repository can really do, and fails when that breaks the team's policy.
///
/// Exit codes: 0 no errors, 1 errors found, 2 could not run.
#[derive(Debug, Parser)]
#[command(name = "rolelint", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: Check,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Check profiles, settings, instructions and task cards (the default)
    Check(Check),
    /// Show what each role can really do on each host
    Roles(Roles),
    /// Show the rights gained and lost since a revision; exit 1 if any widened
    Diff(Diff),
    /// List the rules, or show one with its examples
    Explain(Explain),
    /// Run the examples in the project's own rule files
    Test,
    /// Write rolelint.toml from what is there; overwrites nothing
    Init {
        /// Also write a seven-role Codex team, with its registry, card template and guard
        #[arg(long)]
        team: bool,
    },
    /// Record today's findings, so that `check` reports only new ones
    Baseline,
    /// Run the language server on standard input and output
    Lsp {
        /// Changes nothing; some editors always pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Check one Codex tool call, as a hook that makes read-only real
    Guard(super::guard::Guard),
    /// Print the JSON Schema of the policy file or of a rule file
    Schema(super::generate::Schema),
    /// Print a shell's completion script
    Completions(super::generate::Completions),
}

#[derive(Debug, Args)]
pub struct Check {
    /// Report only findings with a label in these files or folders; the whole setup is still read
    pub paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Show every finding, not only the first few of each rule
    #[arg(long)]
    pub all: bool,
    /// Check what is staged in git, in place of the work tree
    #[arg(long, conflicts_with_all = ["fix", "diff", "card"])]
    pub staged: bool,
    /// Make the mechanical repairs, then report what is left
    #[arg(long)]
    pub fix: bool,
    /// Show the repairs as a diff and change nothing; exit 1 if there are any
    #[arg(long, conflicts_with = "format")]
    pub diff: bool,
    /// Hold the current change to this card's paths
    #[arg(long, value_name = "ID")]
    pub card: Option<String>,
    /// With --card: the revision at which the change starts [default: HEAD]
    #[arg(long, value_name = "REF", requires = "card")]
    pub since: Option<String>,
}

#[derive(Debug, Args)]
pub struct Roles {
    /// Only this role, with the lines that give it each right
    pub name: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    pub format: roles::Format,
}

#[derive(Debug, Args)]
pub struct Diff {
    /// The revision to compare the work tree with
    #[arg(value_name = "REF", default_value = "HEAD")]
    pub since: String,
    #[arg(long, value_enum, default_value_t)]
    pub format: changes::Format,
}

#[derive(Debug, Args)]
pub struct Explain {
    pub rule: Option<String>,
    /// List the kinds of fact that rules can test, with their fields
    #[arg(long, conflicts_with = "rule")]
    pub facts: bool,
    /// With --facts: also the private kinds, which may change in any release
    #[arg(long, requires = "facts")]
    pub all: bool,
    /// Print the rule's file, to copy and change
    #[arg(long, requires = "rule")]
    pub source: bool,
}
