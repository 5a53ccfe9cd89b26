//! `.codex/rules/*.rules`: Starlark calls that allow, ask about or forbid command prefixes.

use rustc_hash::FxHashMap;

use super::super::Site;
use super::TABLE;
use crate::model::{
    Access, CommandRule, Control, Defect, DefectKind, Effect, FileKind, Grant, Host, Matcher, Outcome, Reach, Session,
    Via,
};
use crate::paths;
use crate::source::{Encoding, Located, Place, Span};
use crate::syntax::starlark::{self, Call};
use crate::syntax::{Node, SyntaxError, Value};
use crate::workspace::{File, FolderLinks};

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
    /// Each `host_executable`: a program, and the only paths that stand for it.
    executables: Vec<(String, Vec<String>)>,
    /// Examples that match only if their path stands for its program, and whether they should.
    by_path: Vec<(Located<String>, bool)>,
}

impl ExecRules {
    pub fn read(site: &Site<'_>, session: &mut Session) -> Self {
        let mut pooled = Self::default();
        let mut executables = FxHashMap::default();
        for layer in site.lineage() {
            let folder = paths::join(layer.scope, ".codex/rules");
            for path in site.files.below(&folder, ".rules", FolderLinks::Follow) {
                let file = site.files.parse(&path, "codex rules", RulesFile::parse);
                let link = site.link(&path);
                let is_loaded = paths::parent(&path) == folder && link.is_none();
                pooled.has_files |= layer.scope == site.scope;
                let restrictions = file.commands.iter().filter(|rule| rule.grant.access != Access::Yes);
                if is_loaded {
                    session.controls.extend(restrictions.filter_map(never_matching));
                    executables.extend(file.executables.iter().cloned());
                    let failed = file.failed_example(&executables);
                    let first = file.defects.first().or(failed.as_ref()).map(|defect| defect.place.clone());
                    session.defects.extend(file.defects.iter().cloned().chain(failed));
                    pooled.commands.extend(file.commands.iter().cloned());
                    pooled.hosts.extend(file.hosts.iter().cloned());
                    pooled.unanalysed = pooled.unanalysed.or(first);
                } else {
                    let instead = "a regular file directly in `.codex/rules`";
                    let first = restrictions.take(1).find_map(|rule| ignored(rule, instead));
                    session.controls.extend(first.map(|it| Control { place: link.unwrap_or(it.place), ..it }));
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
    // After `rm -rf` or `git add` a star may well be meant as the character itself.
    let takes_files = |word: &String| word.starts_with('-') || TABLE.lists("take-files", word);
    (words.len() <= 3
        && all(words.len().saturating_sub(1), |word| word == "*")
        && !words.iter().flatten().any(takes_files))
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

    fn failed_example(&self, executables: &FxHashMap<String, Vec<String>>) -> Option<Defect> {
        let matches =
            |path: &String| executables.get(paths::file_name(path)).is_none_or(|listed| listed.contains(path));
        let failed = self.by_path.iter().find(|(path, should_match)| matches(&path.value) != *should_match);
        let (example, should_match) = failed.filter(|_| self.defects.is_empty())?;
        let error = contradiction(*should_match, example.place.span);
        Some(Defect::of_syntax(error, FileKind::Rules, &example.place.source).on(Host::Codex, Outcome::RulesDiscarded))
    }

    fn take(&mut self, call: &Call, place: Place) -> Result<(), SyntaxError> {
        if let Some(tuple) = call.tuples.first().filter(|_| !TABLE.lists("idle-functions", &call.function)) {
            return Err(SyntaxError::new("Codex takes lists in square brackets, not tuples", *tuple));
        }
        match call.function.as_str() {
            "prefix_rule" => {
                let rule = self.prefix_rule(call, place)?;
                self.commands.push(rule);
            }
            "network_rule" => self.hosts.extend(network_rule(call, place)?),
            "host_executable" => self.executables.push(host_executable(call)?),
            other if TABLE.lists("idle-functions", other) => {}
            other => return Err(SyntaxError::new(format!("there is no function `{other}`"), call.span)),
        }
        Ok(())
    }

    fn prefix_rule(&mut self, call: &Call, place: Place) -> Result<CommandRule, SyntaxError> {
        let [pattern, decision, matches, not_matches, justification] =
            bind(call, ["pattern", "decision", "match", "not_match", "justification"])?;
        let pattern = required(call, pattern, "pattern")?;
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
            Some((_, span)) => {
                return Err(SyntaxError::new("`decision` must be `allow`, `prompt` or `forbidden`", span));
            }
        };
        check_justification(justification)?;
        let what = words.iter().map(|any| any.join("|")).collect::<Vec<_>>().join(" ");
        let matcher = Matcher::Words(words);
        for (examples, should_match) in [(matches, true), (not_matches, false)] {
            if let Some(other) = examples.filter(|examples| !matches!(examples.value, Value::List(_))) {
                return Err(SyntaxError::new("examples must be in a list", other.span));
            }
            for example in examples.map_or(&[][..], Node::items) {
                let path = check_example(&matcher, example, should_match)?;
                self.by_path.extend(path.map(|path| (place.source.place(example.span).holding(path), should_match)));
            }
        }
        Ok(CommandRule { matcher, grant: Grant::new(access, Via::Rule, what, place) })
    }
}

fn network_rule(call: &Call, place: Place) -> Result<Option<Grant>, SyntaxError> {
    let [host, protocol, decision, justification] = bind(call, ["host", "protocol", "decision", "justification"])?;
    let one_of = |node, name: &str, choices: &str| {
        let node = required(call, node, name)?;
        let chosen = choices.split(' ').find(|choice| node.as_str() == Some(choice)).map(str::to_owned);
        chosen.ok_or_else(|| {
            SyntaxError::new(format!("`{name}` must be one of {}", choices.replace(' ', ", ")), node.span)
        })
    };
    let host = required(call, host, "host")?;
    let is_host = |text: &str| {
        let is_closed = |rest: &str| {
            rest.split_once(']').is_some_and(|(_, port)| {
                port.is_empty() || port.strip_prefix(':').is_some_and(|port| port.parse::<u16>().is_ok())
            })
        };
        !text.trim_end_matches('.').is_empty()
            && !text.contains(|c: char| c.is_whitespace() || "/?#*".contains(c))
            && text.strip_prefix('[').is_none_or(is_closed)
    };
    if !host.as_str().map(str::trim).is_some_and(is_host) {
        return Err(SyntaxError::new("`host` must be one host's name, with no scheme, path or wildcard", host.span));
    }
    one_of(protocol, "protocol", "http https socks5_tcp socks5_udp https_connect http-connect")?;
    let decision = one_of(decision, "decision", "allow prompt deny forbidden")?;
    check_justification(justification)?;
    Ok((decision == "allow").then(|| Grant::new(Access::Yes, Via::Rule, host.display(), place)))
}

fn host_executable(call: &Call) -> Result<(String, Vec<String>), SyntaxError> {
    let [name, listed] = bind(call, ["name", "paths"])?;
    let (name, listed) = (required(call, name, "name")?, required(call, listed, "paths")?);
    let program = name.as_str().filter(|name| !name.is_empty() && !name.contains('/'));
    let program = program.ok_or_else(|| SyntaxError::new("`name` must be a program's bare name", name.span))?;
    // Paths of another system are right for those who use it.
    let fits =
        |path: &str| paths::is_absolute(path) && (path.contains(['\\', ':']) || paths::file_name(path) == program);
    if !matches!(&listed.value, Value::List(items) if items.iter().all(|item| item.as_str().is_some_and(fits))) {
        return Err(SyntaxError::new(format!("`paths` must list absolute paths that end in `{program}`"), listed.span));
    }
    Ok((program.to_owned(), strings(listed).unwrap_or_default()))
}

fn check_justification(justification: Option<&Node>) -> Result<(), SyntaxError> {
    match justification.filter(|node| node.as_str().is_none_or(|text| text.trim().is_empty())) {
        Some(blank) => Err(SyntaxError::new("`justification` must be a string that isn't blank", blank.span)),
        None => Ok(()),
    }
}

/// Gives the example's path, if the outcome depends on whether that stands for its program.
fn check_example(matcher: &Matcher, example: &Node, should_match: bool) -> Result<Option<String>, SyntaxError> {
    let argv = example.as_str().map_or_else(|| strings(example), shlex::split).filter(|argv| !argv.is_empty());
    let mut argv =
        argv.ok_or_else(|| SyntaxError::new("an example must be a command, as a string or a list", example.span))?;
    let as_written = matcher.matches(&argv, "");
    let path = argv[0].clone();
    argv[0] = paths::file_name(&path).to_owned();
    match as_written {
        false if matcher.matches(&argv, "") => Ok(Some(path)),
        _ if as_written == should_match => Ok(None),
        _ => Err(contradiction(should_match, example.span)),
    }
}

fn contradiction(should_match: bool, example: Span) -> SyntaxError {
    let how = if should_match { "`match` example doesn't match" } else { "`not_match` example matches" };
    SyntaxError::new(format!("this {how} the pattern"), example)
}

fn strings(list: &Node) -> Option<Vec<String>> {
    list.items()
        .iter()
        .map(|item| item.as_str().map(str::to_owned))
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
}

/// A call's arguments in the order of its parameters.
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
    Ok(bound)
}

fn required<'a>(call: &Call, node: Option<&'a Node>, name: &str) -> Result<&'a Node, SyntaxError> {
    node.ok_or_else(|| SyntaxError::new(format!("`{}` needs `{name}`", call.function), call.span))
}
