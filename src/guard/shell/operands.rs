//! What a command does with its operands.

use super::options::{Sorted, hidden_option};
use super::table::{Operands, Usage, has};
use super::values::Argument;
use super::{Review, Site, awk, sed};
use crate::guard::places::Write;
use crate::guard::{Verdict, quoted};
use crate::paths;

impl Review<'_> {
    pub(super) fn reader(&mut self, name: &str, usage: &Usage, arguments: &[Argument], site: Site<'_>) -> Verdict {
        match usage.operands {
            Some(Operands::FindExpression) => return self.find(name, usage, arguments, site),
            Some(Operands::Test) => return self.test(name, usage, arguments),
            _ => {}
        }
        let sorted = Sorted::read(usage, arguments, false);
        sorted.doubt.iter().try_for_each(|doubt| self.doubt(|| format!("{name} {doubt}")))?;
        self.require(name, usage.needs.is_empty() || sorted.has(&usage.needs))?;
        self.operands(name, usage, &sorted, site)
    }

    pub(super) fn editor(&mut self, name: &str, usage: &Usage, arguments: &[Argument], site: Site<'_>) -> Verdict {
        let sorted = Sorted::read(usage, arguments, false);
        // What follows `--` goes to the tool behind, as in `cargo fmt -- --check`.
        let is_given = |list: &str| sorted.has(list) || sorted.operands.iter().any(|word| has(list, &word.text));
        match usage.operands {
            _ if is_given(&usage.unless) || !(usage.needs.is_empty() || is_given(&usage.needs)) => Ok(()),
            Some(_) => self.operands(name, usage, &sorted, site),
            None => Err(format!("{name} would change the work")),
        }
    }

    fn require(&self, name: &str, is_known: bool) -> Verdict {
        if is_known { Ok(()) } else { self.doubt(|| format!("{name} with these arguments is not known to just read")) }
    }

    fn write_all(&mut self, name: &str, targets: &[Argument], write: Write) -> Verdict {
        targets.iter().for_each(|target| self.write(name, target.clone(), write));
        Ok(())
    }

    fn operands(&mut self, name: &str, usage: &Usage, sorted: &Sorted, site: Site<'_>) -> Verdict {
        for output in sorted.among(&usage.outputs) {
            let target = output.value.clone().unwrap_or_else(|| Argument::supplied(false));
            if self.is_strict() || target.text != "-" {
                self.write(name, target, Write::File);
            }
        }
        let operands = &sorted.operands[..];
        let first = operands.first();
        let rest = operands.get(1..).unwrap_or_default();
        let kind = usage.operands.unwrap_or(Operands::Read);
        if matches!(kind, Operands::One | Operands::Key | Operands::Written | Operands::Copied | Operands::Moved) {
            // Outside GNU, an option after an operand is one more operand.
            let is_mixed = sorted.options.iter().any(|given| given.is_after_operand && usage.limited.is_empty());
            self.require(name, !is_mixed)?;
        }
        let is_one = rest.is_empty() && first.is_none_or(|only| only.is_one_word);
        let first_is = |test: fn(&str) -> bool| first.is_none_or(|first| first.literal().is_some_and(test));
        match kind {
            _ if sorted.among(&usage.lists_with).any(|given| !given.is_after_operand) => Ok(()),
            Operands::Read | Operands::Words | Operands::FindExpression | Operands::Test => Ok(()),
            Operands::None => self.require(name, operands.is_empty()),
            Operands::One => self.require(name, is_one),
            Operands::Key => self.require(name, is_one && first_is(|key| key.contains('.'))),
            Operands::DateFormat => self.require(name, is_one && first_is(|format| format.starts_with('+'))),
            Operands::Format => self.require(name, first_is(|format| !assigns(format))),
            Operands::Expression => {
                self.require(name, operands.iter().all(|word| !word.text.contains("system")) && first_is(|_| true))?;
                self.in_place(name, usage, sorted, rest)
            }
            Operands::SedScript => self.sed(name, usage, sorted),
            Operands::AwkProgram => match first.and_then(Argument::literal).map(awk::effect) {
                Some(Some(awk::Effect::Writes)) => Err(format!("the program given to {name} writes a file")),
                effect => self.require(name, effect == Some(None)),
            },
            Operands::Folder => self.change_folder(operands, site),
            Operands::Variables => operands.iter().try_for_each(|variable| match variable.text.as_str() {
                "_" => Ok(()),
                variable => self.assignment(variable, None, false),
            }),
            Operands::Exports => self.exports(operands),
            Operands::Command => self.inner(operands, site),
            Operands::DurationAndCommand => {
                self.require(name, first_is(|_| true)).and_then(|()| self.inner(rest, site))
            }
            Operands::FedCommand => self.xargs(sorted, site),
            Operands::Line => match first.and_then(Argument::literal).filter(|line| !line.starts_with('+')) {
                Some(line) => self.inner_line(line, site),
                None => self.require(name, false),
            },
            Operands::Written => self.write_all(name, operands, Write::File),
            Operands::RestWritten => self.write_all(name, rest, Write::File),
            Operands::MadeFolders => self.write_all(name, operands, Write::Folder),
            Operands::Copied if sorted.has(&usage.outputs) => Ok(()),
            Operands::Moved if sorted.has(&usage.outputs) => self.write_all(name, operands, Write::Moved),
            Operands::Copied | Operands::Moved => self.copy(name, operands, kind == Operands::Moved),
            Operands::Dd => {
                let outputs = operands.iter().filter(|word| word.text[..word.known].starts_with("of="));
                self.write_all(name, &outputs.map(|word| word.after("of=".len())).collect::<Vec<_>>(), Write::File)
            }
        }
    }

    fn in_place(&mut self, name: &str, usage: &Usage, sorted: &Sorted, files: &[Argument]) -> Verdict {
        for given in sorted.among(&usage.in_place) {
            // A value names a backup, which may lie anywhere.
            self.require(name, given.value.is_none() && !files.is_empty())?;
        }
        if sorted.has(&usage.in_place) { self.write_all(name, files, Write::File) } else { Ok(()) }
    }

    fn sed(&mut self, name: &str, usage: &Usage, sorted: &Sorted) -> Verdict {
        let mut scripts: Vec<_> = sorted.among(&usage.values).filter_map(|given| given.value.as_ref()).collect();
        let mut files = &sorted.operands[..];
        // Outside GNU, the first operand is the script even if an `-e` follows it.
        self.require(name, sorted.among(&usage.values).next().is_none_or(|given| !given.is_after_operand))?;
        if let ([], [script, rest @ ..]) = (&scripts[..], files) {
            (scripts, files) = (vec![script], rest);
        }
        let is_range = |text: &&str| text.bytes().all(|byte| b"0123456789,;+$pq ".contains(&byte));
        let texts = scripts.iter().map(|script| script.literal().or(script.with_numbers.as_deref().filter(is_range)));
        match texts.collect::<Option<Vec<_>>>().map(|texts| sed::effect(&texts.join("\n"))) {
            Some(sed::Effect::Writes) => {
                return Err(format!("the script given to {name} writes a file or runs a command"));
            }
            effect => self.require(name, effect == Some(sed::Effect::Reads))?,
        }
        self.in_place(name, usage, sorted, files)
    }

    fn copy(&mut self, name: &str, operands: &[Argument], is_move: bool) -> Verdict {
        let Some((destination, sources)) = operands.split_last() else { return Ok(()) };
        if is_move {
            self.write_all(name, sources, Write::Moved)?;
        }
        let Some(path) = destination.literal().filter(|path| !self.places.is_file(&self.folder.join(path))) else {
            return self.write_all(name, std::slice::from_ref(destination), Write::File);
        };
        if !path.ends_with('/') && !self.places.is_plain_folder(&self.folder.join(path)) {
            self.write(name, destination.clone(), Write::File);
        }
        // It is a folder, or the line may make it one.
        for source in sources {
            self.require(name, source.literal().is_some())?;
            let file = paths::file_name(source.text.trim_end_matches('/'));
            self.write(name, Argument::plain(&format!("{}/{file}", path.trim_end_matches('/'))), Write::File);
        }
        Ok(())
    }

    /// Follows a `cd` only if it surely holds for the rest of the line.
    fn change_folder(&mut self, operands: &[Argument], site: Site<'_>) -> Verdict {
        let before = site.text.get(..site.command.span.start).unwrap_or("(");
        let after = site.text.get(site.command.span.end..).unwrap_or_default().trim_start_matches([' ', '\t']);
        let is_chained = after.starts_with("&&") || after.starts_with([';', '\n']) || after.starts_with("|| exit");
        let folder = match operands {
            [only] if only.text != "-" => only.likely.as_ref().map(|path| (only, self.folder.join(path))),
            _ => None,
        };
        let holds = |(only, folder): &(&Argument, std::path::PathBuf)| {
            if !self.is_strict() {
                return before.matches('(').count() == before.matches(')').count();
            }
            let has_background = site.text.replace("&&", "").replace(">&", "").contains('&');
            let is_own_command = site.command.words.first().is_some_and(|word| word.text == "cd");
            before.trim().is_empty()
                && is_own_command
                && site.command.redirections.is_empty()
                && !has_background
                && only.literal().is_some()
                && self.places.is_plain_folder(folder)
        };
        match folder.filter(|folder| is_chained && holds(folder)) {
            Some((_, folder)) => self.folder = folder,
            None => self.is_lost = true,
        }
        Ok(())
    }

    fn xargs(&mut self, sorted: &Sorted, site: Site<'_>) -> Verdict {
        let is_own_command = site.command.words.first().is_some_and(|word| word.text == "xargs");
        let are_names = is_own_command && site.values.is_fed_names(site.command);
        let mut words = sorted.operands.clone();
        if words.is_empty() {
            return Ok(());
        }
        for marker in sorted.among("-I").filter_map(|given| given.value.as_ref()) {
            self.require("`xargs`", marker.literal().is_some_and(|marker| !marker.is_empty()))?;
            words = words.iter().map(|word| word.filled(&marker.text, are_names)).collect();
        }
        // A later `-n` or `-L` cancels `-I`.
        if !sorted.has("-I") || sorted.has("-n -L --max-args") {
            words.push(Argument::supplied(are_names));
        }
        self.inner(&words, site)
    }

    /// Every word is looked at, even within an `-exec`, since a variable could end that early.
    fn find(&mut self, name: &str, usage: &Usage, arguments: &[Argument], site: Site<'_>) -> Verdict {
        for (at, argument) in arguments.iter().enumerate() {
            let word = argument.text.as_str();
            if argument.may_hide_option || (argument.literal().is_none() && word.starts_with('-')) {
                self.doubt(|| format!("{name} {}", hidden_option(argument)))?;
            } else if has(&usage.in_place, word) {
                return Err(format!("{name} with {} changes files", quoted(word)));
            } else if has(&usage.refused, word) {
                self.require(name, false)?;
            } else if word == "-exec" || word == "-execdir" {
                let rest = &arguments[at + 1..];
                let ends =
                    |end: &usize| rest[*end].text == ";" || (rest[*end].text == "+" && rest[end - 1].text == "{}");
                let inner = &rest[..(1..rest.len()).find(ends).unwrap_or(rest.len())];
                let found = |word: &Argument| match word.text.as_str() {
                    "{}" => Argument::supplied(true),
                    _ => word.filled("{}", true),
                };
                self.is_lost |= word == "-execdir";
                self.inner(&inner.iter().map(found).collect::<Vec<_>>(), site)?;
            }
        }
        Ok(())
    }

    /// `-v 'a[$(command)]'` runs the command, and so does arithmetic in `[[`.
    fn test(&self, name: &str, usage: &Usage, arguments: &[Argument]) -> Verdict {
        let is_inert = |word: &Argument| word.literal().is_some_and(|text| !text.contains('['));
        let is_safe = |(at, word): (usize, &Argument)| match word.may_hide_option {
            true => word.is_one_word && arguments.get(at + 1).is_none_or(is_inert),
            false => !has(&usage.refused, &word.text) && (word.literal().is_some() || !word.text.starts_with('-')),
        };
        self.require(name, arguments.iter().enumerate().all(is_safe))
    }
}

/// Whether a format has `%n`, which sets a variable.
fn assigns(format: &str) -> bool {
    format
        .split('%')
        .skip(1)
        .any(|rest| rest.trim_start_matches(|c: char| !c.is_alphabetic() && c != '\\').starts_with('n'))
}
