//! Task cards, from their layouts to the flow between them.

mod change;
#[path = "../common/mod.rs"]
mod common;
mod flow;
mod layouts;
mod links;
mod team;
mod wording;
