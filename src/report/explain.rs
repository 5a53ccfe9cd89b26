//! Rules and facts, described from their own definitions.

use std::io;

use super::escape::for_terminal;
use super::{WriteColor, text};
use crate::engine::{Rule, Rules, Text, Trial, Verdict};
use crate::facts::{self, Kind};
use crate::model::policy::Level;

pub fn list(out: &mut dyn io::Write, rules: &Rules) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.id.chars().count()).max().unwrap_or_default();
    let mut group = "";
    for (rule, level) in rules.with_levels() {
        if rule.group != group {
            writeln!(out, "{}{}", if group.is_empty() { "" } else { "\n" }, for_terminal(&rule.group))?;
            group = &rule.group;
        }
        writeln!(out, "  {:width$}  {level:7}  {}", for_terminal(&rule.id), for_terminal(&rule.summary.value))?;
    }
    writeln!(out, "\n`rolelint explain RULE` shows one rule with its examples.")
}

/// The rule list of the manual.
pub fn markdown(out: &mut dyn io::Write, rules: &Rules) -> io::Result<()> {
    writeln!(
        out,
        "# Rules\n\n`rolelint explain RULE` shows a rule with its examples. This page is generated from the rule files."
    )?;
    let mut group = "";
    for (rule, level) in rules.with_levels() {
        if rule.group != group {
            writeln!(out, "\n## {}\n\n| Rule | Level | Finds | Why |\n|---|---|---|---|", rule.group)?;
            group = &rule.group;
        }
        let cell = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
        let fix = if rule.has_fix() { ", fixable" } else { "" };
        writeln!(out, "| `{}` | {level}{fix} | {} | {} |", rule.id, cell(&rule.summary.value), cell(&rule.why))?;
    }
    Ok(())
}

pub fn rule(out: &mut dyn WriteColor, rule: &Rule, level: Level, trials: &[Trial]) -> io::Result<()> {
    let origin = match &rule.text {
        Text::BuiltIn(_) => "built in",
        Text::Project(source) => &source.path,
    };
    let fix = if rule.has_fix() { ", fixable" } else { "" };
    lines(out, "", &format!("{} ({}, {level}{fix}, {origin})\n{}", rule.id, rule.group, rule.summary.value))?;
    if !rule.why.is_empty() {
        writeln!(out)?;
        wrapped(out, &rule.why)?;
    }
    for Trial { example, findings } in trials {
        let verdict = if example.value.verdict == Verdict::Bad { "Bad" } else { "Good" };
        let note = example.value.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        lines(out, "", &format!("\n{verdict}{note}"))?;
        for (path, contents) in &example.value.files.0 {
            lines(out, "  ", &path.value)?;
            lines(out, "    | ", contents)?;
        }
        findings.iter().try_for_each(|finding| lines(out, "  => ", &finding.message))?;
    }
    Ok(())
}

/// A failed example, with what the rule reported on it.
pub fn failed_trial(out: &mut dyn WriteColor, rule: &Rule, trial: &Trial) -> io::Result<()> {
    let what = if trial.findings.is_empty() { "stays quiet on a bad example" } else { "fires on a good example" };
    text::failure(
        out,
        &crate::failure::Failure::in_file(trial.example.place.clone(), format!("`{}` {what}", rule.id)),
    )?;
    trial.findings.iter().try_for_each(|finding| text::draw(out, finding))
}

/// The public kinds of fact, or with `all` the private ones too.
pub fn facts(out: &mut dyn io::Write, all: bool) -> io::Result<()> {
    for kind in facts::kinds().filter(|kind| all || kind.is_public) {
        let Kind { name, doc, fields, .. } = kind;
        writeln!(out, "{name}{}:{doc}", if kind.is_public { "" } else { " (private)" })?;
        let width = fields.iter().map(|field| field.name.len()).max().unwrap_or_default();
        for field in *fields {
            let optional = if field.shape.is_optional { ", optional" } else { "" };
            let place = if field.shape.has_place { ", has a place" } else { "" };
            writeln!(out, "  {:width$}  {}{optional}{place}.{}", field.spelling(), field.shape, field.doc)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn lines(out: &mut dyn io::Write, indent: &str, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", format!("{indent}{}", for_terminal(line)).trim_end()))
}

fn wrapped(out: &mut dyn io::Write, text: &str) -> io::Result<()> {
    const WIDTH: usize = 78;
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() && line.chars().count() + word.chars().count() > WIDTH {
            lines(out, "", &std::mem::take(&mut line))?;
        }
        line.extend([word, " "]);
    }
    lines(out, "", &line)
}
