//! Names that a text gives as an agent's: "the `tester` agent", «передай агенту `tester`».

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::layout::Layout;
use crate::data;
use crate::instructions::cues;
use crate::instructions::words::{self, Words};
use crate::model::RoleKind;
use crate::model::reference::{Form, Reference};
use crate::source::Span;

const LONGEST_NAME: usize = 64;
/// Bytes before a name in which its verb is looked for.
const VERB_REACH: usize = 140;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Vocabulary {
    subagents: Words,
    agents: Words,
    roles: Words,
    delegating: Words,
    sending: Words,
    using: Words,
    things: Words,
    no_names: Words,
    not_addressed: Words,
    tool_verbs: Words,
    doers: Words,
    joiners: Words,
}

static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| data::table!("instructions/scan/roles"));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marking {
    Code,
    /// Bold, quoted or after `@`.
    Other,
    Plain,
}

#[derive(Clone, Copy)]
struct Name {
    span: Span,
    marking: Marking,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Noun {
    Subagent,
    Agent,
    Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verb {
    Using,
    Sending,
    Delegating,
}

/// The words around a name, or around a list of names.
struct Phrase {
    noun: Option<Noun>,
    /// "The `x` agent" can only name an agent, while "the agent `x`" may give it something.
    noun_follows: bool,
    verb: Option<Verb>,
    is_indefinite: bool,
}

pub fn find(text: &str, layout: &Layout, found: &mut Vec<Reference>) {
    let in_code = layout.code.iter().filter_map(|&code| name_in(text, code));
    let mut names: Vec<_> = in_code.map(|span| Name { span, marking: Marking::Code }).collect();
    let handles = found.iter().filter(|one| one.form == Form::Import).filter_map(|one| name_in(text, one.span));
    names.extend(handles.map(|span| Name { span, marking: Marking::Other }));
    names.extend(beside_nouns(text, layout));
    names.sort_by_key(|name| name.span);
    names.dedup_by_key(|name| name.span);
    for list in names.chunk_by(|one, next| is_list_gap(text.get(one.span.end..next.span.start).unwrap_or("."))) {
        let Some(phrase) = Phrase::around(text, list[0].span.join(list[list.len() - 1].span)) else { continue };
        found.extend(list.iter().filter_map(|name| {
            let is_sure = phrase.names_an_agent(&text[name.span.range()], name.marking)?;
            let reference = Reference::new(Form::Role, name.span, name.marking == Marking::Code);
            Some(Reference { is_doubtful: !is_sure, ..reference })
        }));
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// The name that fills a span, without its `@`.
pub fn name_in(text: &str, span: Span) -> Option<Span> {
    let written = &text[span.range()];
    let name = written.strip_prefix('@').unwrap_or(written);
    let is_name = (2..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(is_name_character)
        && name.starts_with(char::is_alphabetic)
        && name.ends_with(char::is_alphanumeric);
    is_name.then(|| Span::new(span.end - name.len(), span.end))
}

const MARKS: [char; 8] = ['`', '*', '"', '«', '»', '“', '”', '@'];

fn is_gap(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (c.is_whitespace() || MARKS.contains(&c))
}

/// Bytes of marks and space that may part two words of a phrase.
const LONGEST_GAP: usize = 16;

/// The word that ends before `at`, with only marks and space between. Empty if there is none.
fn word_before(text: &str, at: usize) -> Span {
    let floor = text.ceil_char_boundary(at.saturating_sub(LONGEST_GAP + LONGEST_NAME));
    let rest = text[floor..at].trim_end_matches(is_gap);
    let end = floor + rest.len();
    let start =
        if is_one_paragraph(&text[end..at]) { floor + rest.trim_end_matches(is_name_character).len() } else { end };
    Span::new(start, end)
}

fn word_after(text: &str, at: usize) -> Span {
    let ceiling = text.floor_char_boundary(at + LONGEST_GAP + LONGEST_NAME);
    let rest = text[at..ceiling].trim_start_matches(is_gap);
    let start = ceiling - rest.len();
    let end = if is_one_paragraph(&text[at..start]) {
        ceiling - rest.trim_start_matches(is_name_character).len()
    } else {
        start
    };
    Span::new(start, end)
}

/// A line may wrap within a phrase, but an empty line or a bullet ends it.
fn is_one_paragraph(gap: &str) -> bool {
    gap.len() < 2
        || gap.split_once('\n').is_none_or(|(_, next)| !next.contains('\n') && !next.trim_start().starts_with("* "))
}

fn is_list_gap(gap: &str) -> bool {
    if gap.len() > LONGEST_GAP {
        return false;
    }
    let word = gap.trim_matches(|c| is_gap(c) || c == ',' || c == '/');
    is_one_paragraph(gap) && if word.is_empty() { gap.contains([',', '/']) } else { WORDS.joiners.has(word) }
}

/// The names outside code that stand next to a word for "agent".
fn beside_nouns(text: &str, layout: &Layout) -> Vec<Name> {
    static NOUNS: LazyLock<[Finder<'_>; 3]> = LazyLock::new(|| ["gent", "гент", " рол"].map(Finder::new));
    let mut names = Vec::new();
    for at in NOUNS.iter().flat_map(|noun| noun.find_iter(text.as_bytes())) {
        let noun = word_after(text, at);
        let start = if noun.start == at { word_before(text, at).start } else { noun.start };
        let is_setting = text[..noun.end].ends_with("_type") && text[noun.end..].starts_with([':', '=']);
        for span in [word_before(text, start), word_after(text, noun.end + usize::from(is_setting))] {
            let is_marked = is_setting || (text[..span.start].ends_with(MARKS) && text[span.end..].starts_with(MARKS));
            if (is_marked || text[span.range()].contains('-')) && !layout.is_inert(at) {
                let marking = if is_marked { Marking::Other } else { Marking::Plain };
                let is_prose = is_setting || layout.code_at(span.start).is_none();
                // In `plugin:critic`, neither half is a role of the repository.
                let is_plugin =
                    text[span.end..].strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name_character));
                let is_whole =
                    !is_plugin && !text[span.end..].starts_with('/') && !text[..span.start].ends_with(['/', '.', ':']);
                names.extend(name_in(text, span).filter(|_| is_prose && is_whole).map(|span| Name { span, marking }));
            }
        }
    }
    names
}

fn noun(word: &str) -> Option<Noun> {
    static ANY: LazyLock<Words> =
        LazyLock::new(|| Words::union([&WORDS.subagents, &WORDS.agents, &WORDS.roles].into_iter()));
    // «`qa`-агент»
    let word = Some(word.strip_prefix('-').unwrap_or(word)).filter(|word| ANY.has(word))?;
    let lists = [(&WORDS.subagents, Noun::Subagent), (&WORDS.agents, Noun::Agent), (&WORDS.roles, Noun::Role)];
    lists.into_iter().find(|(words, _)| words.has(word)).map(|(_, noun)| noun)
}

/// The verb of the clause that ends at `at`.
fn verb(text: &str, at: usize) -> Option<Verb> {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(VERB_REACH))..at];
    let clause = words::fold(before[cues::sentence_start(before)..].rsplit([';', '|']).next().unwrap_or_default());
    let of_word = |word: &str| match word {
        _ if WORDS.delegating.has(word) => Some(Verb::Delegating),
        _ if WORDS.sending.has(word) => Some(Verb::Sending),
        _ => WORDS.using.has(word).then_some(Verb::Using),
    };
    clause.split(|c| !is_name_character(c)).filter_map(of_word).max()
}

impl Phrase {
    fn around(text: &str, names: Span) -> Option<Self> {
        let word = |span: Span| words::fold(&text[span.range()]);
        let after = word_after(text, names.end);
        let lead = text[..names.start].trim_end_matches([' ', '"', '`']);
        let setting = lead.strip_suffix([':', '=']).filter(|key| key.ends_with("_type"));
        let before = word_before(text, setting.map_or(names.start, str::len));
        let previous = word(before);
        let following = noun(&word(after));
        let noun = following.or_else(|| noun(&previous));
        let may_be_object = || match &*previous {
            "to" => true,
            word if word.is_ascii() => WORDS.delegating.has(word),
            word => !WORDS.not_addressed.has(word),
        };
        if noun.is_none() && !may_be_object() {
            return None;
        }
        let next = if following.is_some() { word_after(text, after.end) } else { after };
        let verb = if setting.is_some() && noun == Some(Noun::Subagent) {
            Some(Verb::Delegating)
        } else {
            verb(text, names.start)
        };
        let is_indefinite = matches!(&*previous, "a" | "an");
        let phrase = Self { noun, noun_follows: following.is_some(), verb, is_indefinite };
        (!WORDS.things.has(&word(next))).then_some(phrase)
    }

    /// `None` if it surely doesn't, `Some(false)` if it only may.
    fn names_an_agent(&self, name: &str, marking: Marking) -> Option<bool> {
        let delegates = self.verb == Some(Verb::Delegating);
        let is_possible = self.noun.is_some() || self.verb >= Some(Verb::Sending);
        let folded = words::fold(name);
        let is_constant = name.len() > "SRE".len() && !name.contains(char::is_lowercase);
        if !is_possible || is_constant || WORDS.no_names.has(&folded) || noun(&folded).is_some() || is_tool(&folded) {
            return None;
        }
        let is_doer = is_doer(&folded);
        // `auditor` may be a module, but hardly `security-auditor`.
        let is_title = is_doer && folded.contains('-') && RoleKind::of_name(&folded) != RoleKind::Executor;
        Some(match (self.noun, marking) {
            (None, _) => (delegates && is_doer) || is_title,
            (Some(Noun::Role), Marking::Code) if delegates => true,
            (Some(Noun::Role), Marking::Code) if self.verb == Some(Verb::Sending) => is_doer,
            (Some(Noun::Role), _) if !delegates => return None,
            (_, Marking::Plain) => is_doer && self.verb.is_some() && !self.is_indefinite,
            // Bold and quotes also stress a word, or keep it at a distance.
            (_, Marking::Other) if self.noun_follows && !name.contains(['-', '_']) => is_doer && self.verb.is_some(),
            (_, Marking::Other) => (is_doer && !self.is_indefinite) || (delegates && !self.noun_follows),
            (Some(Noun::Subagent), _) if self.noun_follows => true,
            _ if is_doer => self.verb.is_some() || !self.is_indefinite,
            _ => self.verb.is_some() && (self.noun_follows || !name.contains('_')),
        })
    }
}

fn is_tool(name: &str) -> bool {
    let is_verb = |word: &str| {
        [&WORDS.delegating, &WORDS.sending, &WORDS.using, &WORDS.tool_verbs].iter().any(|verbs| verbs.has(word))
    };
    name.split_once('_').is_some_and(|(first, _)| is_verb(first))
}

/// Whether a name is by itself that of someone who does a job.
fn is_doer(name: &str) -> bool {
    let last = name.rsplit(['-', '_']).next().unwrap_or(name);
    let is_person = ["er", "or", "ect", "ic", "ist", "qa", "scout"].iter().any(|end| last.ends_with(end));
    WORDS.doers.has(last) || ((is_person || !last.is_ascii()) && RoleKind::of_name(last) != RoleKind::Executor)
}
