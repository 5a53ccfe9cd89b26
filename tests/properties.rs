//! What holds for any repository, tried on seeded mixes of the rules' examples.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

use std::collections::BTreeMap;

use codespan_reporting::term::termcolor::NoColor;
use fastrand::Rng;
use rolelint::engine::{self, Report, Rules};
use rolelint::report::{self, Format, Options};
use rolelint::workspace::Snapshot;

type Files = BTreeMap<String, String>;

const SPLINTERS: [&str; 16] =
    ["я", "😀", "İ", "\r\n", "\n", "\r", "\u{FEFF}", "\\", "\"", "'", "`", "|", "[", ": ", "---\n", "\t"];

fn examples() -> Vec<Files> {
    let all = Rules::built_in().iter().flat_map(|rule| rule.examples().unwrap()).collect::<Vec<_>>();
    all.into_iter()
        .map(|example| example.value.files.0.into_iter().map(|(path, text)| (path.value, text)).collect())
        .collect()
}

/// Several examples in one repository, some of them in folders, with a few slips of the hand.
fn mixed(examples: &[Files], count: usize, random: &mut Rng) -> Files {
    let mut files = Files::new();
    for _ in 0..count {
        let folder = ["", "", "api/", "веб/"][random.usize(..4)];
        let example = examples[random.usize(..examples.len())].iter();
        files.extend(example.map(|(path, text)| (format!("{folder}{path}"), text.clone())));
    }
    files.retain(|path, _| !path.ends_with("/rolelint.toml"));
    for (_, text) in files.iter_mut().filter(|(path, _)| *path != "rolelint.toml") {
        for _ in 0..random.usize(..3) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3));
            text.replace_range(start..end, SPLINTERS[random.usize(..SPLINTERS.len())]);
        }
    }
    files
}

fn printed(report: &Report, format: Format) -> String {
    let mut out = NoColor::new(Vec::new());
    report::write(&mut out, report, Options { format, all: true, way_to_root: "" }).unwrap();
    String::from_utf8(out.into_inner()).unwrap()
}

#[test]
fn every_span_lies_in_its_file_and_between_characters() {
    let (examples, mut random, mut spans) = (examples(), Rng::with_seed(1), 0);
    for _ in 0..300 {
        let files = mixed(&examples, 3, &mut random);
        // A policy may name a registry that another example has replaced.
        let Ok(report) = engine::check(&Snapshot::in_memory(files.clone())) else { continue };
        for place in report.findings.iter().flat_map(|finding| finding.places()) {
            let text = &files[place.path()];
            let marked = text.strip_prefix('\u{FEFF}').unwrap_or(text).get(place.span.range());
            assert_eq!(marked, Some(place.text()), "{place:?} in {files:?}");
            spans += 1;
        }
        for format in [Format::Text, Format::Json, Format::Sarif] {
            assert!(!printed(&report, format).is_empty());
        }
    }
    assert!(spans > 500, "{spans}");
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let (examples, mut random) = (examples(), Rng::with_seed(2));
    let pools = [1, 2, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for _ in 0..15 {
        let mut files = mixed(&examples, 40, &mut random);
        files.remove("rolelint.toml");
        let check = || printed(&engine::check(&Snapshot::in_memory(files.clone())).unwrap(), Format::Sarif);
        let [one, two, seven] = pools.each_ref().map(|pool| pool.install(check));
        assert!(one.contains("ruleId") && one == two && one == seven, "{files:?}");
    }
}
