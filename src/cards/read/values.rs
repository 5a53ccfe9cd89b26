//! Statuses, names, risks, grants and references to other cards.

use rustc_hash::FxHashSet;

use super::{Page, Reader};
use crate::cards::layout::Carrier;
use crate::cards::vocabulary::{self, Fit, LONGEST_LABEL, List};
use crate::cards::{ids, text};
use crate::instructions::words::has_file_extension;
use crate::keyword::{Keyword, closest};
use crate::model::card::{Field, Risk, RiskWord, Status, StatusWord};
use crate::model::fold_name;
use crate::source::Located;

/// Words in the longest phrase for a status.
const MOST_STATUS_WORDS: usize = 4;

/// Words in a phrase that still names a risk.
const MOST_RISK_WORDS: usize = 3;

/// Edits that turn a near miss into a status. One more, and "ready for validation" would be one.
const MOST_TYPOS: usize = 3;

/// Letters of a long status that give it away however it ends, as in READY_FOR_VERIFY.
const TELLING_START: usize = 15;

impl Page<'_> {
    /// `None` if the value is empty.
    pub(super) fn status(&self, value: &str) -> Option<StatusWord> {
        let cell = value.trim_start_matches('|').split('|').next()?;
        let head = text::bare(text::pieces(cell).iter().find(|piece| !text::bare(piece.text).is_empty())?.text);
        let known = self.leading_status(head).filter(|(written, _)| {
            let next = text::words(text::after(head, written)).next();
            next.is_none_or(|word| {
                word.starts_with(|c: char| c.is_ascii_digit()) || vocabulary::is_in(List::AfterStatus, word)
            })
        });
        let written = known.map_or(head, |(written, _)| written);
        let folded = if written.len() > LONGEST_LABEL { String::new() } else { text::fold(written) };
        let is_near = |status: &Status| {
            let name = text::fold(status.name());
            name.get(..TELLING_START).is_some_and(|start| folded.starts_with(start) && folded.len() <= name.len())
                || name.len().abs_diff(folded.len()) <= MOST_TYPOS
                    && strsim::osa_distance(&name, &folded) <= MOST_TYPOS.min(name.len() / 4)
        };
        let whole_is_near = || Status::FLOW.into_iter().find(is_near);
        let meant = if known.is_some() { None } else { whole_is_near() };
        Some(StatusWord {
            place: self.place(written),
            status: known.map(|(_, status)| status),
            meant,
            is_formal: vocabulary::meaning(&folded).is_in(List::Formal)
                || matches!(meant, Some(Status::Ready | Status::Accepted)),
            note: self.reason(text::after(value, written)),
        })
    }

    /// The longest status phrase that a text starts with.
    pub(super) fn leading_status<'v>(&self, text: &'v str) -> Option<(&'v str, Status)> {
        let ends: Vec<_> = text.split_whitespace().take(MOST_STATUS_WORDS).collect();
        let phrases = ends.iter().rev().map(|last| text::bare(text::through(text, &text[..0], last)));
        let mut short = phrases.filter(|phrase| phrase.len() <= LONGEST_LABEL);
        let (phrase, status) = short.find_map(|it| Some((it, self.vocabulary.status(&text::fold(it))?)))?;
        // "Accepted for hand-off" is a misspelling, not "accepted" with a remark.
        let runs_on = status == Status::Done && text::fold(text::after(text, phrase)).starts_with("for_han");
        (!runs_on).then_some((phrase, status))
    }

    /// The place of a remark, unless it is only a date or says nothing.
    pub(super) fn reason(&self, remark: &str) -> Option<crate::source::Place> {
        self.note(text::bare(remark)).filter(|_| remark.contains(char::is_alphabetic))
    }

    /// What follows a label such as "approved by" at the start of a remark.
    fn after_approval<'v>(&self, remark: &'v str) -> Option<&'v str> {
        let mut labels = remark.split_whitespace().take(2).map(|last| text::through(remark, &remark[..0], last));
        let label = labels.find(|it| self.vocabulary.label(it).is_some_and(|it| it.field == Field::ApprovedBy))?;
        Some(text::after(remark, label))
    }

    /// The names in a value, each with the remark that follows it.
    pub(super) fn names<'v>(&self, value: &'v str) -> Vec<(Located<String>, &'v str)> {
        let mut found: Vec<(Located<String>, &str)> = Vec::new();
        let is_absent = |text| vocabulary::is_nothing(text) || vocabulary::starts_with(List::Awaited, text);
        for piece in text::pieces(value).iter().filter(|piece| !is_absent(piece.text)) {
            let written = text::link_text(piece.text);
            let is_profile = written.contains('/') && has_file_extension(text::bare(written));
            let written = if is_profile { crate::paths::stem(text::bare(written)) } else { written };
            for part in written.split(['/', '+']).filter(|part| !text::is_placeholder(part)) {
                let is_filler = |word: &&str| text::bare(word).is_empty() || vocabulary::is_in(List::RoleFillers, word);
                let mut words = part.split_whitespace().filter(|word| !is_filler(word));
                let name = match (words.next(), words.next_back()) {
                    (Some(only), None) if only.starts_with('@') => only.trim_end_matches('.'),
                    (Some(first), last) => text::bare(text::through(part, first, last.unwrap_or(first))),
                    _ => text::bare(part),
                };
                let is_remark = name.split_whitespace().count() > 2 || !name.contains(char::is_alphabetic);
                match found.last_mut() {
                    Some((_, note)) if is_remark => {
                        *note = text::through(value, piece.text, &value[value.len()..]);
                        return found;
                    }
                    _ if name.contains(char::is_alphabetic) => found.push((self.located(name), piece.note)),
                    _ => {}
                }
            }
        }
        found
    }
}

/// Letters and then a number, where the card's own id has other letters.
fn is_product(name: &str, own_id: &str) -> bool {
    let letters = |id: &str| ids::key(id.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default());
    name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric) && letters(name) != letters(own_id)
}

impl Reader<'_> {
    pub(super) fn names(&self, field: Field) -> Vec<Located<String>> {
        let items = self.entries(field).flat_map(|entry| {
            // Under a heading, prose may follow the name.
            let is_name = |(index, item): &(usize, &&str)| {
                *index == 0 || entry.carrier != Carrier::Heading || !text::bare(item).contains(' ')
            };
            entry.items.iter().enumerate().filter(is_name).map(|(_, item)| item)
        });
        let mut seen = FxHashSet::default();
        let names = items.flat_map(|item| self.page.names(item)).map(|(name, _)| name);
        names.filter(|name| seen.insert(fold_name(&name.value).into_owned())).collect()
    }

    pub(super) fn risks(&self) -> Vec<RiskWord> {
        let meaning = |word: &str| vocabulary::meaning(&text::fold(word));
        let all_known = |part: &str| {
            let words = text::words(part).map(|word| (word, meaning(word)));
            let telling = words.filter(|(_, it)| !it.is_in(List::RiskFillers) && !it.is_in(List::Joiners));
            let known = telling
                .map(|(word, it)| Some(RiskWord { place: self.page.place(word), risk: Some(it.risk?), meant: None }));
            known.collect::<Option<Vec<_>>>()
        };
        let mut risks = Vec::new();
        // Beside a field, a section on risks is prose.
        let has_field = self.entries(Field::Risk).any(|entry| entry.carrier != Carrier::Heading);
        for entry in self.entries(Field::Risk).filter(|entry| !has_field || entry.carrier != Carrier::Heading) {
            for piece in entry.items.iter().flat_map(|item| text::pieces(item)) {
                let word = text::bare(piece.text);
                match all_known(piece.text) {
                    Some(known) => risks.extend(known.into_iter().chain(all_known(piece.note).unwrap_or_default())),
                    None if vocabulary::is_nothing(word) || text::is_placeholder(piece.text) => {}
                    None if entry.carrier == Carrier::Heading && word.contains(' ') => break,
                    None if text::words(word).nth(1).is_some() => match self.risks_in_phrase(word) {
                        // What follows a level, as in "low, only the docs", explains it.
                        None if !risks.is_empty() => {}
                        Some(named) if !named.is_empty() => risks.extend(named),
                        _ => risks.push(RiskWord { place: self.page.place(word), risk: None, meant: None }),
                    },
                    None => {
                        let meant = closest(word, Risk::NAMES.iter().copied()).and_then(Risk::parse);
                        risks.push(RiskWord { place: self.page.place(word), risk: None, meant });
                    }
                }
            }
        }
        risks
    }

    /// The risks in a short phrase such as "API contracts". `None` for a sentence, which may deny what it mentions.
    fn risks_in_phrase(&self, phrase: &str) -> Option<Vec<RiskWord>> {
        let words: Vec<_> = text::words(phrase).map(|word| (word, vocabulary::meaning(&text::fold(word)))).collect();
        let is_plain = words.len() <= MOST_RISK_WORDS && !words.iter().any(|(_, it)| it.is_in(List::Negations));
        let named = words.iter().filter(|(_, it)| it.risk.is_some());
        is_plain.then(|| {
            named.map(|(word, it)| RiskWord { place: self.page.place(word), risk: it.risk, meant: None }).collect()
        })
    }

    /// Those under `approved_by`, or else in a remark that closes the grants: `push (approved by Ann)`.
    pub(super) fn approvers(&self) -> Vec<Located<String>> {
        let in_remark = || {
            let last = text::pieces(self.entries(Field::Grants).last()?.items.last()?).pop()?;
            let whole =
                text::through(self.page.text, last.text, if last.note.is_empty() { last.text } else { last.note });
            let named = self.page.after_approval(last.note).or_else(|| self.page.after_approval(whole))?;
            Some(self.page.names(named).into_iter().map(|(name, _)| name).collect())
        };
        Some(self.names(Field::ApprovedBy)).filter(|names| !names.is_empty()).or_else(in_remark).unwrap_or_default()
    }

    pub(super) fn grants(&self) -> Vec<Located<String>> {
        let mut grants = Vec::new();
        for entry in self.entries(Field::Grants) {
            let pieces = entry.items.iter().flat_map(|item| text::pieces(item));
            let pieces = pieces.filter(|piece| self.page.after_approval(piece.text).is_none());
            let given = pieces.filter(|piece| piece.note.is_empty() || !vocabulary::is_nothing(piece.note));
            let is_denial = |text| vocabulary::is_nothing(text) || vocabulary::starts_with(List::Negations, text);
            let mut named: Vec<_> = given.map(|it| text::bare(it.text)).filter(|it| !is_denial(it)).collect();
            let is_sure = entry.label.fit == Fit::Sure;
            if is_sure && entry.carrier == Carrier::Heading {
                named.retain(|item| vocabulary::starts_with(List::Actions, item.trim_start_matches("git ")));
            }
            if is_sure || named.iter().all(|word| vocabulary::is_in(List::Actions, word)) {
                grants.extend(named.into_iter().map(|word| self.page.located(word)));
            }
        }
        grants
    }

    /// The ids that a field lists. Prose in their place goes to `doubts`.
    pub(super) fn references(
        &self,
        field: Field,
        own_id: &str,
        doubts: &mut Vec<Located<String>>,
    ) -> Vec<Located<String>> {
        let mut found = Vec::new();
        for entry in self.entries(field) {
            for item in entry.items.iter().map(|item| text::checkbox(item).1) {
                for piece in text::pieces(item).iter().filter(|piece| !vocabulary::is_nothing(piece.text)) {
                    let whole = text::bare(piece.text);
                    let whole = whole.strip_suffix(".md").map_or(whole, crate::paths::file_name);
                    let is_id = |word: &str| ids::leading(word).is_some_and(|id| text::after(word, id).is_empty());
                    let words = || whole.split_whitespace().map(text::bare);
                    let is_name =
                        !whole.contains(' ') && (entry.carrier != Carrier::Heading || ids::leading(whole).is_some());
                    // A section may list libraries too, such as `oauth2`.
                    if entry.carrier == Carrier::Heading && is_product(whole, own_id) {
                        continue;
                    }
                    if is_name && !vocabulary::is_in(List::Yes, whole) || is_id(whole) {
                        found.push(self.page.located(ids::leading(whole).filter(|_| !is_name).unwrap_or(whole)));
                    } else if words().all(is_id) {
                        found.extend(words().map(|word| self.page.located(word)));
                    } else {
                        let hides_id = || words().any(|word| is_id(word) && word.starts_with(char::is_alphabetic));
                        if entry.carrier != Carrier::Heading || hides_id() {
                            let why = format!("`{field}` takes the ids of cards, and this is prose");
                            doubts.push(self.page.place(whole).holding(why));
                        }
                        break;
                    }
                }
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|id| seen.insert(ids::key(&id.value)));
        found
    }
}
