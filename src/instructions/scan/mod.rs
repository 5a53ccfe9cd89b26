//! Finds the references in a text. It runs on every profile, so it jumps from one telling byte to the next.

mod layout;
mod links;
mod mentions;
mod roles;

use self::layout::Layout;
pub use self::links::attributes;
use crate::model::reference::Reference;
use crate::source::Span;

/// Sorted by position.
pub fn references(text: &str) -> Vec<Reference> {
    let layout = Layout::of(text);
    let (mut found, linked) = links::find(text, &layout);
    let links = found.len();
    mentions::find(text, &layout, &mut found);
    roles::find(text, &layout, &mut found);
    let mut position = 0..;
    found.retain(|one| position.next() < Some(links) || layout::span_at(&linked, one.span.start).is_none());
    found.sort_unstable_by_key(|reference| reference.span);
    found
}

/// The inside of each code span that could be a name.
pub fn names_in_code(text: &str) -> Vec<Span> {
    Layout::of(text).code.into_iter().filter_map(|code| roles::name_in(text, code)).collect()
}
