//! Compares two sets of answers, and keeps count.

use std::collections::{BTreeMap, BTreeSet};

use crate::case::Case;

/// By question. A question that only one side answers is a disagreement.
pub type Answers = BTreeMap<String, String>;

/// What rolelint says where it reports that it can't tell. That is counted, but is no disagreement.
pub const UNKNOWN: &str = "unknown";

/// Under this key the host gives its reasons, which are shown but not compared.
pub const REMARKS: &str = "remarks";

/// The question that decides whether there are others.
pub const STARTS: &str = "starts";

pub fn refusal(remarks: &str) -> Answers {
    only(STARTS, "no").into_iter().chain(only(REMARKS, remarks)).collect()
}

pub fn only(question: &str, answer: &str) -> Answers {
    Answers::from([(question.to_owned(), answer.to_owned())])
}

/// Lists each disagreement, and fails if there is one. `ask` gives rolelint's answers, then the host's.
pub fn compare(subject: &str, kinds: &[(&str, Vec<Case>)], mut ask: impl FnMut(&Case) -> (Answers, Answers)) {
    let mut total = 0;
    for (kind, cases) in kinds {
        let (mut answers, mut unknown, mut differing) = (0, 0, 0);
        for case in cases {
            let (ours, mut theirs) = ask(case);
            let remarks = theirs.remove(REMARKS).unwrap_or_default();
            if ours.values().any(|answer| answer == UNKNOWN) {
                unknown += 1;
                continue;
            }
            answers += theirs.len();
            let questions: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
            let differences: Vec<_> = questions.into_iter().filter(|key| ours.get(*key) != theirs.get(*key)).collect();
            if differences.is_empty() {
                continue;
            }
            differing += 1;
            println!("\n{subject}, {}:", case.name);
            let is_about_starting = ours.get(STARTS) != theirs.get(STARTS);
            for question in differences.into_iter().filter(|key| !is_about_starting || *key == STARTS).take(4) {
                let [ours, theirs] = [&ours, &theirs].map(|side| side.get(question).map_or("nothing", String::as_str));
                println!("  {question}: rolelint says {ours}, the host {theirs}");
            }
            remarks.lines().filter(|line| !line.trim().is_empty()).for_each(|line| println!("  host: {line}"));
            print!("{case}");
        }
        println!("\n{subject}: {} {kind}, {answers} answers, {unknown} cases unknown, {differing} differ", cases.len());
        assert!(answers > 0 || cases.is_empty(), "nothing was compared");
        total += differing;
    }
    assert_eq!(total, 0, "{subject}: cases that differ");
}
