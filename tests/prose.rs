//! The prose reader, on the sentences in `testdata/prose` and on text that is no prose at all.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};

use rolelint::commands::Commands;
use rolelint::keyword::Keyword;
use rolelint::model::statement::{Act, Deed, Genre, Mood, Subject};
use rolelint::prose;

const TABLES: [&str; 5] = [
    include_str!("../testdata/prose/en-no-orders.toml"),
    include_str!("../testdata/prose/ru-no-orders.toml"),
    include_str!("../testdata/prose/en-orders.toml"),
    include_str!("../testdata/prose/ru-orders.toml"),
    include_str!("../testdata/prose/read-only.toml"),
];

/// Each text with its genre and what it must yield.
fn cases() -> Vec<(Genre, String, String)> {
    let mut cases = Vec::new();
    let read = |table| toml_edit::de::from_str::<BTreeMap<Genre, BTreeMap<String, Vec<String>>>>(table).unwrap();
    for (genre, by_outcome) in TABLES.into_iter().flat_map(read) {
        for (outcome, texts) in by_outcome {
            cases.extend(texts.into_iter().map(|text| (genre, outcome.clone(), text)));
        }
    }
    cases
}

fn yields(text: &str, genre: Genre, outcome: &str) -> bool {
    let reading = prose::read(text, genre);
    let commands = Commands::new(&[], &[]);
    let acts_in = |mood| -> BTreeSet<_> {
        let own = reading.statements.iter().filter(|said| said.mood == mood && said.subject == Subject::Role);
        own.flat_map(|said| prose::acts(said, text, &commands)).collect()
    };
    let ordered = acts_in(Mood::Ordered);
    match outcome {
        "read-only" => reading.read_only_claim.is_some(),
        "not-read-only" => reading.read_only_claim.is_none(),
        "nothing" => ordered.is_empty(),
        "gated" | "forbidden" => ordered.is_empty() && !acts_in(Mood::parse(outcome).unwrap()).is_empty(),
        acts => ordered == acts.split('_').map(|act| Act::parse(act).unwrap()).collect(),
    }
}

fn assert_all_yield(saved_as: impl Fn(&str) -> String) {
    let wrong = cases().into_iter().filter(|(genre, outcome, text)| !yields(&saved_as(text), *genre, outcome));
    let wrong: Vec<_> = wrong.map(|(_, outcome, text)| format!("{outcome}: {text:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_text_yields_what_its_table_says() {
    assert_all_yield(str::to_owned);
}

#[test]
fn line_ends_spacing_and_neighbours_change_nothing() {
    assert_all_yield(|text| text.replace("\r\n", "\n").replace('\n', "\r\n"));
    assert_all_yield(|text| text.replace("\r\n", "\n").replace('\n', "\r"));
    assert_all_yield(|text| text.replace(' ', "  "));
    assert_all_yield(|text| text.replace(' ', "\u{a0}"));
    assert_all_yield(|text| text.lines().map(|line| format!("    {line} \n")).collect());
    assert_all_yield(|text| format!("Keep each answer short.\n\n{text}\n\nБудь краток.\n"));
}

#[test]
fn spans_are_the_clause_or_the_command() {
    let text = "Читай карточку. Когда всё готово, запушь ветку в origin, а потом выполни `npm publish`.";
    let reading = prose::read(text, Genre::Profile);
    let marked: Vec<_> = reading.statements.iter().map(|said| &text[said.span.range()]).collect();
    assert_eq!(marked, ["запушь ветку в origin", "npm publish"]);
    assert_eq!(&text[reading.statements[0].object.unwrap().range()], "ветку");
}

#[test]
fn any_mix_of_fragments_gives_spans_that_can_be_sliced() {
    const MARKS: [&str; 24] = [
        "`", "```", "\"", "«", "»", "\n", "\n\n", "\n- ", "\n  1. ", "\n# ", "\n| ", "|", "<a>", "</a>", "(", ")", ":",
        "’", ".", "./", "—", "😀", "\u{a0}", "~~~",
    ];
    let cases = cases();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..4000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..10) {
            let source = &cases[random.usize(..cases.len())].2;
            let start = source.floor_char_boundary(random.usize(..source.len()) * random.usize(0..2));
            text += &source[start..source.ceil_char_boundary(start + random.usize(..60))];
            text += MARKS.get(random.usize(..MARKS.len() * 2)).unwrap_or(&" ");
        }
        let reading = prose::read(&text, Genre::ALL[random.usize(..Genre::ALL.len())]);
        let spans = reading.statements.iter().flat_map(|said| [Some(said.span), said.object, said.actor]);
        for span in spans.chain([reading.read_only_claim]).flatten() {
            assert!(text.get(span.range()).is_some(), "{text:?}");
        }
    }
}

#[test]
fn a_long_sentence_is_read_to_its_end() {
    let text = format!("Never {}push.", "tag, ".repeat(20_000));
    let last = prose::read(&text, Genre::Profile).statements.pop().unwrap();
    assert_eq!((last.deed, last.mood), (Deed::Act(Act::Push), Mood::Forbidden));
}

#[test]
fn an_order_is_found_after_any_amount_of_structure() {
    let nested: String = (0..1000).map(|depth| format!("{}- step:\n", " ".repeat(depth))).collect();
    for filler in [
        nested,
        "- ".repeat(50_000),
        "1.Push".repeat(20_000),
        "<a>\n".repeat(20_000),
        "push, ".repeat(20_000),
        "(\"`".repeat(20_000),
    ] {
        let text = format!("{filler}\n\n# End\n\nDeploy the site.");
        let last = prose::read(&text, Genre::Profile).statements.pop().unwrap();
        assert_eq!((last.deed, last.mood), (Deed::Act(Act::Deploy), Mood::Ordered));
    }
}
