//! What profiles and instruction files say about who does what.

use rayon::prelude::*;

use super::{Kind, Sink, fact};
use crate::model::policy::Routing;
use crate::model::statement::{Act, Deed, Genre, Mood, Statement, Subject};
use crate::model::{Action, Host, Role, RoleKind, Writing, fold_name};
use crate::setup::Setup;
use crate::source::{Located, Place};

pub const KINDS: &[Kind] = &[StatementFact::KIND];

fact! {
    /// Each act that a profile or an instruction file speaks of, in words or as a command.
    public "statement" about (scope, host, role) and (act) from statements;
    struct StatementFact<'a> {
        /// The verb with its object, or the command.
        text: Place,
        act: Act,
        /// The act again, where it is one of the nine actions.
        action: Option<Action>,
        /// `gated` means that it waits for a person's word.
        mood: Mood,
        /// Who acts: `role` is whoever the text is for, and `main` is the main agent.
        subject: Subject,
        /// What is acted on, as it is written.
        object: Option<&'a str>,
        /// Whether it is written as a shell command.
        command: bool,
        /// The kind of text that says it.
        genre: Genre,
        path: &'a str,
        /// The role whose profile says it; unset in an instruction file, like `host`, `scope` and `kind`.
        role: Option<Located<&'a str>>,
        host: Option<Host>,
        scope: Option<&'a str>,
        kind: Option<RoleKind>,
        /// Whether some role is given the text. An instruction file may have none to go to.
        reaches_role: bool,
        /// Whether the policy's `may` gives the role this action.
        given: bool,
        /// The policy's `routing`.
        routing: Located<Routing>,
    }
}

/// A text, and whom it is for.
struct Speaker<'a> {
    writing: &'a Writing,
    genre: Genre,
    role: Option<&'a Role>,
    reaches_role: bool,
}

fn statements(setup: &Setup<'_>, emit: Sink<'_>) {
    setup.par_roles().filter(|role| !role.is_borrowed).for_each(|role| {
        for (writing, genre) in [(&role.description, Genre::Description), (&role.instructions, Genre::Profile)] {
            if let Some(writing) = writing {
                Speaker { writing, genre, role: Some(role), reaches_role: true }.emit(setup, emit);
            }
        }
    });
    let has_roles = |host: &Host| {
        let sessions = setup.sessions.iter().filter(|session| session.host == *host);
        sessions.flat_map(|session| &session.roles).any(|role| !role.is_collected)
    };
    let staffed: Vec<_> = <Host as crate::keyword::Keyword>::ALL.iter().copied().filter(has_roles).collect();
    setup.instructions.files.par_iter().for_each(|file| {
        let reaches_role = file.hosts.iter().any(|host| staffed.contains(host));
        Speaker { writing: &file.writing, genre: Genre::Instructions, role: None, reaches_role }.emit(setup, emit);
    });
}

impl Speaker<'_> {
    fn emit(&self, setup: &Setup<'_>, emit: Sink<'_>) {
        let passage = &self.writing.passage;
        for statement in &self.writing.reading.statements {
            let object = statement.object.and_then(|span| passage.text().get(span.range()));
            let emit_act = |act: Act| {
                let is_given = |(role, action): (&Role, _)| setup.policy.gives(&role.name.value, action);
                emit(&StatementFact {
                    text: passage.place(statement.span),
                    act,
                    action: act.action(),
                    mood: statement.mood,
                    subject: self.subject(statement),
                    object,
                    command: statement.deed == Deed::Command,
                    genre: self.genre,
                    path: &passage.source().path,
                    role: self.role.map(|role| role.name.as_str()),
                    host: self.role.map(|role| role.host),
                    scope: self.role.map(|role| role.scope.as_str()),
                    kind: self.role.map(|role| role.standing.kind),
                    reaches_role: self.reaches_role,
                    given: self.role.zip(act.action()).is_some_and(is_given),
                    routing: setup.policy.routing.clone(),
                });
            };
            match statement.deed {
                Deed::Act(act) => emit_act(act),
                Deed::Command => {
                    let commands = setup.commands(self.role.map_or("", |role| &role.scope));
                    commands.actions_in_line(object.unwrap_or_default()).into_iter().map(Act::from).for_each(emit_act);
                }
            }
        }
    }

    /// "The tester fixes what it finds" is about the role, in the tester's own profile.
    fn subject(&self, statement: &Statement) -> Subject {
        let actor = statement.actor.and_then(|span| self.writing.passage.text().get(span.range()));
        let is_own_name =
            |(role, actor): (&Role, &str)| fold_name(&role.name.value) == fold_name(actor.trim_matches('`'));
        if self.role.zip(actor).is_some_and(is_own_name) { Subject::Role } else { statement.subject }
    }
}
