use super::*;
use crate::syntax::Value;

fn shown(node: &Node) -> String {
    match &node.value {
        Value::List(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(" ")),
        _ => node.display().into_owned(),
    }
}

/// Each call as `name(arguments)`, then the first line of each computed statement after a `?`.
fn outcome(text: &str) -> String {
    let script = parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    let calls = script.calls.iter().map(|call| {
        let named = call.named.iter().map(|entry| format!("{}={}", entry.key, shown(&entry.node)));
        format!("{}({})", call.function, call.positional.iter().map(shown).chain(named).collect::<Vec<_>>().join(" "))
    });
    let computed = script.computed.iter().map(|span| format!("?{}", text[span.range()].lines().next().unwrap()));
    calls.chain(computed).collect::<Vec<_>>().join("; ")
}

#[test]
fn reads_literal_calls() {
    for (text, expected) in [
        ("", ""),
        ("\"\"\"About\nthis file.\"\"\"\nUNUSED = [1]\n# nothing", ""),
        ("r(['a', [\"b\", 'c'],], to = \"d\",)", "r([a [b c]] to=d)"),
        ("r( # один\r\n  a = [\r\n# (two\r\n 'я', # \"\r\n],\r\n)\r\n\r\nr(1); r(2)", "r(a=[я]); r(1); r(2)"),
        ("r(True, False, None, 7, -2, 0x10, 1.5, {'k': 'v'}, ('x'))", "r(true false  7 -2 16 1.5 {k: v} x)"),
        ("r(\n\ta = \\\n 1)", "r(a=1)"),
        ("G = ['git']\nV = 'pu' + 'sh'\nr(G + [V])\nr(G)", "r([git push]); r([git])"),
        ("for v in ['a', 'b']:\n    r(['git', v])\n\n    s(v)\n", "r([git a]); s(a); r([git b]); s(b)"),
        ("for a, b in [('x', 1), ('y', 2)]: r(a, b)", "r(x 1); r(y 2)"),
        ("for a in ['x', 'y']:\n  for b in [1]:\n    r(a, b)\nfor a in ['z']: r(a)", "r(x 1); r(y 1); r(z)"),
        ("def unused(a):\n    r(a)\na = 1\nr(a)", "r(1)"),
    ] {
        assert_eq!(outcome(text), expected, "{text}");
    }
}

#[test]
fn decodes_strings() {
    for (literal, expected) in [
        (r#""a\tb\n\\\"\'""#, "a\tb\n\\\"'"),
        (r"'\x70\165\u0073\U00000068\0'", "push\0"),
        (r"'C:\dir'", r"C:\dir"),
        (r"r'C:\new\''", r"C:\new'"),
        ("'''a\r\n'b' # c'''", "a\n'b' # c"),
        ("'a\\\r\nb'", "ab"),
        ("f'{{a}}'", "{a}"),
        ("''", ""),
    ] {
        assert_eq!(parse(&format!("r({literal})")).unwrap().calls[0].positional[0].as_str(), Some(expected));
    }
}

#[test]
fn lists_what_only_running_would_show() {
    for (text, expected) in [
        ("def f(v):\n    r(v)\nf(1)\nf(2)\nr(3)", "r(3); ?f(1)"),
        ("[r(v) for v in [1]]", "?[r(v) for v in [1]]"),
        ("if True:\n    r(1)\nelse:\n    r(2)", "?if True:"),
        ("v = 'a'\nr(f'{v}')", "?r(f'{v}')"),
        ("r(*[1])\nr(**{})", "?r(*[1]); ?r(**{})"),
        ("v = 1\nv = 2\nr(v)", "?r(v)"),
        ("v = [1]\nr(v)\nv.append(2)\nr(v)", "r([1]); ?r(v)"),
        ("v = [1]\nalias = v\nalias += [2]\nr(v)", "?r(v)"),
        ("v = [1]\nv[0] = 2\nr(v)", "?r(v)"),
        ("def f():\n    v.pop()\nv = [1]\nf()\nr(v)", "?f(); ?r(v)"),
        ("v = 1\nif False:\n    v = 2\nr(v)", "?r(v)"),
        ("v = make()\nr(v)", "?v = make()"),
        ("v = 'a b'.split(' ')\nr(v)", "?r(v)"),
        ("alias = r\nalias(1)", "?alias(1)"),
        ("def r(v):\n    pass\nr(1)", "?r(1)"),
        ("def f(v = r(1)):\n    pass", "?def f(v = r(1)):"),
        ("for v in [1]:\n    r(v)\n    r(v * 2)", "?for v in [1]:"),
    ] {
        assert_eq!(outcome(text), expected, "{text}");
    }
}

#[test]
fn keeps_spans_and_notes_tuples() {
    let text = format!("{}T = ('b',)\nr(key = ['я', T], other = ())", "s('filler')\n".repeat(2_000));
    let script = parse(&text).unwrap();
    let call = script.calls.last().unwrap();
    assert_eq!(script.calls.len(), 2_001);
    assert_eq!(&text[call.named[0].span().range()], "key = ['я', T]");
    assert_eq!(&text[call.named[0].node.items()[0].span.range()], "'я'");
    assert_eq!(call.tuples.iter().map(|span| &text[span.range()]).collect::<Vec<_>>(), ["('b',)", "()"]);
}

#[test]
fn explains_mistakes() {
    for (text, message, at) in [
        ("r('a)\nr('b')", "never closed", "'"),
        ("r(['a'", "never closed", "["),
        ("r(['a')", "still open", ")"),
        ("r())", "closes nothing", ")"),
        ("r(['a' 'b'])", "`,`", "'b'"),
        ("r(a = ['x']\n  b = 1)", "`,`", "b"),
        ("r(“a”)", "straight quotes", "“"),
        (r"r('C:\users')", "escape", r"\us"),
        ("r(1)\n  r(2)", "indented", "  "),
        ("if 1:\n\tr(2)", "tabs", "\t"),
        ("if 1:\nr(2)", "block", ":"),
        ("if 1:\n    r(1)\n  r(2)", "matches no", "  "),
        ("load('x.star', 'y')", "`load`", "load"),
        ("import os", "no `import`", "import"),
        ("r(a = 1, a = 2)", "twice", "a"),
        ("r(a = 1, 2)", "named", "2"),
        ("r(a = allow)", "not defined", "allow"),
        ("r(1,, 2)", "syntax", ","),
    ] {
        let error = parse(text).expect_err(text);
        assert!(error.message.contains(message) && !error.over_limit, "{text}: {error:?}");
        assert_eq!(&text[error.span.range()], at, "{text}");
    }
    for text in ["r(1) r(2)", "r(a = )", "this is prose", "r(a: 1)", "// comment", "x =\nr(1)", "r(1),\nr(2) +\nr(3)"] {
        assert!(parse(text).is_err(), "{text}");
    }
}

#[test]
fn bounds_depth_and_growth() {
    assert!(parse(&format!("r({}{})", "[".repeat(50_000), "]".repeat(50_000))).unwrap_err().over_limit);
    for chain in ["-", "1 + ", "not ", "lambda: "] {
        let read = parse(&format!("r({}1)", chain.repeat(50_000)));
        assert!(read.map_or_else(|error| error.over_limit, |script| script.computed.len() == 1), "{chain}");
    }
    for step in ["A + A", "[A]"] {
        let steps: String =
            (0..200).map(|n| format!("v{} = {}\n", n + 1, step.replace('A', &format!("v{n}")))).collect();
        assert_eq!(outcome(&format!("v0 = ['a']\n{steps}r(v200)\nr(1)")), "r(1); ?r(v200)");
    }
    assert!(parse(&format!("r({})", "= , . a ".repeat(100_000))).is_err());
}

#[test]
fn random_text_gives_spans_that_can_be_sliced() {
    let pieces =
        ["r", "(", ")", "[", "]", "'я'", "\"", "\\", ",", "=", "\n", " ", ":", "for v in ", "+", "#", "f", "1"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let spans = parse(&text).map_or_else(|error| vec![error.span], |script| script.computed);
        assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "{text}");
    }
}
