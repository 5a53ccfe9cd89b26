//! `rolelint guard`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic;
use std::path::Path;

use clap::Args;

use super::{Exit, current_project, note, print};
use crate::failure::{Failure, Result};
use crate::guard::{self, Call, HOOKS_FILE};

const ALLOW: u8 = 0;
/// The only code that stops a call, and only together with text on standard error.
const BLOCK: u8 = 2;

#[derive(Debug, Args)]
pub struct Guard {
    /// Add the hook to .codex/hooks.json, keeping what is there
    #[arg(long)]
    install: bool,
}

/// Answers a hook's call, if that is what this process is for. It comes before the argument parser, whose errors
/// would block the main thread too.
pub fn as_hook() -> Option<u8> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let (command, flags) = args.split_first()?;
    let is_for_a_person = |flag: &OsString| flag == "--install" || flag == "--help" || flag == "-h";
    if command != "guard" || flags.iter().any(is_for_a_person) || io::stdin().is_terminal() {
        return None;
    }
    let verdict = panic::catch_unwind(|| answer(flags));
    let Err(reason) = verdict.unwrap_or_else(|_| Err("it crashed, so the call is blocked".into())) else {
        return Some(ALLOW);
    };
    note(&format!("rolelint guard: {reason}"));
    Some(BLOCK)
}

fn answer(flags: &[OsString]) -> Result<(), String> {
    let mut input = Vec::new();
    let call = io::stdin().read_to_end(&mut input).map_err(|error| error.to_string()).and_then(|_| Call::read(&input));
    match (call, flags.first()) {
        (Ok(None), _) => Ok(()),
        (_, Some(flag)) => Err(format!("it has no option `{}`. Correct the hook in {HOOKS_FILE}.", flag.display())),
        (Err(cause), None) => Err(format!("the hook's input can't be read ({cause}), so the call is blocked.")),
        (Ok(Some(call)), None) => {
            // The readers' parallel loops then run right here, and no thread is started.
            _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
            guard::judge(&call, Path::new("."))
        }
    }
}

pub fn run(args: &Guard) -> Result<Exit> {
    if !args.install {
        let failure = Failure::request("the guard reads a tool call from Codex on standard input");
        return Err(failure.with_help("`rolelint guard --install` sets that up"));
    }
    let installed = guard::install(&current_project()?)?;
    print(|out| {
        match &installed.already_in {
            Some(path) => writeln!(out, "The guard is already in {path}.")?,
            None => writeln!(out, "Added the guard to {HOOKS_FILE}. Commit that file.")?,
        }
        writeln!(out, "{}", guard::TRUST_NOTICE)
    })?;
    if let Some(obstacle) = installed.obstacle {
        note(&format!("warning: the guard won't run yet: {obstacle}"));
    }
    Ok(Exit::Clean)
}
