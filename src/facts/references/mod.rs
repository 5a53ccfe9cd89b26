//! What texts refer to, what hosts keep from agents, and the team's own lists of roles.

mod delivery;
mod handoff;
mod listing;
mod named_paths;
mod named_roles;
mod namesakes;
mod reference;
mod resolve;
mod roster;
mod texts;

use super::Kind;

pub const KINDS: &[Kind] = &[
    reference::ReferenceFact::KIND,
    delivery::CutFact::KIND,
    delivery::HiddenFact::KIND,
    delivery::UnfollowedFact::KIND,
    listing::ProfileFact::KIND,
    listing::ListedFact::KIND,
    listing::PairFact::KIND,
    handoff::HandoffFact::KIND,
];

/// Distinct names for which a likely spelling is looked for. Each search reads a whole folder or team.
const MOST_SUGGESTIONS: usize = 50;
