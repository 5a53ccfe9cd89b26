//! Acceptance criteria, and the evidence for them.

use super::Reader;
use super::paths::{looks_like_path, unmarked};
use crate::cards::layout::{Grid, Purpose};
use crate::cards::vocabulary::{self, Column, List, Meaning};
use crate::cards::{ids, text};
use crate::model::card::{Basis, Card, Criterion, Evidence, Field, Mark};

/// Criteria that one range such as `AC1–AC9` may cover.
const LONGEST_RANGE: u32 = 100;

/// Words that a description of a check needs at least, where it names no command, file or figure.
const FEWEST_WORDS: usize = 4;

impl Reader<'_> {
    pub(super) fn add_criteria_and_evidence(&self, card: &mut Card) {
        let mut ticks = Vec::new();
        let mut add = |whole: &str, label: Option<&str>, wording: &str| {
            let label = label.map_or_else(|| (card.criteria.len() + 1).to_string(), str::to_owned);
            let is_filled_in = !vocabulary::is_nothing(wording) && !text::is_blank_to_fill(wording);
            let criterion = Criterion { place: self.page.place(whole), label, wording: text::fold(wording) };
            card.criteria.extend(is_filled_in.then_some(criterion));
        };
        for item in self.entries(Field::Criteria).flat_map(|entry| &entry.items).flat_map(|item| item.split("<br>")) {
            let (tick, item) = text::checkbox(item.trim());
            let (label, wording) = ids::criterion_label(item).map_or((None, item), |(label, rest)| (Some(label), rest));
            add(item, label, wording);
            ticks.push(tick == Some(true));
        }
        // Below a list of criteria, a table with results is their evidence.
        let adds_criteria = |grid: &Grid<'_>| ticks.is_empty() || !grid.has_results();
        for (_, grid) in self.layout.grids.iter().filter(|(it, grid)| *it == Purpose::Criteria && adds_criteria(grid)) {
            for row in &grid.rows {
                let labelled = row.cells.iter().take(2).find_map(|cell| ids::criterion_label(cell));
                let is_wording = |cell: &&str| ids::criterion_label(cell).is_none() && !cell.is_empty();
                let named = grid.cells(row, Column::Criterion).chain(row.cells.iter().copied()).find(is_wording);
                let wording = labelled.map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).or(named);
                add(row.whole, labelled.map(|(label, _)| label), wording.unwrap_or_default());
            }
        }
        card.is_ticked = !ticks.is_empty() && ticks.iter().all(|tick| *tick);
        for (purpose, grid) in &self.layout.grids {
            // Beside the criteria, a column of evidence with no results is a plan.
            if *purpose == Purpose::Evidence || (*purpose == Purpose::Criteria && grid.has_results()) {
                card.evidence.extend(self.tabled_evidence(grid));
            }
        }
        card.evidence.extend(card.criteria.iter().filter_map(|criterion| self.evidence_within(criterion)));
        let items = self.anywhere(Field::Evidence).flat_map(|entry| &entry.items);
        card.evidence.extend(items.map(|item| self.listed_evidence(item)));
    }

    /// An `Evidence:` line among the details of a criterion.
    fn evidence_within(&self, criterion: &Criterion) -> Option<Evidence> {
        let item = self.page.text.get(criterion.place.span.range())?;
        let mut labels = item.lines().skip(1).filter_map(|line| Some(line.split_once(':')?.0));
        let label = labels.find(|it| self.page.vocabulary.label(it).is_some_and(|it| it.field == Field::Evidence))?;
        let proof = text::after(item, label).trim_start_matches([':', '*', ' ']);
        Some(Evidence { criteria: vec![ids::key(&criterion.label)], ..self.listed_evidence(proof) })
    }

    fn tabled_evidence(&self, grid: &Grid<'_>) -> Vec<Evidence> {
        let each = grid.rows.iter().map(|row| {
            let named: Vec<_> = grid.cells(row, Column::Criterion).collect();
            // A column of numbers may count the rows, so it matters only where no other names a label.
            let has_label = named.iter().any(|cell| ids::criterion_label(cell).is_some());
            let numbers = grid.cells(row, Column::Number).filter(|_| !has_label);
            let proofs = || grid.cells_or_spare(row, Column::Proof).chain(grid.cells(row, Column::Note));
            let stated = grid.cell(row, Column::Status).into_iter().chain(grid.cell(row, Column::Result));
            let in_proof = || proofs().filter(|_| !grid.has_results()).find_map(mark_within);
            Evidence {
                place: self.page.place(row.whole),
                criteria: named.into_iter().chain(numbers).flat_map(criteria_named).collect(),
                basis: grid
                    .cells(row, Column::Proof)
                    .map(basis)
                    .min()
                    .or(proofs().map(basis).min())
                    .unwrap_or(Basis::Nothing),
                result: failure_in(grid.cells_or_spare(row, Column::Proof).chain(grid.cell(row, Column::Result)))
                    .or_else(|| stated.filter_map(|cell| mark(cell).or_else(|| mark_within(cell))).max())
                    .or_else(in_proof),
            }
        });
        each.collect()
    }

    /// `AC1: `pytest -k idle` — PASS`, with the result anywhere in it.
    fn listed_evidence(&self, item: &str) -> Evidence {
        let (_, unboxed) = text::checkbox(item);
        let after_mark = unboxed.split_once(' ').filter(|(first, _)| mark(first).is_some()).map_or(unboxed, |it| it.1);
        let (criteria, proof) = match ids::criterion_label(after_mark) {
            Some((_, rest)) => (labels(after_mark), rest),
            None => (Vec::new(), after_mark),
        };
        let result = failure_in([proof]).or_else(|| mark_within(unboxed));
        Evidence { place: self.page.place(item), criteria, basis: basis(proof), result }
    }
}

/// The keys of the labels in a cell, or else its wording.
fn criteria_named(cell: &str) -> Vec<String> {
    Some(labels(cell)).filter(|labels| !labels.is_empty()).unwrap_or_else(|| vec![text::fold(cell)])
}

/// The keys of the labels that a text starts with: `AC1, AC2` or `AC1–AC3`.
fn labels(written: &str) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    let (mut rest, mut is_range) = (written, false);
    let number = |key: &str| key.trim_start_matches(char::is_alphabetic).parse::<u32>().ok();
    while let Some((label, _)) = ids::criterion_label(rest) {
        let key = ids::key(label);
        if let Some((from, to)) = keys.last().and_then(|last| number(last)).zip(number(&key)).filter(|_| is_range) {
            let prefix = key.trim_end_matches(|c: char| c.is_ascii_digit());
            keys.extend((from..to).skip(1).take(LONGEST_RANGE as usize).map(|between| format!("{prefix}{between}")));
        }
        keys.push(key);
        rest = text::after(rest, label).trim_start_matches(['*', '`']);
        is_range = rest.starts_with(['-', '–', '—']) || rest.starts_with("..");
        let joined = rest.trim_start().split_once(' ').filter(|(word, _)| vocabulary::is_in(List::Joiners, word));
        match joined {
            Some((_, next)) => rest = next,
            None if is_range || rest.trim_start().starts_with([',', '/', '+', '&']) => {}
            None => break,
        }
    }
    keys
}

/// The result that a cell starts with.
fn mark(cell: &str) -> Option<Mark> {
    let head = text::pieces(cell).first().map_or("", |piece| piece.text);
    let by_sign = || match cell.trim_start_matches(['*', '`']).chars().next()? {
        '✅' | '✔' | '✓' | '☑' | '🟢' => Some(Mark::Pass),
        '❌' | '✗' | '✘' | '✖' | '🔴' => Some(Mark::Fail),
        '+' if cell.len() == 1 => Some(Mark::Pass),
        _ => (text::checkbox(cell) == (Some(true), "")).then_some(Mark::Pass),
    };
    vocabulary::meaning(&text::fold(head)).result.or_else(by_sign)
}

/// The worst result that a text mentions outside code. Words in capitals come before the others.
fn mark_within(written: &str) -> Option<Mark> {
    let mut found = Vec::new();
    for part in text::outside_code(written) {
        let words: Vec<_> = text::words(part).collect();
        for (index, word) in words.iter().enumerate() {
            let before = index.checked_sub(1).map(|at| words[at]);
            let result = |phrase: &str| vocabulary::meaning(&text::fold(phrase)).result;
            let is_shouted = !word.contains(char::is_lowercase);
            let is_answer = || vocabulary::is_in(List::Yes, word) || vocabulary::is_in(List::Nothing, word);
            let is_none_of = before.is_some_and(|before| before == "0" || vocabulary::is_in(List::Nothing, before));
            let alone = result(word).filter(|mark| is_shouted || !(is_none_of || is_answer() || *mark == Mark::NotRun));
            let is_denied = || {
                let negation =
                    words[index.saturating_sub(2)..index].iter().find(|it| vocabulary::is_in(List::Negations, it));
                negation.is_some_and(|it| text::through(part, it, word).chars().all(|c| c.is_alphabetic() || c == ' '))
            };
            let alone =
                alone.map(|mark| if mark == Mark::Pass && !is_shouted && is_denied() { Mark::Fail } else { mark });
            let mark = before.and_then(|before| result(text::through(part, before, word))).or(alone);
            found.extend(mark.map(|mark| (is_shouted, mark)));
        }
        found.extend(
            part.split_whitespace().filter(|word| text::bare(word).is_empty()).filter_map(mark).map(|it| (true, it)),
        );
    }
    found.into_iter().max().map(|(_, mark)| mark)
}

/// A test runner's own count, such as `2 failed`, beats the result that is written beside it.
fn failure_in<'t>(proofs: impl IntoIterator<Item = &'t str>) -> Option<Mark> {
    let has = |list, part: &str| text::words(part).any(|word| vocabulary::is_in(list, word));
    let counts_failures = |clause: &str| {
        let words = text::words(clause).filter(|word| !vocabulary::is_in(List::Counted, word));
        let mut words = words.skip_while(|word| word.parse::<u32>().is_err());
        let is_count = words.next().is_some_and(|count| !count.trim_start_matches('0').is_empty());
        // In "3 failed logins" the word describes something else.
        is_count
            && words.next().is_some_and(|word| vocabulary::is_in(List::Failures, word))
            && words.next().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit()))
    };
    let fails = |proof: &str| {
        // Of two runs with an arrow between them, the later counts.
        let last = proof.rsplit(['→', '>']).next().unwrap_or(proof);
        let mut clauses = last.split([',', ';', ':', '(', ')', '`', '—', '–', '/', '|']);
        clauses.any(counts_failures) && !text::outside_code(proof).any(|part| has(List::Foreseen, part))
    };
    proofs.into_iter().any(fails).then_some(Mark::Fail)
}

fn basis(proof: &str) -> Basis {
    let said: Vec<Meaning> =
        text::outside_code(proof).flat_map(text::words).map(|word| vocabulary::meaning(&text::fold(word))).collect();
    let says = |list| said.iter().any(|word| word.is_in(list));
    // `backend/tests/summary.py` tells nothing, so only whole words count here.
    let plain: Vec<_> = text::outside_code(proof).flat_map(str::split_whitespace).collect();
    let has = |list, words: &[&str]| words.iter().any(|word| vocabulary::is_in(list, word));
    // The two have to stand together: "backend says", "summary from the agent".
    let is_told = |at: usize| {
        let around = &plain[at.saturating_sub(1)..plain.len().min(at + 4)];
        let seconds_proof =
            || has(List::Confirming, &plain[at..=at]) && names_artifact(text::through(proof, &proof[..0], plain[at]));
        has(List::Telling, &plain[at..=at]) && has(List::Tellers, around) && !seconds_proof()
    };
    let is_hearsay = (0..plain.len()).any(is_told);
    let is_described = said.len() >= FEWEST_WORDS || proof.contains(|c: char| c.is_ascii_digit());
    match () {
        () if vocabulary::is_nothing(proof) => Basis::Nothing,
        () if is_hearsay => Basis::Summary,
        () if names_artifact(proof) || (is_described && !says(List::Telling) && !says(List::Vague)) => {
            Basis::Reproducible
        }
        () => Basis::Summary,
    }
}

/// Whether a text names a command, a tool or a file.
fn names_artifact(proof: &str) -> bool {
    let is_artifact =
        |word: &str| looks_like_path(unmarked(word.trim_end_matches([':', ',']))) || word.contains(['_', '=']);
    proof.split('`').skip(1).step_by(2).any(|code| !code.trim().is_empty())
        || text::outside_code(proof).flat_map(text::words).any(|word| vocabulary::is_in(List::Tools, word))
        || proof.split_whitespace().map(text::bare).any(is_artifact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn someones_word_is_a_summary() {
        let summaries =
            ["the subagent says `pytest` passed", "looks good to me", "по словам исполнителя, 3 теста", "checked"];
        summaries.iter().for_each(|proof| assert_eq!(basis(proof), Basis::Summary, "{proof}"));
        let proofs =
            ["`pytest` summary: 3 passed", "make test", "backend/tests/summary.py", "Opened the page, saw the version"];
        proofs.iter().for_each(|proof| assert_eq!(basis(proof), Basis::Reproducible, "{proof}"));
    }

    #[test]
    fn the_worst_result_in_a_line_counts() {
        assert_eq!(mark_within("`pytest -k fail`: 3 passed, 0 failed"), Some(Mark::Pass));
        assert_eq!(mark_within("2 passed, 1 failed"), Some(Mark::Fail));
        assert_eq!(mark_within("login fails with 401 — PASS"), Some(Mark::Pass));
        assert_eq!(mark_within("did not pass"), Some(Mark::Fail));
        assert_eq!(mark_within("no errors, passed"), Some(Mark::Pass));
        assert_eq!(mark_within("тест не пройден"), Some(Mark::Fail));
    }

    #[test]
    fn one_row_may_name_several_criteria() {
        assert_eq!(labels("AC1–AC3, AC-5 and AC7: 9 tests"), ["ac1", "ac2", "ac3", "ac5", "ac7"]);
    }
}
