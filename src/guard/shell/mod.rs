//! Decides whether a shell line only reads, or for a verifier whether it plainly edits.

mod awk;
mod operands;
mod options;
mod sed;
mod table;
mod values;

use std::path::{Path, PathBuf};

use self::options::Sorted;
use self::table::{Operands, TABLE, has};
use self::values::{Argument, Values};
use super::places::{Places, Write};
use super::{Hold, Verdict, is_listed, quoted};
use crate::commands::{self, Next};
use crate::model::policy::GuardPolicy;
use crate::syntax::shell::{self, Command, Direction};
use crate::{limits, paths, setup};

/// Commands in one call, those within wrappers and inner shells included.
const MOST_COMMANDS: usize = 500;

pub fn review(text: &str, folder: &Path, places: &Places<'_>, policy: &GuardPolicy) -> Verdict {
    let mut review = Review {
        places,
        policy,
        folder: folder.to_owned(),
        is_lost: false,
        has_opened_files: false,
        writes: Vec::new(),
        commands: 0,
    };
    review.line(text, 0)?;
    review.writes.iter().try_for_each(|pending| review.settle(pending))
}

struct Review<'a> {
    places: &'a Places<'a>,
    policy: &'a GuardPolicy,
    folder: PathBuf,
    /// Some command may run in another folder than `folder`.
    is_lost: bool,
    /// A descriptor may stand for a file, which `/dev/stdout` would then open for writing.
    has_opened_files: bool,
    /// These are judged last, since in a loop a later `cd` moves an earlier command.
    writes: Vec<Pending>,
    commands: usize,
}

struct Pending {
    by: String,
    folder: PathBuf,
    target: Argument,
    write: Write,
}

/// A command in its line.
#[derive(Clone, Copy)]
struct Site<'a> {
    text: &'a str,
    values: &'a Values<'a>,
    command: &'a Command,
    depth: usize,
}

impl Site<'_> {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl Review<'_> {
    fn is_strict(&self) -> bool {
        self.places.hold == Hold::ReadOnly
    }

    /// What isn't known stops only a read-only role.
    fn doubt(&self, cause: impl FnOnce() -> String) -> Verdict {
        if self.is_strict() { Err(cause()) } else { Ok(()) }
    }

    fn line(&mut self, text: &str, depth: usize) -> Verdict {
        let line = shell::parse(text);
        if !line.understood {
            self.doubt(|| "the line has shell syntax that the guard doesn't follow; use simpler commands".into())?;
        }
        self.spend(line.commands.len(), depth)?;
        let values = Values::of(text, &line);
        for command in &line.commands {
            for redirection in &command.redirections {
                match redirection.direction {
                    Direction::Write => self.write("a redirection", values.argument(&redirection.target), Write::File),
                    Direction::Read => self.has_opened_files = true,
                    Direction::Descriptor | Direction::Text => {}
                }
            }
            for set in &command.assignments {
                let value = values.argument(&set.value);
                self.assignment(&set.name, value.literal(), !command.words.is_empty())?;
            }
            self.command(values.arguments(command), Site { text, values: &values, command, depth })?;
        }
        Ok(())
    }

    fn spend(&mut self, commands: usize, depth: usize) -> Verdict {
        self.commands += commands;
        if self.commands > MOST_COMMANDS || depth > limits::NESTING {
            return Err("the line has more commands than the guard follows; split it up".into());
        }
        Ok(())
    }

    fn assignment(&self, name: &str, value: Option<&str>, is_exported: bool) -> Verdict {
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_harmless = is_listed(&TABLE.sets.harmless_variables, &format!("{name}={}", value.unwrap_or("?")))
            && !value.is_some_and(|value| value.contains('['));
        if is_name && (is_harmless || !(is_exported || is_listed(&TABLE.sets.steering_variables, name))) {
            return Ok(());
        }
        self.doubt(|| format!("setting {} could change what commands do", quoted(name)))
    }

    fn command(&mut self, mut words: Vec<Argument>, site: Site<'_>) -> Verdict {
        if words.is_empty() || self.is_named_by_policy(&words) {
            return Ok(());
        }
        let Some(path) = words[0].literal() else {
            return self.doubt(|| format!("it is unknown what {} runs", quoted(&words[0].text)));
        };
        if !self.is_strict() || has(&TABLE.sets.system_folders, paths::parent(path)) {
            words[0] = Argument::plain(paths::file_name(path));
        }
        let program = words[0].text.clone();
        let asks_version = matches!(&words[1..], [only] if only.text == "--version");
        if has(&TABLE.sets.plain, &program) || (asks_version && has(&TABLE.sets.versioned, &program)) {
            return Ok(());
        }
        if let Some((usage, length)) = TABLE.prefixes.find(&words) {
            let sorted = Sorted::read(usage, &words[length..], true);
            sorted.doubt.iter().try_for_each(|doubt| self.doubt(|| format!("`{program}` {doubt}")))?;
            let moves = sorted.has(&usage.moves);
            words.splice(length.., sorted.operands);
            self.is_lost |= moves && words.iter().any(|word| word.text.starts_with("--output"));
        }

        let reader = TABLE.readers.find(&words);
        let editor = TABLE.editors.find(&words).filter(|(_, own)| reader.is_none_or(|(_, other)| other <= *own));
        let name = |length: usize| quoted(&texts(&words[..length.min(words.len())]).join(" "));
        match (reader, editor) {
            (_, Some((usage, length))) if !self.is_strict() => {
                self.editor(&name(length), usage, &words[length..], site)?
            }
            (Some((usage, length)), _) => {
                let is_wrapper = usage.operands.is_some_and(|kind| {
                    matches!(kind, Operands::Command | Operands::DurationAndCommand | Operands::Line)
                });
                if self.is_strict() || !is_wrapper {
                    return self.reader(&name(length), usage, &words[length..], site);
                }
            }
            _ => self.doubt(|| {
                let has_verb = TABLE.prefixes.find(&words).is_some() || commands::is_program(&program);
                format!("{} is not known to just read", name(1 + usize::from(has_verb)))
            })?,
        }
        self.within(&words, site)
    }

    fn is_named_by_policy(&self, words: &[Argument]) -> bool {
        self.policy.read_commands.iter().any(|command| {
            let own = setup::words(&command.value);
            let own = own.strip_suffix(&["*".to_owned()]).filter(|own| !own.is_empty()).unwrap_or(&own);
            own.len() <= words.len() && own.iter().zip(words).all(|(own, word)| word.literal() == Some(own))
        })
    }

    /// Looks for a verifier's edits behind any wrapper, and in code that the line spells out.
    fn within(&mut self, words: &[Argument], site: Site<'_>) -> Verdict {
        let argv = texts(words);
        let typed = site.command.redirections.iter().filter(|own| own.direction == Direction::Text);
        let mut typed = typed.map(|own| &own.target.text);
        if is_listed(&TABLE.sets.interpreters, &argv[0]) {
            let code: Vec<_> = argv.iter().chain(typed.clone()).flat_map(|text| text.lines()).collect();
            let has_any = |list: &str| code.iter().any(|line| is_listed(list, line));
            if has_any(&TABLE.sets.writing_code) && !has_any(&TABLE.sets.scratch_code) {
                return Err(format!("the code given to {} writes files", quoted(&argv[0])));
            }
        }
        match commands::handover(&argv) {
            Next::Command(inner) => self.inner(&words[words.len() - inner.len()..], site),
            Next::Lines(lines) => lines.iter().try_for_each(|line| self.inner_line(line, site)),
            _ if TABLE.readers.find(words).is_some_and(|(usage, _)| usage.operands == Some(Operands::Line)) => {
                typed.try_for_each(|line| self.inner_line(line, site))
            }
            // `pnpm prettier` starts the tool if no script has that name.
            Next::Scripts(_) | Next::Nothing if has("pnpm yarn bun", &argv[0]) && argv.len() > 2 => {
                let is_tool = TABLE.editors.find(&words[1..]).is_some_and(|(usage, _)| !usage.needs.is_empty());
                if is_tool { self.inner(&words[1..], site) } else { Ok(()) }
            }
            Next::Scripts(_) | Next::Nothing => Ok(()),
        }
    }

    /// The command that a wrapper runs, after any `NAME=value`.
    fn inner(&mut self, words: &[Argument], site: Site<'_>) -> Verdict {
        self.spend(1, site.depth + 1)?;
        let settings = words.iter().take_while(|word| word.text[..word.known].contains('=')).count();
        self.exports(&words[..settings])?;
        self.command(words[settings..].to_vec(), site.deeper())
    }

    fn exports(&self, words: &[Argument]) -> Verdict {
        words.iter().try_for_each(|word| {
            let (name, value) = word.text.split_once('=').unwrap_or((&word.text, "?"));
            if !word.is_one_word {
                self.doubt(|| format!("{} could stand for any command", quoted(&word.text)))?;
            }
            self.assignment(name, word.literal().map(|_| value), true)
        })
    }

    fn inner_line(&mut self, text: &str, site: Site<'_>) -> Verdict {
        let outer = self.folder.clone();
        self.line(text, site.depth + 1)?;
        self.folder = outer;
        Ok(())
    }

    fn write(&mut self, by: &str, target: Argument, write: Write) {
        self.writes.push(Pending { by: by.to_owned(), folder: self.folder.clone(), target, write });
    }

    fn settle(&self, Pending { by, folder, target, write }: &Pending) -> Verdict {
        let path = if self.is_strict() { target.literal() } else { target.likely.as_deref() };
        match path {
            Some("/dev/null") if *write == Write::File && !by.starts_with("`rm") => Ok(()),
            Some("/dev/stdout" | "/dev/stderr") if !(self.has_opened_files && self.is_strict()) => Ok(()),
            None if target.text.starts_with(">(") && !self.is_strict() => Ok(()),
            Some(path) if !self.is_lost || Path::new(path).is_absolute() => {
                self.places.check(folder, path, *write).map_err(|cause| format!("{by} {cause}"))
            }
            _ => Err(format!("{by} would write {}, and the line doesn't show where that is", quoted(&target.text))),
        }
    }
}

fn texts(words: &[Argument]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}
