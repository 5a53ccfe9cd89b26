//! Finds a path that some patterns all match and others don't, by walking their automata side by side.

use std::collections::BTreeSet;

use regex_automata::Anchored;
use regex_automata::dfa::Automaton as _;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;
use rustc_hash::FxHashSet;

use super::area::{Area, Automaton};
use crate::{limits, paths};

/// The name that stands for any file in an example path.
const ANY_NAME: &str = "file";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Found {
    Path(String),
    /// There is provably none.
    Nothing,
    /// The patterns are past a limit.
    Unknown,
}

impl Found {
    pub fn path(self) -> Option<String> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

/// A path that lies in each of `all` and in none of `except`.
pub fn find(all: &[&Area], except: &[&Area]) -> Found {
    if all.iter().enumerate().any(|(at, one)| all[..at].iter().any(|other| !one.may_meet(other))) {
        return Found::Nothing;
    }
    let all: &[_] = &Vec::from_iter(all.iter().copied().filter(|outer| !all.iter().any(|inner| outer.encloses(inner))));
    let except: Vec<_> = except.iter().copied().filter(|one| all.iter().all(|other| one.may_meet(other))).collect();
    let holds = |outer: &Area, inner: &Area| outer.is_plain() && paths::is_within(inner.root(), &outer.text);
    if except.iter().any(|outer| outer.is_folder && all.iter().any(|inner| holds(outer, inner))) {
        return Found::Nothing;
    }
    let fits = |path: &String| {
        all.iter().all(|area| covers(area, path) == Some(true))
            && except.iter().all(|area| covers(area, path) == Some(false))
    };
    let file = all.iter().find(|area| area.is_plain() && !area.is_folder);
    let deepest = all.iter().max_by_key(|area| area.text.len()).filter(|_| all.iter().all(|area| area.is_plain()));
    let example = |area: &&Area| if area.is_file { area.text.clone() } else { paths::join(&area.text, ANY_NAME) };
    if let Some(path) = deepest.or(file).map(example).filter(fits) {
        return Found::Path(path);
    }
    if file.is_some() && all.iter().chain(&except).all(|area| area.is_plain() || area.automaton().is_some()) {
        return Found::Nothing;
    }
    match walk(all, &except) {
        Found::Path(path) => {
            // The shortest path may be a bare `.css` or `x`.
            let name = paths::file_name(&path).trim_start_matches('x');
            let nicer = paths::join(paths::parent(&path), &format!("{ANY_NAME}{name}"));
            Found::Path(
                Some(nicer).filter(|nicer| (name.is_empty() || name.starts_with('.')) && fits(nicer)).unwrap_or(path),
            )
        }
        other => other,
    }
}

/// Whether a file at `path` lies in the area; `None` if the pattern is past a limit.
pub fn covers(area: &Area, path: &str) -> Option<bool> {
    if area.is_plain() {
        return Some(paths::is_within(path, &area.text) && (area.is_file || path != area.text));
    }
    if !paths::is_within(path, area.root()) {
        return Some(false);
    }
    let automaton = area.automaton()?;
    Some(accepts(automaton, step(automaton, first_state(automaton)?, path)))
}

fn first_state(automaton: &Automaton) -> Option<StateID> {
    automaton.start_state(&start::Config::new().anchored(Anchored::Yes)).ok()
}

fn step(automaton: &Automaton, state: StateID, text: &str) -> StateID {
    text.bytes().fold(state, |state, byte| automaton.next_state(state, byte))
}

fn accepts(automaton: &Automaton, state: StateID) -> bool {
    automaton.is_match_state(automaton.next_eoi_state(state))
}

/// How far the last name of a path has got. Only a whole one may end the path or come before a slash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Empty,
    Dot,
    Dots,
    Whole,
}

impl Name {
    fn after(self, letter: char) -> Option<Self> {
        match (self, letter) {
            (Self::Whole, '/') => Some(Self::Empty),
            (_, '/') => None,
            (Self::Empty, '.') => Some(Self::Dot),
            (Self::Dot, '.') => Some(Self::Dots),
            _ => Some(Self::Whole),
        }
    }
}

/// One letter for each kind that the patterns tell apart. The first is one that they don't mention.
fn alphabet(areas: &[&Area]) -> Vec<char> {
    let mut letters: BTreeSet<char> = areas.iter().flat_map(|area| area.text.chars()).chain(['/']).collect();
    let in_classes = areas.iter().filter(|area| area.text.contains('[')).flat_map(|area| area.text.chars());
    let neighbours = in_classes.flat_map(|letter| [u32::from(letter).saturating_sub(1), u32::from(letter) + 1]);
    letters.extend(neighbours.filter_map(char::from_u32).filter(|letter| !letter.is_control()));
    let fresh = ('x'..='z').chain('a'..='w').chain('α'..char::MAX).find(|letter| !letters.contains(letter));
    let (plain, signs): (Vec<_>, Vec<_>) = letters.into_iter().partition(|letter| letter.is_alphanumeric());
    ['x'].into_iter().chain(fresh).chain(plain).chain(signs).collect()
}

/// Breadth first, so that the path is a shortest one.
fn walk(all: &[&Area], except: &[&Area]) -> Found {
    let areas = [all, except].concat();
    let Some(automata) = areas.iter().map(|area| area.automaton()).collect::<Option<Vec<_>>>() else {
        return Found::Unknown;
    };
    let Some(first) = automata.iter().map(|automaton| first_state(automaton)).collect::<Option<Vec<_>>>() else {
        return Found::Unknown;
    };
    let (letters, mut seen) = (alphabet(&areas), FxHashSet::default());
    // Each with the visit that it came from, and the letter that led here.
    let mut visits = vec![(first, Name::Empty, 0, '/')];
    let (mut at, mut next) = (0, Vec::new());
    while let Some((states, name, ..)) = visits.get(at).cloned() {
        let mut answers = automata.iter().zip(&states).map(|(automaton, state)| accepts(automaton, *state)).enumerate();
        if name == Name::Whole && answers.all(|(index, is_match)| is_match == (index < all.len())) {
            let way_back = std::iter::successors(Some(at), |&at| Some(visits[at].2)).take_while(|&at| at > 0);
            let reversed: Vec<_> = way_back.map(|at| visits[at].3).collect();
            return Found::Path(reversed.iter().rev().collect());
        }
        for (letter, name) in letters.iter().filter_map(|&letter| Some((letter, name.after(letter)?))) {
            let mut bytes = [0; 4];
            let text = letter.encode_utf8(&mut bytes);
            next.clear();
            next.extend(automata.iter().zip(&states).map(|(automaton, state)| step(automaton, *state, text)));
            let is_alive = automata.iter().zip(&next).take(all.len()).all(|(one, state)| !one.is_dead_state(*state));
            if is_alive && seen.insert((next.clone(), name)) {
                visits.push((next.clone(), name, at, letter));
            }
        }
        if visits.len() > limits::GLOB_SEARCH_STATES {
            return Found::Unknown;
        }
        at += 1;
    }
    Found::Nothing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(one: &str, other: &str) -> Found {
        find(&[&Area::parse(one).unwrap(), &Area::parse(other).unwrap()], &[])
    }

    #[test]
    fn shows_a_path_that_both_patterns_match() {
        let cases = [
            ("api/", "api/reports/**", "api/reports/file"),
            (".github", ".github/*.yml", ".github/file.yml"),
            ("**/*.css", "api/**", "api/file.css"),
            ("docs/?.md", "docs/я.md", "docs/я.md"),
            ("src/{a,b}/*.rs", "src/[b-d]/m*", "src/b/m.rs"),
            ("app/[id]/**", "app/*/page.tsx", "app/[id]/page.tsx"),
            ("packages/*/src", "**/lib.ts", "packages/x/src/lib.ts"),
        ];
        for (one, other, path) in cases {
            assert_eq!(shared(one, other), Found::Path(path.into()), "{one} {other}");
        }
    }

    #[test]
    fn a_file_has_nothing_below_it() {
        let cases = [("**/*.css", "**/*.js"), ("Makefile", "**/*.css"), ("api/*.md", "api/x/**"), ("api", "api-v2")];
        cases.iter().for_each(|(one, other)| assert_eq!(shared(one, other), Found::Nothing, "{one} {other}"));
    }

    #[test]
    fn past_the_limit_the_answer_is_unknown() {
        assert_eq!(shared(&format!("*a{}", "?".repeat(24)), "*b"), Found::Unknown);
    }

    /// Every path of up to three names from a few.
    fn small_paths() -> Vec<String> {
        let names = ["a", "b", "aa", "ab", "ba", "a.c", "b.c", "a.d", "z"];
        let longer =
            |paths: &[String]| paths.iter().flat_map(|path| names.map(|name| paths::join(path, name))).collect();
        let levels = std::iter::successors(Some(vec![String::new()]), |paths: &Vec<String>| Some(longer(paths)));
        levels.skip(1).take(3).flatten().collect()
    }

    #[test]
    fn agrees_with_trying_every_small_path() {
        // The last name has a wildcard, so that each pattern means just what globset takes it to mean.
        let folders = ["a", "b", "ab", "*", "**", "a*", "?", "{a,ba}", "[a-b]"];
        let files = ["*", "**", "*.c", "a*", "?", "?.[c-d]", "*a", "{a,b}.c", "a?"];
        let (mut random, paths) = (fastrand::Rng::with_seed(7), small_paths());
        let patterns = std::iter::repeat_with(|| {
            let mut names: Vec<_> = (0..random.usize(..3)).map(|_| folders[random.usize(..folders.len())]).collect();
            names.push(files[random.usize(..files.len())]);
            let glob = crate::globs::parse(&names.join("/")).unwrap().compile_matcher();
            let matched: Vec<_> = paths.iter().map(|path| glob.is_match(path)).collect();
            (Area::parse(&names.join("/")).unwrap(), glob, matched)
        });
        let patterns: Vec<_> = patterns.take(60).collect();
        let mut with_path = 0;
        for round in 0..1500 {
            let [one, other, third] = [(); 3].map(|()| &patterns[random.usize(..patterns.len())]);
            let except = (round % 3 == 0).then_some(third);
            let case = (one.1.glob(), other.1.glob(), except.map(|it| it.1.glob()));
            match find(&[&one.0, &other.0], &Vec::from_iter(except.map(|it| &it.0))) {
                Found::Path(path) => {
                    with_path += 1;
                    let is_excepted = except.is_some_and(|it| it.1.is_match(&path));
                    assert!(one.1.is_match(&path) && other.1.is_match(&path) && !is_excepted, "{case:?} {path}");
                }
                Found::Nothing => {
                    let is_shared = |at: &usize| one.2[*at] && other.2[*at] && !except.is_some_and(|it| it.2[*at]);
                    assert_eq!((0..paths.len()).find(is_shared).map(|at| &paths[at]), None, "{case:?}");
                }
                Found::Unknown => panic!("{case:?}"),
            }
        }
        assert!((200..1300).contains(&with_path), "{with_path}");
    }
}
