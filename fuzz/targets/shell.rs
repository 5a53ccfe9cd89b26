#![no_main]

use rolelint::commands::Commands;
use rolelint::syntax::shell;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let commands = Commands::new(&[], &[]);
    commands.actions_in_line(text);
    let line = shell::parse(text);
    for word in line.commands.iter().flat_map(|command| &command.words) {
        assert!(text.get(word.span.range()).is_some(), "{word:?}");
    }
    line.commands.iter().take(1).for_each(|command| _ = commands.completions(&command.argv()));
});
