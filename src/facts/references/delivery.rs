//! Instructions that a host doesn't pass on.

use crate::facts::{Sink, fact};
use crate::model::Host;
use crate::setup::Setup;
use crate::source::{Located, Place};

fact! {
    /// Where a host's byte budget ends the instructions.
    private "instructions-cut" about (path) from cuts;
    pub struct CutFact<'a> {
        /// The file, marked from the first character that is lost.
        path: Located<&'a str>,
        host: Host,
        budget: usize,
        /// The line that sets the budget, unless the host's default applies.
        setting: Option<Place>,
        /// The bytes from the root's file down to the end of this one.
        total: usize,
        /// The file on that way that spends the most, unless it is this one.
        largest: Option<Located<&'a str>>,
    }
}

fact! {
    /// A file that a host reads in place of another, whose text it doesn't repeat.
    private "instructions-override" about (path) from overrides;
    pub struct HiddenFact<'a> {
        path: Located<&'a str>,
        hidden: Located<&'a str>,
        host: Host,
        /// Whether the overriding file has no text.
        empty: bool,
    }
}

fact! {
    /// An import that lies more hops from an instruction file than its host follows.
    private "unfollowed-import" about (path) and (host) from unfollowed;
    pub struct UnfollowedFact<'a> {
        import: Place,
        path: &'a str,
        host: Host,
        hops: usize,
    }
}

fn path_of(place: &Place) -> Located<&str> {
    place.clone().holding(place.path())
}

fn cuts(setup: &Setup<'_>, emit: Sink<'_>) {
    for cut in &setup.instructions.cuts {
        emit(&CutFact {
            path: path_of(&cut.place),
            host: Host::Codex,
            budget: cut.budget,
            setting: cut.setting.clone(),
            total: cut.total,
            largest: Some(path_of(&cut.largest)).filter(|largest| largest.value != cut.place.path()),
        });
    }
}

fn overrides(setup: &Setup<'_>, emit: Sink<'_>) {
    for hidden in &setup.instructions.hidden {
        let empty = hidden.by.source.text.trim().is_empty();
        emit(&HiddenFact { path: path_of(&hidden.by), hidden: path_of(&hidden.file), host: Host::Codex, empty });
    }
}

fn unfollowed(setup: &Setup<'_>, emit: Sink<'_>) {
    for one in &setup.instructions.unfollowed {
        emit(&UnfollowedFact { import: one.place.clone(), path: one.place.path(), host: one.host, hops: one.hops });
    }
}
