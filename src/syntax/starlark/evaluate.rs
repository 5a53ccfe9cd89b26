//! Works out what can be known of a script without running it.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node as Syntax;

use super::grammar::{descendants, parts};
use super::{Call, Script, strings};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Entry, Node, SyntaxError, Value};

/// Bytes that variables and loops may add to a script. Past it, whatever uses them counts as computed.
const EXPANSION: usize = limits::FILE_BYTES;

/// Methods that change a list or a dict in place.
const MUTATORS: [&str; 10] =
    ["append", "extend", "insert", "pop", "popitem", "remove", "clear", "update", "setdefault", "getattr"];

#[derive(Clone)]
struct Known {
    node: Node,
    tuples: Vec<Span>,
}

enum Stop {
    Unknown,
    Undefined(Span),
    Invalid(SyntaxError),
}

pub struct Evaluator<'a> {
    pub script: Script,
    text: &'a str,
    /// Where the tree at hand starts in the text.
    base: usize,
    /// Every name that may be bound by now, with its value if that is known.
    names: FxHashMap<&'a str, Option<Known>>,
    /// The known names that hold a list or a dict, which can change under any alias.
    containers: Vec<&'a str>,
    a_function_mutates: bool,
    /// Unknown names for which a statement is already listed as computed.
    explained: FxHashSet<&'a str>,
    expansion_left: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            script: Script::default(),
            text,
            base: 0,
            names: FxHashMap::default(),
            containers: Vec::new(),
            a_function_mutates: false,
            explained: FxHashSet::default(),
            expansion_left: EXPANSION,
        }
    }

    pub fn run(&mut self, module: Syntax, base: usize) -> Result<(), SyntaxError> {
        self.base = base;
        if module.has_error() {
            return Err(self.first_error(module));
        }
        for statement in parts(module) {
            let calls_before = self.script.calls.len();
            match self.execute(statement, false) {
                Ok(()) => {}
                Err(Stop::Invalid(error)) => return Err(error),
                Err(Stop::Undefined(name)) => {
                    let message = format!("`{}` is not defined; text needs quotes", &self.text[name.range()]);
                    return Err(SyntaxError::new(message, name));
                }
                Err(Stop::Unknown) => {
                    self.script.calls.truncate(calls_before);
                    self.pass_over(statement);
                }
            }
        }
        Ok(())
    }

    fn first_error(&self, module: Syntax) -> SyntaxError {
        let bad = descendants(module).find(|node| node.is_error() || node.is_missing()).unwrap_or(module);
        let start = self.span(bad).start;
        let line = self.text_of(bad).lines().next().unwrap_or_default();
        let message = match (bad.is_missing(), bad.is_named()) {
            (true, true) => "a value is missing here".to_owned(),
            (true, false) => format!("a `{}` is missing here", bad.kind()),
            (false, _) => format!("the syntax is wrong at `{}`", &line[..line.floor_char_boundary(40)]),
        };
        SyntaxError::new(message, start..start + line.len())
    }

    fn span(&self, syntax: Syntax) -> Span {
        Span::from(syntax.byte_range()).shifted(self.base)
    }

    fn text_of(&self, syntax: Syntax) -> &'a str {
        self.text.get(self.span(syntax).range()).unwrap_or_default()
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Stop> {
        self.expansion_left = self.expansion_left.saturating_sub(bytes);
        if self.expansion_left == 0 { Err(Stop::Unknown) } else { Ok(()) }
    }

    fn bind(&mut self, name: &'a str, value: Known) {
        if is_container(&value.node) {
            self.containers.push(name);
        }
        self.names.insert(name, Some(value));
    }

    fn execute(&mut self, statement: Syntax, in_loop: bool) -> Result<(), Stop> {
        match (statement.kind(), parts(statement).as_slice()) {
            ("pass_statement", _) => Ok(()),
            ("expression_statement", [call]) if call.kind() == "call" => self.call(*call),
            ("expression_statement", [assignment]) if assignment.kind() == "assignment" && !in_loop => {
                let name = self.name(field(*assignment, "left")?)?;
                // The name may be one of the built-in functions, as in `rule = prefix_rule`.
                let value = self.known(field(*assignment, "right")?).map_err(|_| Stop::Unknown)?;
                if self.names.contains_key(name) {
                    return Err(Stop::Unknown);
                }
                self.bind(name, value);
                Ok(())
            }
            ("for_statement", [target, items, body]) => self.repeat(*target, *items, *body),
            _ => Err(Stop::Unknown),
        }
    }

    fn name(&self, syntax: Syntax) -> Result<&'a str, Stop> {
        if syntax.kind() == "identifier" { Ok(self.text_of(syntax)) } else { Err(Stop::Unknown) }
    }

    fn repeat(&mut self, target: Syntax, items: Syntax, body: Syntax) -> Result<(), Stop> {
        let Known { node: Node { value: Value::List(items), .. }, mut tuples } = self.known(items)? else {
            return Err(Stop::Unknown);
        };
        let unpacks = target.kind() != "identifier";
        let targets = if unpacks { parts(target) } else { vec![target] };
        tuples.sort_unstable();
        for item in &items {
            self.spend(body.byte_range().len())?;
            let values = if unpacks { item.items() } else { std::slice::from_ref(item) };
            if values.len() != targets.len() {
                return Err(Stop::Unknown);
            }
            for (target, node) in targets.iter().zip(values) {
                let from = tuples.partition_point(|tuple| tuple.start < node.span.start);
                let within = tuples[from..].iter().take_while(|tuple| tuple.end <= node.span.end);
                self.bind(self.name(*target)?, Known { node: node.clone(), tuples: within.copied().collect() });
            }
            parts(body).into_iter().try_for_each(|statement| self.execute(statement, true))?;
        }
        Ok(())
    }

    fn call(&mut self, syntax: Syntax) -> Result<(), Stop> {
        let function = self.name(field(syntax, "function")?)?;
        if self.names.contains_key(function) {
            return Err(Stop::Unknown);
        }
        let (mut positional, mut named, mut tuples) = (Vec::new(), Vec::new(), Vec::new());
        let mut keys = FxHashSet::default();
        for argument in parts(field(syntax, "arguments")?) {
            if argument.kind() == "keyword_argument" {
                let name = field(argument, "name")?;
                let (key, key_span) = (self.text_of(name), self.span(name));
                if !keys.insert(key) {
                    return Err(Stop::Invalid(SyntaxError::new(format!("`{key}` is given twice"), key_span)));
                }
                let node = self.value(field(argument, "value")?, &mut tuples, 0)?;
                named.push(Entry { key: key.to_owned(), key_span, node });
                continue;
            }
            let node = self.value(argument, &mut tuples, 0)?;
            if !named.is_empty() {
                let message = "an argument without a name can't follow a named one";
                return Err(Stop::Invalid(SyntaxError::new(message, node.span)));
            }
            positional.push(node);
        }
        self.script.calls.push(Call {
            function: function.to_owned(),
            span: self.span(syntax),
            positional,
            named,
            tuples,
        });
        Ok(())
    }

    fn known(&mut self, syntax: Syntax) -> Result<Known, Stop> {
        let mut tuples = Vec::new();
        Ok(Known { node: self.value(syntax, &mut tuples, 0)?, tuples })
    }

    fn value(&mut self, syntax: Syntax, tuples: &mut Vec<Span>, depth: usize) -> Result<Node, Stop> {
        // Brackets are limited already; this bounds a long chain of `+`.
        if depth > limits::NESTING {
            return Err(Stop::Unknown);
        }
        let span = self.span(syntax);
        let source = self.text_of(syntax);
        let kind = syntax.kind();
        let inner = if kind == "string" { Vec::new() } else { parts(syntax) };
        let value = match (kind, inner.as_slice()) {
            ("string", _) => {
                let quote = span.start + source.find(['"', '\'']).ok_or(Stop::Unknown)?;
                Value::String(strings::read(self.text, quote).map_err(Stop::Invalid)?.value.ok_or(Stop::Unknown)?)
            }
            ("true" | "false", _) => Value::Bool(kind == "true"),
            ("none", _) => Value::Null,
            ("integer" | "unary_operator", _) => Value::Integer(integer(source).ok_or(Stop::Unknown)?),
            ("float", _) => Value::Float(source.parse().map_err(|_| Stop::Unknown)?),
            ("parenthesized_expression", [only]) => return self.value(*only, tuples, depth + 1),
            ("list" | "tuple" | "expression_list", items) => {
                tuples.extend((kind != "list").then_some(span));
                Value::List(items.iter().map(|item| self.value(*item, tuples, depth + 1)).collect::<Result<_, _>>()?)
            }
            ("dictionary", pairs) => {
                Value::Map(pairs.iter().map(|pair| self.entry(*pair, tuples, depth + 1)).collect::<Result<_, _>>()?)
            }
            ("binary_operator", [left, right]) if field(syntax, "operator")?.kind() == "+" => {
                match (self.value(*left, tuples, depth + 1)?.value, self.value(*right, tuples, depth + 1)?.value) {
                    (Value::String(left), Value::String(right)) => Value::String(left + &right),
                    (Value::List(left), Value::List(right)) => Value::List(left.into_iter().chain(right).collect()),
                    _ => return Err(Stop::Unknown),
                }
            }
            ("identifier", _) => {
                let bound = self.names.get(source).ok_or(Stop::Undefined(span))?;
                let known = bound.as_ref().filter(|_| self.expansion_left > 0).ok_or(Stop::Unknown)?.clone();
                self.spend(weight(&known.node, depth).unwrap_or(EXPANSION))?;
                tuples.extend(known.tuples);
                known.node.value
            }
            _ => return Err(Stop::Unknown),
        };
        Ok(Node { value, span })
    }

    fn entry(&mut self, pair: Syntax, tuples: &mut Vec<Span>, depth: usize) -> Result<Entry, Stop> {
        let Node { value: Value::String(key), span: key_span } = self.value(field(pair, "key")?, tuples, depth)? else {
            return Err(Stop::Unknown);
        };
        Ok(Entry { key, key_span, node: self.value(field(pair, "value")?, tuples, depth)? })
    }

    /// Allows for a statement that can't be evaluated: what it may bind, change and call.
    fn pass_over(&mut self, statement: Syntax) {
        let (mut mentioned, mut bound) = (Vec::new(), Vec::new());
        let (mut calls, mut mutates, mut defines) = (false, false, false);
        for syntax in descendants(statement) {
            let child = |name| syntax.child_by_field_name(name);
            match syntax.kind() {
                "identifier" => {
                    mutates |= MUTATORS.contains(&self.text_of(syntax));
                    mentioned.push(self.text_of(syntax));
                }
                "call" => calls |= !child("function").is_some_and(|function| self.is_method_of_data(function)),
                "string" => calls |= self.text_of(syntax).starts_with('f') && self.text_of(syntax).contains('('),
                "lambda" => defines = true,
                "function_definition" => {
                    defines = true;
                    bound.extend(child("name").map(|name| self.text_of(name)));
                }
                kind @ ("assignment" | "augmented_assignment" | "for_statement") => {
                    for target in child("left").into_iter().flat_map(descendants) {
                        mutates |= kind == "augmented_assignment" || target.kind() == "subscript";
                        bound.extend(self.name(target).ok());
                    }
                }
                _ => {}
            }
        }
        self.a_function_mutates |= defines && mutates;
        if statement.kind() == "function_definition" {
            // The body waits for a call, and its variables are its own. Default values are computed now.
            bound.truncate(1);
            let mut parameters = statement.child_by_field_name("parameters").into_iter().flat_map(descendants);
            calls = parameters.any(|syntax| syntax.kind() == "call");
            mutates &= calls;
        }
        if calls {
            self.list_as_computed(statement, &mentioned, &bound);
        }
        if mutates || (calls && self.a_function_mutates) {
            bound.append(&mut self.containers);
        }
        self.names.extend(bound.into_iter().map(|name| (name, None)));
    }

    /// Whether this is a method of a string, a list or a dict, which can have no effect outside the script.
    fn is_method_of_data(&self, function: Syntax) -> bool {
        function.child_by_field_name("object").is_some_and(|object| {
            object.kind() == "string" || matches!(self.names.get(self.text_of(object)), Some(Some(_)))
        })
    }

    fn list_as_computed(&mut self, statement: Syntax, mentioned: &[&'a str], bound: &[&'a str]) {
        if !mentioned.iter().any(|name| self.explained.contains(name)) {
            self.script.computed.push(self.span(statement));
        }
        let unknown = mentioned.iter().filter(|name| matches!(self.names.get(*name), Some(None)));
        self.explained.extend(unknown);
        if statement.kind() == "expression_statement" {
            self.explained.extend(bound);
        }
    }
}

fn field<'t>(syntax: Syntax<'t>, name: &str) -> Result<Syntax<'t>, Stop> {
    syntax.child_by_field_name(name).ok_or(Stop::Unknown)
}

fn is_container(node: &Node) -> bool {
    matches!(node.value, Value::List(_) | Value::Map(_))
}

fn integer(source: &str) -> Option<i64> {
    match source.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&source[2..], 16).ok(),
        [b'0', b'o' | b'O', ..] => i64::from_str_radix(&source[2..], 8).ok(),
        [b'0', b'b' | b'B', ..] => i64::from_str_radix(&source[2..], 2).ok(),
        _ => source.parse().ok(),
    }
}

/// About how many bytes a copy of `node` takes, unless it would lie too deep at `depth`.
fn weight(node: &Node, depth: usize) -> Option<usize> {
    if depth > limits::NESTING {
        return None;
    }
    let items = node.items().iter().map(|item| weight(item, depth + 1));
    let entries = node.entries().iter().map(|entry| Some(entry.key.len() + weight(&entry.node, depth + 1)?));
    Some(size_of::<Node>() + node.as_str().map_or(0, str::len) + items.chain(entries).sum::<Option<usize>>()?)
}
