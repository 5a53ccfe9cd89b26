//! The set of paths that one pattern stands for, whether or not they exist today.

use std::sync::OnceLock;

use regex_automata::dfa::{StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;

use crate::instructions::words::extension;
use crate::workspace::{Files, Lookup};
use crate::{globs, limits, paths};

pub(super) type Automaton = dense::DFA<Vec<u32>>;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Files that have no extension to tell them from folders.
pub(super) const BARE_FILES: [&str; 6] = ["Makefile", "Dockerfile", "LICENSE", "README", "Gemfile", "CODEOWNERS"];

/// The extensions of files that web frameworks name after a parameter, as in `[id].tsx`.
const ROUTE_EXTENSIONS: [&str; 7] = ["", ".js", ".jsx", ".ts", ".tsx", ".vue", ".astro"];

#[derive(Debug)]
pub struct Area {
    /// A path, or a glob.
    pub(super) text: String,
    /// The regex of a glob.
    wild: Option<String>,
    /// The length of [`Self::root`].
    root_length: usize,
    /// Whether the pattern can name a file.
    pub(super) is_file: bool,
    /// Whether it can name a folder, and so covers all that is below.
    pub(super) is_folder: bool,
    automaton: OnceLock<Option<Box<Automaton>>>,
}

impl Area {
    /// `None` if the pattern is malformed, over a limit or outside the repository.
    pub fn new(pattern: &str, files: &Files<'_>) -> Option<Self> {
        let is_anchored = || pattern.split('/').nth(1).is_some_and(|top| top.is_empty() || files.kind(top).is_some());
        if paths::is_absolute(pattern) && !(pattern.starts_with('/') && is_anchored()) {
            return None;
        }
        let mut area = Self::parse(pattern)?;
        if area.is_file && area.wild.is_none() {
            match files.lookup(&area.text) {
                Lookup::Folder(_) => (area.is_file, area.is_folder) = (false, true),
                Lookup::File(_) => area.is_folder = false,
                _ => {}
            }
        }
        Some(area)
    }

    /// A pattern as the policy means it: whatever it matches, it covers what is below.
    pub fn covering(pattern: &str) -> Option<Self> {
        Self::parse(pattern).map(|area| Self { is_file: true, is_folder: true, ..area })
    }

    pub(super) fn parse(pattern: &str) -> Option<Self> {
        let path = paths::resolve("", pattern)?;
        let mut folder = path.as_str();
        while let Some(above) = ["**/*", "**"].iter().find_map(|end| folder.strip_suffix(end)) {
            let Some(above) = above.strip_suffix('/').or(above.is_empty().then_some("")) else { break };
            folder = above;
        }
        let only_folder = folder.len() < path.len() || pattern.ends_with('/') || folder.is_empty();
        let name = paths::file_name(folder);
        let has_extension = extension(name).is_some_and(|it| it.starts_with(char::is_alphabetic));
        let only_file = has_extension || is_wild(name) || name.starts_with('.') || BARE_FILES.contains(&name);
        let wild = if folder.split('/').any(is_wild) { Some(regex_of(folder)?) } else { None };
        let (is_file, is_folder) = (!only_folder, only_folder || !only_file);
        let root =
            if wild.is_some() { paths::parent(folder.split(WILDCARDS).next().unwrap_or_default()) } else { folder };
        Some(Self {
            text: folder.to_owned(),
            root_length: root.len(),
            wild,
            is_file,
            is_folder,
            automaton: OnceLock::new(),
        })
    }

    pub(super) fn is_plain(&self) -> bool {
        self.wild.is_none()
    }

    /// The path within which all of it lies.
    pub fn root(&self) -> &str {
        &self.text[..self.root_length]
    }

    /// Whether `other` lies below this path, which shows it to be a folder whatever its name looks like.
    pub(super) fn encloses(&self, other: &Self) -> bool {
        self.is_plain() && self.text != other.text && paths::is_within(other.root(), &self.text)
    }

    /// A quick test on the patterns' fixed parts. `false` proves that they share no path.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        if self.encloses(other) || other.encloses(self) {
            return true;
        }
        let has_one_depth = |name: &&str| !name.is_empty() && *name != "**" && !name.contains('{');
        let names = self.text.split('/').take_while(has_one_depth).zip(other.text.split('/').take_while(has_one_depth));
        let agree = |one: &str, two: &str| {
            let (one, two) = (one.split(WILDCARDS).next().unwrap_or(one), two.split(WILDCARDS).next().unwrap_or(two));
            one.starts_with(two) || two.starts_with(one)
        };
        let differ =
            |(one, two): (&str, &str)| if is_wild(one) || is_wild(two) { !agree(one, two) } else { one != two };
        let (end, other_end) = (self.fixed_end(), other.fixed_end());
        !{ names }.any(differ) && (end.ends_with(other_end) || other_end.ends_with(end))
    }

    /// What every path of it ends with.
    fn fixed_end(&self) -> &str {
        if self.is_folder { "" } else { self.text.rsplit(['*', '?', ']', '}', '/']).next().unwrap_or_default() }
    }

    /// `None` if it would be over the limit.
    pub(super) fn automaton(&self) -> Option<&Automaton> {
        let build = || {
            let own = self.wild.clone().unwrap_or_else(|| regex::escape(&self.text));
            let below = match (self.is_file, self.is_folder) {
                _ if self.text.is_empty() => "(?s-u:.)+",
                (true, true) => "(?:/(?s-u:.)+)?",
                (false, _) => "/(?s-u:.)+",
                (true, false) => "",
            };
            let limit = Some(limits::GLOB_AUTOMATON_BYTES);
            let config = dense::Config::new().start_kind(StartKind::Anchored).accelerate(false);
            let mut builder = dense::Builder::new();
            builder.configure(config.dfa_size_limit(limit).determinize_size_limit(limit));
            builder.syntax(syntax::Config::new().utf8(false)).thompson(thompson::Config::new().utf8(false));
            builder.build(&format!("(?:{own}){below}$")).ok().map(Box::new)
        };
        self.automaton.get_or_init(build).as_deref()
    }
}

/// `[id]` and `[...slug].tsx` are names, as web frameworks use them, and no character classes.
fn is_route(name: &str) -> bool {
    name.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')).is_some_and(|(parameter, rest)| {
        let parameter = parameter.trim_matches(['[', ']', '.']);
        parameter.len() > 1
            && parameter.chars().all(|c| c.is_alphabetic() || c == '_')
            && ROUTE_EXTENSIONS.contains(&rest)
    })
}

fn is_wild(name: &str) -> bool {
    name.contains(WILDCARDS) && !is_route(name)
}

/// globset's regex works on bytes, where `?` would miss `я`. This one works on characters.
fn regex_of(glob: &str) -> Option<String> {
    let names = glob.split('/').map(|name| if is_route(name) { globset::escape(name) } else { name.to_owned() });
    let glob = globs::parse(&names.collect::<Vec<_>>().join("/")).ok()?;
    let on_bytes = glob.regex().strip_prefix("(?-u)^")?.strip_suffix('$')?;
    let mut parts = on_bytes.split("\\x");
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (hex, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    // A class never matches the separator. Runs stay on bytes, which keeps the automaton small.
    let regex = String::from_utf8(bytes).ok()?.replace("[^", "[^/");
    Some(regex.replace("[^//]*", "(?-u:[^/])*").replace(".*", "(?s-u:.)*"))
}
