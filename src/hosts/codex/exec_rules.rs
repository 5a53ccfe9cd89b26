//! `.codex/rules/*.rules`: Starlark calls that allow, ask about or forbid command prefixes.

use super::super::Site;
use crate::model::{
    Access, CommandRule, Control, Defect, DefectKind, Effect, FileKind, Grant, Host, Matcher, Outcome, Reach, Session,
    Via,
};
use crate::paths;
use crate::source::{Encoding, Place};
use crate::syntax::starlark::{self, Call};
use crate::syntax::{Node, SyntaxError, Value};
use crate::workspace::{File, FolderLinks, Kind};

/// The rules of all layers, pooled.
#[derive(Default)]
pub struct ExecRules {
    pub commands: Vec<CommandRule>,
    /// `network_rule` calls that allow a host.
    pub hosts: Vec<Grant>,
    /// The first thing in a rules file that can't be analysed.
    pub unanalysed: Option<Place>,
    /// Whether the scope has rules files of its own.
    pub has_files: bool,
}

#[derive(Default)]
struct RulesFile {
    commands: Vec<CommandRule>,
    hosts: Vec<Grant>,
    defects: Vec<Defect>,
}

impl ExecRules {
    pub fn read(site: &Site<'_>, session: &mut Session) -> Self {
        let mut pooled = Self::default();
        for layer in site.lineage() {
            let folder = paths::join(layer.scope, ".codex/rules");
            for path in site.files.below(&folder, ".rules", FolderLinks::Follow) {
                let file = site.files.parse(&path, "codex rules", RulesFile::parse);
                let is_loaded = paths::parent(&path) == folder && site.files.kind(&path) != Some(Kind::Symlink);
                pooled.has_files |= layer.scope == site.scope;
                let restrictions = file.commands.iter().filter(|rule| rule.grant.access != Access::Yes);
                if is_loaded {
                    session.controls.extend(restrictions.filter_map(never_matching));
                    session.defects.extend(file.defects.iter().cloned());
                    pooled.commands.extend(file.commands.iter().cloned());
                    pooled.hosts.extend(file.hosts.iter().cloned());
                    pooled.unanalysed =
                        pooled.unanalysed.or_else(|| file.defects.first().map(|defect| defect.place.clone()));
                } else {
                    let instead = "a regular file directly in `.codex/rules`";
                    session.controls.extend(restrictions.take(1).filter_map(|rule| ignored(rule, instead)));
                }
            }
        }
        pooled
    }
}

/// Patterns are compared word by word, with no globs.
fn never_matching(rule: &CommandRule) -> Option<Control> {
    let Matcher::Words(words) = &rule.matcher else { return None };
    let all = |at: usize, test: fn(&str) -> bool| words.get(at).is_some_and(|any| any.iter().all(|word| test(word)));
    if all(0, |word| word.contains(' ') && !word.contains(['/', '\\'])) {
        return ignored(rule, "one string for each word, such as `[\"git\", \"push\"]`");
    }
    // After `rm -rf` a star may well be meant as the character itself.
    (words.len() <= 2 && all(words.len().saturating_sub(1), |word| word == "*") && words[0] != ["rm"])
        .then(|| ignored(rule, "the first words alone, since every pattern is a prefix"))?
}

fn ignored(rule: &CommandRule, instead: &str) -> Option<Control> {
    let (what, place) = (&rule.grant.what, rule.grant.place.clone()?);
    Some(Control::new(Effect::Restriction, Reach::Session, None, "prefix_rule", what, place).ignored(instead))
}

impl RulesFile {
    fn parse(file: &File) -> Self {
        let source = &file.source;
        let refused = |defect: Defect| defect.on(Host::Codex, Outcome::RulesDiscarded);
        let of_syntax = |error| refused(Defect::of_syntax(error, FileKind::Rules, source));
        let script = match file.utf8_fault() {
            Some(fault) => Err(refused(Defect::of_fault(fault, FileKind::Rules))),
            None => starlark::parse(&source.text).map_err(of_syntax),
        };
        let mut rules = Self::default();
        let script = script.map_err(|defect| rules.defects.push(defect)).unwrap_or_default();
        let mut errors: Vec<_> =
            script.calls.iter().filter_map(|call| rules.take(call, source.place(call.span)).err()).collect();
        if source.encoding == Encoding::Utf8WithBom && rules.defects.is_empty() {
            errors.insert(0, SyntaxError::new("it starts with a byte order mark", 0..0));
        }
        rules.defects.extend(errors.into_iter().take(1).map(of_syntax));
        rules.defects.extend(script.computed.iter().map(|&span| {
            let detail = "only running this code would show which commands it allows";
            Defect::new(DefectKind::Computed, FileKind::Rules, detail, source.place(span))
                .on(Host::Codex, Outcome::Unknown)
        }));
        rules
    }

    fn take(&mut self, call: &Call, place: Place) -> Result<(), SyntaxError> {
        match call.function.as_str() {
            "prefix_rule" => self.commands.push(prefix_rule(call, place)?),
            "network_rule" => {
                let [host, protocol, decision, _] = bind(call, ["host", "protocol", "decision", "justification"])?;
                let [host, _, decision] = [(host, "host"), (protocol, "protocol"), (decision, "decision")]
                    .map(|(node, name)| required(call, node, name));
                if decision?.as_str() == Some("allow") {
                    self.hosts.push(Grant::new(Access::Yes, Via::Rule, host?.display(), place));
                }
            }
            "host_executable" => _ = bind(call, ["name", "paths"])?,
            "print" => {}
            other => return Err(SyntaxError::new(format!("there is no function `{other}`"), call.span)),
        }
        Ok(())
    }
}

fn prefix_rule(call: &Call, place: Place) -> Result<CommandRule, SyntaxError> {
    let [pattern, decision, matches, not_matches, justification] =
        bind(call, ["pattern", "decision", "match", "not_match", "justification"])?;
    let pattern = required(call, pattern, "pattern")?;
    let is_in_pattern = |tuple: &&crate::source::Span| pattern.span.contains(tuple.start);
    if let Some(tuple) = call.tuples.iter().find(is_in_pattern) {
        return Err(SyntaxError::new("a pattern takes lists in square brackets, not tuples", *tuple));
    }
    let words: Option<Vec<_>> = pattern
        .items()
        .iter()
        .map(|item| item.as_str().map(|word| vec![word.to_owned()]).or_else(|| strings(item)))
        .collect();
    let words = words.filter(|words| !words.is_empty()).ok_or_else(|| {
        SyntaxError::new("`pattern` must be a non-empty list of strings, or of lists of strings", pattern.span)
    })?;
    let access = match decision.map(|node| (node.as_str(), node.span)) {
        None | Some((Some("allow"), _)) => Access::Yes,
        Some((Some("prompt"), _)) => Access::Ask,
        Some((Some("forbidden"), _)) => Access::No,
        Some((_, span)) => return Err(SyntaxError::new("`decision` must be `allow`, `prompt` or `forbidden`", span)),
    };
    if let Some(blank) = justification.filter(|node| node.as_str().is_none_or(|text| text.trim().is_empty())) {
        return Err(SyntaxError::new("`justification` must be a string that isn't blank", blank.span));
    }
    let what = words.iter().map(|any| any.join("|")).collect::<Vec<_>>().join(" ");
    let matcher = Matcher::Words(words);
    for (examples, should_match) in [(matches, true), (not_matches, false)] {
        for example in examples.map_or(&[][..], Node::items) {
            check_example(&matcher, example, should_match)?;
        }
    }
    Ok(CommandRule { matcher, grant: Grant::new(access, Via::Rule, what, place) })
}

fn check_example(matcher: &Matcher, example: &Node, should_match: bool) -> Result<(), SyntaxError> {
    let argv = example.as_str().map_or_else(|| strings(example), shlex::split).filter(|argv| !argv.is_empty());
    let mut argv =
        argv.ok_or_else(|| SyntaxError::new("an example must be a command, as a string or a list", example.span))?;
    let as_written = matcher.matches(&argv, "");
    argv[0] = paths::file_name(&argv[0]).to_owned();
    // Whether a full path matches depends on `host_executable`, so only a plain contradiction is refused.
    match (should_match, as_written, matcher.matches(&argv, "")) {
        (true, false, false) => Err(SyntaxError::new("this `match` example doesn't match the pattern", example.span)),
        (false, true, _) => Err(SyntaxError::new("this `not_match` example matches the pattern", example.span)),
        _ => Ok(()),
    }
}

fn strings(list: &Node) -> Option<Vec<String>> {
    list.items()
        .iter()
        .map(|item| item.as_str().map(str::to_owned))
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
}

/// A call's arguments in the order of its parameters. `None` as a value counts as left out.
fn bind<'a, const N: usize>(call: &'a Call, parameters: [&str; N]) -> Result<[Option<&'a Node>; N], SyntaxError> {
    if let Some(extra) = call.positional.get(N) {
        return Err(SyntaxError::new(format!("`{}` takes at most {N} arguments", call.function), extra.span));
    }
    let mut bound: [_; N] = std::array::from_fn(|at| call.positional.get(at));
    for named in &call.named {
        let at = parameters.iter().position(|parameter| *parameter == named.key);
        let at = at.ok_or_else(|| {
            SyntaxError::new(format!("`{}` has no argument `{}`", call.function, named.key), named.key_span)
        })?;
        if bound[at].replace(&named.node).is_some() {
            return Err(SyntaxError::new(format!("`{}` is given twice", named.key), named.key_span));
        }
    }
    Ok(bound.map(|node| node.filter(|node| node.value != Value::Null)))
}

fn required<'a>(call: &Call, node: Option<&'a Node>, name: &str) -> Result<&'a Node, SyntaxError> {
    node.ok_or_else(|| SyntaxError::new(format!("`{}` needs `{name}`", call.function), call.span))
}
