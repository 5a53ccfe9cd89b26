use super::*;

/// Commands apart by `; `, words by `|`, and a `?` first if the line is not understood.
fn shown(line: &Line) -> String {
    let commands = line.commands.iter().map(|command| {
        let assignments = command.assignments.iter().map(|set| format!("{}:={}", set.name, set.value.text));
        let redirections = command.redirections.iter().map(|to| format!("{:?}:{}", to.direction, to.target.text));
        assignments.chain(command.argv()).chain(redirections).collect::<Vec<_>>().join("|")
    });
    format!("{}{}", if line.understood { "" } else { "?" }, commands.collect::<Vec<_>>().join("; "))
}

#[test]
fn finds_every_command() {
    for (text, expected) in [
        ("", ""),
        ("  git   push\tорigin \n", "git|push|орigin"),
        ("a&&b || c; d & e | f\ng # h", "a; b; c; d; e; f; g"),
        (r#"a 'b c' "d \"e\" \n" f\ g h'i'"j" '' $'k\tl'"#, "a|b c|d \"e\" \\n|f g|hij||k\tl"),
        ("a \\\n  b", "a|b"),
        ("A=1 B='x y' c D=2", "A:=1|B:=x y|c|D=2"),
        ("A=$(b)", "A:=$(b); b"),
        ("export A=\"b c\"", "export|A=b c"),
        ("(a; { b; }) && ! c", "a; b; c"),
        ("a \"x $(b `c`)\" <(d)", "a|x $(b `c`)|<(d); b|`c`; c; d"),
        ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
        ("for f in $(a); do b \"$f\" ${f%.rs}; done", "f:=$(a); a; b|$f|${f%.rs}"),
        ("while a; do b; done < c", "a; b; Read:c"),
        ("case $(a) in x) b;; *) c;; esac", "a; b; c"),
        ("[ -f \"$(a)\" ] && b", "[|-f|$(a)|]; a; b"),
        ("a && b > c d 2>&1", "a; b|d|Write:c|Descriptor:1"),
        ("a < b | c >> d &> e >& f", "a|Read:b; c|Write:d|Write:e|Write:f"),
        ("> a", "Write:a"),
        ("a <<< 'b c'", "a|Text:b c"),
        ("a <<'END' > b\n$(c)\nEND\nd", "a|Text:$(c)\n|Write:b; d"),
        ("a <<END | b\n  c $d\nEND", "a|Text:  c $d\n; b"),
        ("a -m \"$(b <<'END'\nc\nEND\n)\"", "a|-m|$(b <<'END'\nc\nEND\n); b|Text:c\n"),
        ("find . -exec a {} \\;", "find|.|-exec|a|{}|;"),
        ("a {😀 \"b$\"", "a|{😀|b$"),
    ] {
        assert_eq!(shown(&parse(text)), expected, "{text}");
    }
}

#[test]
fn marks_words_that_the_shell_changes() {
    use WordKind::{Expansion, Glob, Literal, Substitution};
    for (kind, words) in [
        (Literal, r#"a '$a' "*" \* HEAD~1 HEAD@{1} {} '~' "\$a" a,b"#),
        (Glob, "*.rs a? [ab].c"),
        (Expansion, r#"$a "x${a}" ~/a {a,b} {1..3} $((1+2)) $'\x2d'"#),
        (Substitution, r#"$(a) "`a`" <(a) *$a$(b)"#),
    ] {
        for word in words.split(' ') {
            let line = parse(&format!("run {word}"));
            assert_eq!((line.understood, line.commands[0].words[1].kind), (true, kind), "{word}");
        }
    }
}

#[test]
fn says_when_it_may_have_missed_something() {
    for text in [
        "a 'b",
        "a $(b",
        "a )",
        "fi",
        "f() { a; }",
        "((a++))",
        "a $((b))",
        "a ${b:-`c`}",
        "a ${b@P}",
        "a ${b:=c}",
        "a[$(b)]=1",
        "a `b \\`c\\``",
        "a <<END\n`b`\nEND",
        "a <<END\n  $(b)\nEND",
        "a <<END\n END\nb '\nEND\nc\n'",
        "a <<END\nb",
        "r\\\nm a",
        "a\rb",
        "[ a > b ]",
        "git push <remote>",
    ] {
        let line = parse(text);
        assert!(!line.understood, "{text}: {}", shown(&line));
    }
}

#[test]
fn reads_examples() {
    for (text, expected) in [
        ("$ git push <remote> <your branch>", "git|push|<remote>|<your branch>"),
        ("$ a \\\n  > b\n❯ c feature/<имя>", "a|Write:b; c|feature/<имя>"),
        ("a -m \"<type>: x\" && b [options] <c|d>...", "a|-m|<type>: x; b|[options]|<c|d>..."),
        ("git push (if asked)\na && (b)", "git|push; a; b"),
        ("sort <in >out", "sort|Read:in|Write:out"),
        ("a \\\r\n b\r\nc\r\n", "?a|b; c"),
    ] {
        assert_eq!(shown(&parse_example(text)), expected, "{text}");
    }
    for text in ["git push it's done", "git push &&", "git push \"a"] {
        assert!(shown(&parse_example(text)).starts_with("?git|push"), "{text}");
    }
}

#[test]
fn keeps_spans_and_pipes() {
    let text = "я 'ё' | A=1 b c || d";
    let line = parse(text);
    let found: Vec<_> = line.commands.iter().map(|command| (&text[command.span.range()], command.piped)).collect();
    assert_eq!(found, [("я 'ё'", false), ("A=1 b c", true), ("d", false)]);
    assert_eq!(&text[line.commands[0].words[1].span.range()], "'ё'");
}

#[test]
fn bounds_depth_but_not_length() {
    for (open, close) in [("$(", ")"), ("( ", " )"), ("\"${a:-", "}\""), ("a <<b ", "\nb")] {
        for depth in [200, 50_000] {
            assert!(!parse(&format!("{}a{}", open.repeat(depth), close.repeat(depth))).understood, "{open}");
        }
    }
    for length in 1_000..1_030 {
        assert!(!parse(&format!("a <<{}\n", "b".repeat(length))).understood);
    }
    let chain = parse(&format!("{}a", "a && ".repeat(2_000)));
    assert_eq!((chain.understood, chain.commands.len()), (true, 2_001));
}

#[test]
fn random_text_gives_spans_that_can_be_sliced() {
    let pieces: Vec<_> = "a я  \n \\ ' \" ` $ ( ) { } [ ] < > << | & ; = # if 2 \r".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let pick = |_| Some(pieces[random.usize(..pieces.len())]).filter(|piece| !piece.is_empty()).unwrap_or(" ");
        let text: String = (0..10).map(pick).collect();
        for command in parse(&text).commands.iter().chain(&parse_example(&text).commands) {
            let mut spans = command.words.iter().map(|word| word.span).chain([command.span]);
            assert!(spans.all(|span| text.get(span.range()).is_some()), "{text:?}");
        }
    }
}

#[test]
fn recovering_from_an_error_splits_no_character() {
    let text = format!("cat $#I cat<<EN> DU{}UUt⏎E", "(".repeat(27));
    let line = parse(&text);
    let words: Vec<_> = line.commands.iter().flat_map(|command| &command.words).collect();
    assert!(!line.understood && !words.is_empty() && words.iter().all(|word| text.get(word.span.range()).is_some()));
}
