//! Task cards: what each states, how it went through the flow, and how it stands to others.

mod card;
mod change;
mod flow;
mod links;
mod roles;
mod team;

pub(super) use self::team::{Identity, Team};
use super::Kind;

pub const KINDS: &[Kind] = &[
    card::CardFact::KIND,
    card::FieldFact::KIND,
    card::RiskFact::KIND,
    card::CriterionFact::KIND,
    roles::NameFact::KIND,
    roles::ExecutorPath::KIND,
    flow::StatusFact::KIND,
    flow::StepFact::KIND,
    flow::Acceptance::KIND,
    links::Link::KIND,
    links::Overlap::KIND,
    links::ParallelPath::KIND,
    links::Pair::KIND,
    change::ChangedFile::KIND,
    change::VerdictFact::KIND,
];
