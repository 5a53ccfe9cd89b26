//! The docs against the product. `UPDATE_DOCS=1` rewrites what is generated.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::Outcome;
use pulldown_cmark::{Event, Parser, Tag};
use rolelint::engine::Rules;

fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir(top().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([top().join("README.md")]).collect()
}

fn read(page: &Path) -> String {
    fs::read_to_string(page).unwrap_or_default().replace("\r\n", "\n")
}

fn assert_current(page: &Path, expected: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(page, expected).unwrap();
    }
    assert!(read(page) == expected, "{} is out of date: run `UPDATE_DOCS=1 cargo test --test docs`", page.display());
}

#[test]
fn the_rule_list_is_that_of_the_rule_files() {
    let mut list = Vec::new();
    rolelint::report::explain::markdown(&mut list, &Rules::built_in()).unwrap();
    assert_current(&top().join("docs/rules.md"), &String::from_utf8(list).unwrap());
}

/// The commands of a transcript, each followed by what it prints today.
fn replay(transcript: &str) -> String {
    let (mut folder, mut replayed) = (top().to_owned(), String::new());
    for line in transcript.lines().filter(|line| line.starts_with("$ ")) {
        replayed.extend([line, "\n"]);
        match line.split(' ').collect::<Vec<_>>()[1..] {
            ["cd", to] => folder.push(to),
            ["rolelint", ref args @ ..] => {
                let mut command = Command::new(env!("CARGO_BIN_EXE_rolelint"));
                replayed += &Outcome::of(command.args(args).current_dir(&folder)).stdout;
            }
            _ => panic!("a transcript may only change the folder and run rolelint: {line}"),
        }
    }
    replayed
}

#[test]
fn transcripts_of_the_sample_teams_are_real_output() {
    const OPENING: &str = "```console\n";
    for page in pages().iter().filter(|page| read(page).contains(OPENING)) {
        let current = |part: &str| match part.split_once("```\n") {
            Some((transcript, rest)) if transcript.starts_with("$ ") && transcript.contains(" testdata/") => {
                format!("{}```\n{rest}", replay(transcript))
            }
            _ => part.to_owned(),
        };
        assert_current(page, &read(page).split(OPENING).map(current).collect::<Vec<_>>().join(OPENING));
    }
}

#[test]
fn the_first_command_of_the_readme_passes() {
    assert!(replay("$ rolelint check --strict testdata/compliant").contains("No findings in 4 files"));
}

#[test]
fn links_lead_to_files() {
    let mut broken = Vec::new();
    for page in pages() {
        for event in Parser::new(&read(&page)) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
                && !page.with_file_name(dest_url.split('#').next().unwrap()).exists()
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
