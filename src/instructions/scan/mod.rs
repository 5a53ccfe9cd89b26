//! Finds the references in a text. It runs on every profile, so it jumps from one telling byte to the next.

mod layout;
mod links;
mod mentions;

use self::layout::Layout;
use crate::model::reference::Reference;

/// Sorted by position.
pub fn references(text: &str) -> Vec<Reference> {
    let layout = Layout::of(text);
    let (mut found, linked) = links::find(text, &layout);
    let links = found.len();
    mentions::find(text, &layout, &mut found);
    let mut position = 0..;
    found.retain(|one| position.next() < Some(links) || layout::span_at(&linked, one.span.start).is_none());
    found.sort_unstable_by_key(|reference| reference.span);
    found
}
