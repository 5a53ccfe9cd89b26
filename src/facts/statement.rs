//! What profiles and instruction files say about who does what.

use rayon::prelude::*;

use super::{Kind, Sink, fact};
use crate::instructions::{InstructionFile, usual_name};
use crate::keyword::Keyword;
use crate::model::policy::Routing;
use crate::model::statement::{Act, Deed, Genre, Mood, Statement, Subject};
use crate::model::{Action, Host, Role, RoleKind, Session, Writing, fold_name};
use crate::setup::{Setup, words};
use crate::source::{Located, Place, Span};
use crate::syntax::shell;
use crate::{paths, prose};

pub const KINDS: &[Kind] = &[StatementFact::KIND];

fact! {
    /// Each act that a profile or an instruction file speaks of, in words or as a command.
    public "statement" about (scope, host, role) and (act) from statements;
    struct StatementFact<'a> {
        /// The verb with its object, or the command.
        text: Place,
        /// One of the nine actions; or changing the product, accepting a card, outranking AGENTS.md, starting unasked.
        act: Act,
        /// The act again, where it is one of the nine actions.
        action: Option<Action>,
        /// `ordered` includes what is allowed; `gated` waits for a person's word; `mentioned` is only talked about.
        mood: Mood,
        /// Who acts: `role` is whoever the text is for, and `main` is the main agent.
        subject: Subject,
        /// What is acted on, as it is written.
        object: Option<&'a str>,
        /// Whether it is written as a shell command.
        command: bool,
        /// The kind of text that says it: a profile's description, its instructions, or a file like AGENTS.md.
        genre: Genre,
        /// The file that says it.
        path: &'a str,
        /// The role whose profile says it; unset in an instruction file.
        role: Option<Located<&'a str>>,
        /// That role's host.
        host: Option<Host>,
        /// That role's scope.
        scope: Option<&'a str>,
        /// That role's kind.
        kind: Option<RoleKind>,
        /// Whether some role is given the text. An instruction file may have none to go to.
        reaches_role: bool,
        /// Whether the policy's `may` gives this action to every role that is given the text.
        given: bool,
        /// Whether it is done with a command that the policy's `[main]` keeps for the main agent.
        for_main: bool,
        /// The policy's `routing`.
        routing: Located<Routing>,
    }
}

/// Whom a text is for.
enum Audience<'a> {
    Role(&'a Role),
    /// The sessions that load an instruction file, each with the actions that all its roles are given.
    Teams(Vec<&'a Team<'a>>),
}

struct Team<'a> {
    session: &'a Session,
    given: Vec<Action>,
}

impl<'a> Team<'a> {
    fn of(session: &'a Session, setup: &Setup<'_>) -> Option<Self> {
        let roles = || session.roles.iter().filter(|role| !role.is_collected);
        let is_given = |action: &Action| roles().all(|role| setup.policy.gives(&role.name.value, *action));
        roles().next().map(|_| Self { session, given: Action::ALL.iter().copied().filter(is_given).collect() })
    }

    fn loads(&self, file: &InstructionFile) -> bool {
        let scope = &self.session.scope;
        file.hosts.contains(&self.session.host)
            && file.homes.iter().any(|home| paths::is_within(home, scope) || paths::is_within(scope, home))
    }
}

struct Speaker<'a> {
    setup: &'a Setup<'a>,
    writing: &'a Writing,
    genre: Genre,
    audience: Audience<'a>,
    /// The folder whose package scripts its commands mean.
    folder: &'a str,
}

fn statements(setup: &Setup<'_>, emit: Sink<'_>) {
    setup.par_roles().filter(|role| !role.is_borrowed).for_each(|role| {
        for (writing, genre) in [(&role.description, Genre::Description), (&role.instructions, Genre::Profile)] {
            if let Some(writing) = writing {
                Speaker { setup, writing, genre, audience: Audience::Role(role), folder: &role.scope }.emit(emit);
            }
        }
    });
    let teams: Vec<_> = setup.sessions.iter().filter_map(|session| Team::of(session, setup)).collect();
    setup.instructions.files.par_iter().filter(|file| !file.writing.reading.statements.is_empty()).for_each(|file| {
        let audience = Audience::Teams(teams.iter().filter(|team| team.loads(file)).collect());
        let folder = file.homes.first().map_or("", String::as_str);
        Speaker { setup, writing: &file.writing, genre: Genre::Instructions, audience, folder }.emit(emit);
    });
}

impl Speaker<'_> {
    fn role(&self) -> Option<&Role> {
        if let Audience::Role(role) = self.audience { Some(role) } else { None }
    }

    fn text(&self, span: Span) -> &str {
        self.writing.passage.text().get(span.range()).unwrap_or_default()
    }

    fn emit(&self, emit: Sink<'_>) {
        let statements = &self.writing.reading.statements;
        if statements.is_empty() {
            return;
        }
        let commands = self.setup.commands(self.folder);
        for (index, statement) in statements.iter().enumerate() {
            let acts = prose::acts(statement, self.writing.passage.text(), commands);
            // In "deploy with `make stage`" the verb's span holds the command.
            let mut held = statements[index..].iter().take_while(|other| other.span.start < statement.span.end);
            let for_main = !acts.is_empty() && held.any(|other| self.is_for_main(other));
            acts.into_iter().for_each(|act| emit(&self.fact(statement, act, for_main)));
        }
    }

    fn fact(&self, statement: &Statement, act: Act, for_main: bool) -> StatementFact<'_> {
        let role = self.role();
        let is_given = |action| match &self.audience {
            Audience::Role(role) => self.setup.policy.gives(&role.name.value, action),
            Audience::Teams(teams) => !teams.is_empty() && teams.iter().all(|team| team.given.contains(&action)),
        };
        StatementFact {
            text: self.writing.passage.place(statement.span),
            act,
            action: act.action(),
            mood: statement.mood,
            subject: self.subject(statement),
            object: statement.object.map(|span| self.text(span)),
            command: statement.deed == Deed::Command,
            genre: self.genre,
            path: &self.writing.passage.source().path,
            role: role.map(|role| role.name.as_str()),
            host: role.map(|role| role.host),
            scope: role.map(|role| role.scope.as_str()),
            kind: role.map(|role| role.standing.kind),
            reaches_role: !matches!(&self.audience, Audience::Teams(teams) if teams.is_empty()),
            given: act.action().is_some_and(is_given),
            for_main,
            routing: self.setup.policy.routing.clone(),
        }
    }

    fn is_for_main(&self, statement: &Statement) -> bool {
        let kept = &self.setup.policy.main.may;
        if statement.deed != Deed::Command || kept.is_empty() {
            return false;
        }
        let commands = self.setup.commands(self.folder);
        let line = shell::parse_example(self.text(statement.span));
        let calls = || line.commands.iter().map(shell::Command::argv);
        let is_kept = |argv: &[String]| kept.iter().any(|command| argv.starts_with(&words(&command.value)));
        calls().any(|argv| is_kept(&argv)) && calls().all(|argv| is_kept(&argv) || commands.actions(&argv).is_empty())
    }

    /// "The tester fixes what it finds" is about the role, in the tester's own profile.
    fn subject(&self, statement: &Statement) -> Subject {
        let Some((role, actor)) = self.role().zip(statement.actor) else { return statement.subject };
        let actor = self.text(actor).trim_matches('`');
        let actor = fold_name(usual_name(actor).filter(|_| !actor.is_ascii()).unwrap_or(actor));
        let name = fold_name(&role.name.value);
        // A `code-reviewer` is "the reviewer" too, and so is «ревьюер», unless another role has that name.
        let is_own_title = || {
            let kind = RoleKind::of_name(&actor);
            let is_same_trade = kind == role.standing.kind && kind != RoleKind::Executor;
            (name.rsplit('-').next() == Some(&actor) || is_same_trade)
                && self.setup.roles_named(&actor).next().is_none()
        };
        let is_own = statement.subject == Subject::Other && (name == actor || is_own_title());
        if is_own { Subject::Role } else { statement.subject }
    }
}
