//! What the fuzz targets share.

use std::sync::Once;

use codespan_reporting::term::termcolor::NoColor;
use rolelint::engine;
use rolelint::report::{self, Options};
use rolelint::workspace::Snapshot;

const TEAM: [(&str, &str); 3] = [
    (".claude/agents/backend.md", "---\nname: backend\ndescription: Builds.\nmodel: opus\n---\nPush it.\n"),
    (".claude/agents/tester.md", "---\nname: tester\ndescription: Tests.\ntools: Read\n---\n"),
    (".claude/agents/orchestrator.md", "---\nname: orchestrator\ndescription: Leads.\n---\n"),
];

/// Checks a small team with these files added, and prints the outcome. Only a panic or a hang is a fault.
pub fn check<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) {
    // Other threads would make the coverage of an input differ from run to run.
    static ONE_THREAD: Once = Once::new();
    ONE_THREAD.call_once(|| _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global());
    let mut out = NoColor::new(std::io::sink());
    let printed = match engine::check(&Snapshot::in_memory(TEAM.into_iter().chain(files))) {
        Ok(found) => report::write(&mut out, &found, Options::default()),
        Err(failure) => report::failure(&mut out, &failure),
    };
    printed.expect("every span can be drawn");
}
