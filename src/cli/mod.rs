//! The command line.

mod args;
mod check;
mod generate;
mod guard;
mod init;
mod rights;
mod rules;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice, NoColor, StandardStream};

use self::args::{Cli, Command};
use crate::failure::{Failure, Result};
use crate::report::{self, WriteColor};
use crate::workspace::Project;

/// The exit code of a run that got to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Clean = 0,
    Found = 1,
}

const COULD_NOT_RUN: u8 = 2;

impl Exit {
    fn found_if(is_found: bool) -> Self {
        if is_found { Self::Found } else { Self::Clean }
    }
}

/// Runs the command in the process's arguments, and returns its exit code.
pub fn main() -> u8 {
    if let Some(code) = guard::as_hook() {
        return code;
    }
    let cli = Cli::parse();
    start_threads();
    match run(cli.command.unwrap_or(Command::Check(cli.check))) {
        Ok(exit) => exit as u8,
        Err(failure) => {
            _ = report::failure(&mut StandardStream::stderr(color_for(&io::stderr())), &failure);
            COULD_NOT_RUN
        }
    }
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Check(args) => check::run(&args),
        Command::Roles(args) => rights::roles(&args),
        Command::Diff(args) => rights::diff(&args),
        Command::Init { team } => init::run(team),
        Command::Baseline => check::baseline(),
        Command::Explain(args) => rules::explain(&args),
        Command::Lsp { stdio: _ } => Ok(Exit::found_if(!crate::lsp::serve())),
        Command::Guard(args) => guard::run(&args),
        Command::Schema(args) => generate::schema(&args),
        Command::Completions(args) => generate::completions(&args),
        Command::Test => rules::test(),
    }
}

/// This thread works too, and more than a few others cost a small run more than they save.
fn start_threads() {
    const MOST_THREADS: usize = 8;
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let threads =
        asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
}

fn color_for(stream: &impl IsTerminal) -> ColorChoice {
    if stream.is_terminal() { ColorChoice::Auto } else { ColorChoice::Never }
}

/// Writes to standard output. A reader that has seen enough and closed the pipe is no failure.
fn print(write: impl FnOnce(&mut dyn WriteColor) -> io::Result<()>) -> Result<()> {
    const BUFFER_BYTES: usize = 64 * 1024;
    let mut out: Box<dyn WriteColor> = match color_for(&io::stdout()) {
        ColorChoice::Never => Box::new(NoColor::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()))),
        choice => Box::new(BufferedStandardStream::stdout(choice)),
    };
    match write(&mut *out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::io("write the output")(error)),
        _ => Ok(()),
    }
}

/// A remark on standard error, where it can't spoil the output's format.
fn note(text: &str) {
    _ = writeln!(io::stderr(), "{}", report::for_terminal(text));
}

fn current_project() -> Result<Project> {
    Project::find(Path::new("."))
}

/// The project of these paths, and each of them from its root.
fn project_of<'a>(paths: &'a [PathBuf]) -> Result<(Project, Vec<String>)> {
    let Some(first) = paths.first() else { return Ok((current_project()?, Vec::new())) };
    let project = Project::find(first)?;
    let mut checked_folder = None;
    let relative = |path: &'a PathBuf| {
        // Files of one folder share their root, and a hook may pass thousands.
        let is_known = path.extension().is_some() && checked_folder.replace(path.parent()) == Some(path.parent());
        let is_ours = is_known || Project::find(path)?.root() == project.root();
        project.relative(path).filter(|_| is_ours).ok_or_else(|| {
            let message = format!("{} belongs to another project than {}", path.display(), first.display());
            Failure::request(message).with_help("check each project in a run of its own")
        })
    };
    let paths = paths.iter().map(relative).collect::<Result<_>>()?;
    Ok((project, paths))
}
