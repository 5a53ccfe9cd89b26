//! Every built-in rule against its own examples.

use rolelint::engine::{Rules, Verdict, try_examples};

#[test]
fn every_rule_has_a_bad_and_a_good_example_and_they_hold() {
    let rules = Rules::built_in();
    let mut faults = Vec::new();
    for rule in rules.iter() {
        let trials = try_examples(rule, &rules).unwrap();
        for verdict in [Verdict::Bad, Verdict::Good] {
            if !trials.iter().any(|trial| trial.example.value.verdict == verdict) {
                faults.push(format!("{} has no {verdict} example", rule.id));
            }
        }
        for trial in trials.iter().filter(|trial| !trial.passed()) {
            let said: Vec<_> = trial.findings.iter().map(|finding| &finding.message).collect();
            faults.push(format!("{}:{} got {said:?}", trial.example.place.path(), trial.example.place.start().line));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_finding_says_what_to_do() {
    let rules = Rules::built_in();
    for rule in rules.iter() {
        assert!(!rule.why.is_empty(), "{}", rule.id);
        for finding in try_examples(rule, &rules).unwrap().iter().flat_map(|trial| &trial.findings) {
            assert!(!finding.help.is_empty() && !finding.message.contains("``"), "{}: {}", rule.id, finding.message);
        }
    }
}
