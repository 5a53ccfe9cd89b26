//! rolelint's answers against those of the real hosts. `tests/conformance/run` installs and isolates them.
#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::print_stdout)]

mod case;
mod codex;
mod exec_rules;
mod guard;
mod hooks;
mod instructions;
mod mock;
mod opencode;
mod roles;
mod tally;
