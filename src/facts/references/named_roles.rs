//! Looks up the roles that texts and hand-offs name.

use super::handoff;
use super::reference::{Mention, ReferenceFact, Suggestions};
use super::resolve::State;
use super::roster::{Addressee, Roster};
use super::texts::Text;
use crate::facts::Sink;
use crate::instructions::cues;
use crate::model::reference::Form;
use crate::setup::Setup;

pub fn everywhere(setup: &Setup<'_>, texts: &[Text<'_>], emit: Sink<'_>) {
    let (roster, mut suggestions) = (Roster::new(setup), Suggestions::default());
    // A repository without profiles speaks of agents that its users have.
    let unknown = if roster.is_partial() || setup.roles().next().is_none() { State::Unknown } else { State::Missing };
    let is_role = |mention: &Mention<'_>| mention.reference.form == Form::Role;
    for mention in texts.iter().flat_map(Text::mentions).filter(is_role) {
        let name = mention.target();
        if names_a_role(&roster, name) {
            mention.fact(State::Found, |fact| emit(&fact));
            continue;
        }
        let is_doubtful = mention.reference.is_doubtful;
        let meant = if is_doubtful {
            roster.one_slip_from(name)
        } else {
            suggestions.of(name, || roster.closest(name).map(str::to_owned))
        };
        if !is_doubtful || meant.is_some() {
            let state = if roster.is_defined_elsewhere(name) { State::Unknown } else { unknown };
            let cues = cues::in_sentence(mention.prose(), mention.reference.span);
            mention.fact(state, |fact| emit(&ReferenceFact { cues, ..fact.meaning(meant) }));
        }
    }
    for handoff in handoff::all(setup) {
        for name in handoff.names {
            let is_known = roster.addressee(&name.value).is_some();
            let search = || roster.closest(&name.value).map(str::to_owned);
            let meant = if is_known { None } else { suggestions.of(&name.value, search) };
            let fact = ReferenceFact::new(&name.place, Form::Role, &name.value, handoff.origin, handoff.profile);
            let state = if is_known { State::Found } else { unknown };
            emit(&ReferenceFact { state, role: Some(handoff.role), binding: true, ..fact.meaning(meant) });
        }
    }
}

/// In a sentence, `reviewer` is a name that a host must know, though a hand-off may use it for a kind.
fn names_a_role(roster: &Roster<'_>, name: &str) -> bool {
    match roster.addressee(name) {
        Some(Addressee::Kind(kind)) => !kind.is_verifier() || !name.is_ascii(),
        other => other.is_some(),
    }
}
