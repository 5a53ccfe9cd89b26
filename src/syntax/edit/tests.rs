use super::*;

/// Edits a text in which `«` and `»` mark places.
fn edited(path: &str, marked: &str, edit: impl Fn(&Editor, Span) -> Option<Edit>) -> String {
    let (mut text, mut spans) = (String::new(), Vec::new());
    for (at, part) in marked.split(['«', '»']).enumerate() {
        spans.extend((at % 2 == 1).then(|| Span::new(0, part.len()).shifted(text.len())));
        text += part;
    }
    spans.resize(spans.len().max(1), Span::default());
    let source = Source::new(path, text);
    let editor = Editor::open(&source).unwrap();
    spliced(&source, &editor.accept(spans.into_iter().filter_map(|span| edit(&editor, span)).collect()))
}

/// Each case with both kinds of line end. A text for `a.md` is the front matter.
fn check(path: &str, cases: &[(&str, &str)], edit: impl Fn(&Editor, Span) -> Option<Edit>) {
    for line_break in ["\n", "\r\n"] {
        let file = |text: &str| {
            if path == "a.md" { format!("---\n{text}---\nm: text\n") } else { text.to_owned() }
                .replace('\n', line_break)
        };
        for (text, expected) in cases.iter().filter(|(text, _)| line_break == "\n" || text.contains('\n')) {
            assert_eq!(edited(path, &file(text), &edit), file(expected), "{text}");
        }
    }
}

#[test]
fn removing_from_toml() {
    let cases = [
        ("a = 1\n«m = 'x'»\nb = 2", "a = 1\nb = 2"),
        ("a = 1\n«m = 'x'»", "a = 1\n"),
        ("  «m = 'x'» # why\n", "  # why\n"),
        ("m = «'x'»\na = 1\n", "a = 1\n"),
        ("«m = '''\nx\n'''»\n[t]\n", "[t]\n"),
        ("t.«m = 'x'»\nt.n = 1\n", "t.n = 1\n"),
        ("# Ends here.\n\"a b\" . 'c'.«m = 1»\n", "# Ends here.\n"),
        ("t = { n = 1, «m = 'x'» }\n", "t = { n = 1 }\n"),
        ("t = { u.«m = 'x'», n = 1 }\n", "t = { n = 1 }\n"),
        ("t = { n = 1, u.«m = 'x'» }\n", "t = { n = 1 }\n"),
        ("t = { «m = 'x'» }\n", "t = { }\n"),
        ("l = [«'a'», «'b'», 'c']\n", "l = ['c']\n"),
        ("l = [«'a'»]\n", "l = []\n"),
        ("l = [\n  'a', # one\n  «'b'», # two\n]\n", "l = [\n  'a', # one\n  # two\n]\n"),
        ("«[t]»\na = 1\n", "[t]\na = 1\n"),
    ];
    check("a.toml", &cases, Editor::remove);
}

#[test]
fn removing_from_json() {
    let cases = [
        ("{\n  \"a\": 1,\n  «\"m\": 2»\n}", "{\n  \"a\": 1\n}"),
        ("{\n  «\"m\": 2»,\n  \"a\": 1\n}", "{\n  \"a\": 1\n}"),
        ("{«\"m\": 2», \"a\": 1}", "{\"a\": 1}"),
        ("{\"a\": 1, \"t\": {«\"m\": 2»}}", "{\"a\": 1, \"t\": {}}"),
        ("{\n  \"a\": [1], // one,\n  «\"m\": 2» // two\n}", "{\n  \"a\": [1] // one,\n  // two\n}"),
        ("{\n  // {\n  «\"m\": 2»\n}", "{\n  // {\n}"),
        ("{\n  \"a\": 1,\n  «\"m\": 2»,\n}", "{\n  \"a\": 1,\n}"),
        ("{ «\"m\": 2» /* two */, \"a\": 1 }", "{ /* two */ \"a\": 1 }"),
        // The second shares its comma with the first, so it waits for the next round.
        ("{\"a\": 1, «\"m\": 2», «\"n\": 3»}", "{\"a\": 1, \"n\": 3}"),
    ];
    check("a.json", &cases, Editor::remove);
}

#[test]
fn removing_from_yaml() {
    let cases = [
        ("«m:\n  - x\n  - y»\nb: 1\n", "b: 1\n"),
        ("«m: >-\n  x\n  y»\n\nb: 1\n", "\nb: 1\n"),
        ("«m: x» # why\n", "# why\n"),
        ("«m»:\nb: 1\n", "b: 1\n"),
        ("t: {«m: x», n: 1}\n", "t: {n: 1}\n"),
        ("t: {«m: x»}\n", "t: {}\n"),
        ("l: [a, «b»]\n", "l: [a]\n"),
        ("l:\n- a\n- «b»\n", "l:\n- a\n"),
        ("l:\n  - «a»\nb: 1\n", "l: []\nb: 1\n"),
        ("t:\n  u:\n    «m: x»\nb: 1\n", "b: 1\n"),
        ("t: # why\n  «m: x»\n", "t: {} # why\n"),
        ("t:\n  «m: x»\n  «n: y»\n", "t:\n  n: y\n"),
        ("l:\n  - a: 1\n  - «m: x»\n    b: 2\n", "l:\n  - a: 1\n  - b: 2\n"),
        ("d: Use when: ready\n«m: x»\n", "d: Use when: ready\n"),
        ("«m: &m x»\nn: *m\n«e: 1»\n", "m: &m x\nn: *m\n"),
    ];
    check("a.md", &cases, Editor::remove);
}

#[test]
fn setting_in_toml() {
    let cases = [
        ("[t]\nk = 9 # note\n", "[t]\nk = 3 # note\n"),
        ("a = 1\n[t]\nb = 2\n\n[u]\n", "a = 1\n[t]\nb = 2\nk = 3\n\n[u]\n"),
        ("[t]\n[t.x]\n", "[t]\nk = 3\n[t.x]\n"),
        ("[t.x]\nb = 2\n", "[t.x]\nb = 2\n\n[t]\nk = 3\n"),
        ("a = 1\nb = 2", "a = 1\nb = 2\n\n[t]\nk = 3"),
        ("t.b = 2\na = 1\n", "t.b = 2\nt.k = 3\na = 1\n"),
        ("t = { x.b = 2 }\n", "t = { x.b = 2, k = 3 }\n"),
        ("t = 1\n", "t = 1\n"),
        ("", "[t]\nk = 3\n"),
    ];
    check("a.toml", &cases, |editor, at| editor.set(at, "t.k", "3"));
    let cases = [
        ("a = 1 # one\nb = '''\n'''\n[t]\n", "a = 1 # one\nk = 3\nb = '''\n'''\n[t]\n"),
        ("#:schema s\nb = '''\n'''", "#:schema s\nb = '''\n'''\nk = 3"),
        ("[[t]]\n", "k = 3\n[[t]]\n"),
    ];
    check("a.toml", &cases, |editor, at| editor.set(at, "k", "3"));
}

#[test]
fn setting_in_json() {
    let cases = [
        ("{}", r#"{"t": { "k": "no" }}"#),
        (r#"{"t": {"k": 9}}"#, r#"{"t": {"k": "no"}}"#),
        (r#"{"t": {"a": 1}}"#, r#"{"t": {"a": 1, "k": "no"}}"#),
        ("{\"t\": {\n\t\"a\": 1 // one\n}}", "{\"t\": {\n\t\"a\": 1, // one\n\t\"k\": \"no\"\n}}"),
        ("{\"t\": {\n  \"a\": 1,\n}}", "{\"t\": {\n  \"a\": 1,\n  \"k\": \"no\",\n}}"),
        (r#"{"r": {«"x"»: {"t": {}}, "y": {}}}"#, r#"{"r": {"x": {"t": {"k": "no"}}, "y": {}}}"#),
        (r#"{"t": {"k": {"a": 1}}}"#, r#"{"t": {"k": {"a": 1}}}"#),
    ];
    check("a.json", &cases, |editor, at| editor.set(at, "t.k", "\"no\""));
}

#[test]
fn setting_in_yaml() {
    let cases = [
        ("", "t:\n  k: deny\n"),
        ("a: |\n  text\n", "a: |\n  text\nt:\n  k: deny\n"),
        ("t:\n    a: 1 # one\nb: 2\n", "t:\n    a: 1 # one\n    k: deny\nb: 2\n"),
        ("t: { a: 1 }\n", "t: { a: 1, k: deny }\n"),
        ("t:\n  k: # note\n", "t:\n  k: deny # note\n"),
        ("t:\n  k: 'ask'\n", "t:\n  k: deny\n"),
        ("t:\n  k:\n    - a\n", "t:\n  k: deny\n"),
        ("t:\n  k:\n    # why\n    - a\n", "t:\n  k:\n    # why\n    - a\n"),
    ];
    check("a.md", &cases, |editor, at| editor.set(at, "t.k", "\"deny\""));
}

#[test]
fn a_value_cannot_bring_other_keys() {
    check("a.toml", &[("k = 1\n", "k = 1\n")], |editor, at| editor.set(at, "k", "2\nother = 3"));
}
