#![no_main]

use std::sync::LazyLock;

use rolelint::commands::Commands;
use rolelint::keyword::Keyword;
use rolelint::model::statement::Genre;
use rolelint::prose;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let commands = LazyLock::new(|| Commands::new(&[], &[]));
    let reading = prose::read(text, Genre::ALL[text.len() % Genre::ALL.len()]);
    let spans = reading.statements.iter().flat_map(|said| [Some(said.span), said.object, said.actor]);
    for span in spans.chain([reading.read_only_claim]).flatten() {
        assert!(text.get(span.range()).is_some(), "{span:?}");
    }
    reading.statements.iter().for_each(|said| _ = prose::acts(said, text, &commands));
});
