//! What a fact is: a record of typed fields, some of which know where they are written.

use std::borrow::Cow;
use std::fmt;

use crate::keyword::Keyword;
use crate::setup::Setup;
use crate::source::{Located, Place};

/// Takes each fact as it is made. It may be called from several threads.
pub type Sink<'a> = &'a (dyn Fn(&dyn Fact) + Sync);

/// A kind of fact. Declare one with [`fact!`].
pub struct Kind {
    pub name: &'static str,
    pub doc: &'static str,
    /// Public kinds are documented and stable. The others may change in any release.
    pub is_public: bool,
    pub fields: &'static [Field],
    /// The fields that say what a fact is about. `yields-to` compares them, across kinds too.
    pub subject: &'static [&'static str],
    /// Further fields that tell two facts on one subject and text apart, for baselines.
    pub detail: &'static [&'static str],
    pub produce: fn(&Setup<'_>, Sink<'_>),
}

impl Kind {
    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

pub struct Field {
    /// As Rust spells it. Rules write `-` for `_`.
    pub name: &'static str,
    pub doc: &'static str,
    pub shape: Shape,
}

impl Field {
    pub fn spelling(&self) -> String {
        self.name.replace('_', "-")
    }

    /// Sorts keywords as they are declared, and anything else as text.
    pub fn rank(&self, value: &Value<'_>) -> (Option<usize>, String) {
        let names = if let Type::Keyword(names) = self.shape.item { names } else { &[] };
        (names.iter().position(|name| *name == value.text()), value.text().into_owned())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub item: Type,
    pub is_list: bool,
    pub is_optional: bool,
    /// A rule can put a label on it.
    pub has_place: bool,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_list { "a list, each " } else { "" })?;
        match self.item {
            Type::Bool => f.write_str("true or false"),
            Type::Number => f.write_str("a number"),
            Type::Text => f.write_str("text"),
            Type::Keyword(names) => write!(f, "one of {}", names.join(", ")),
            Type::Any => f.write_str("any value"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Bool,
    Number,
    Text,
    Keyword(&'static [&'static str]),
    /// A value from a settings file, whose type only that file knows.
    Any,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value<'a> {
    Unset,
    Bool(bool),
    Number(i64),
    Text(Cow<'a, str>),
    List(Vec<Value<'a>>),
}

pub trait Fact {
    fn field(&self, index: usize) -> Option<&dyn Read>;
}

/// A Rust type that can be a fact's field.
pub trait Typed: Read {
    const SHAPE: Shape;
}

pub trait Read {
    fn value(&self) -> Value<'_>;

    fn places(&self, _found: &mut Vec<Place>) {}

    /// For keywords, and for true and false: one bit for each value that it holds, by the value's position.
    fn bits(&self) -> u64 {
        if let Value::Bool(flag) = self.value() { 1 << u8::from(flag) } else { 0 }
    }
}

/// Declares a struct as a kind of fact. Its doc comments become the `explain --facts` page, and its first field
/// that has a place is where findings point unless a rule says otherwise.
macro_rules! fact {
    (
        $(#[doc = $doc:literal])+
        $reach:ident $name:literal $(about ($($subject:ident),*))? $(and ($($detail:ident),*))? from $produce:path;
        $vis:vis struct $type:ident<$life:lifetime> { $($(#[doc = $field_doc:literal])* $field:ident: $field_type:ty),+ $(,)? }
    ) => {
        $(#[doc = $doc])+
        $vis struct $type<$life> { $($(#[doc = $field_doc])* $vis $field: $field_type),+ }

        impl<$life> $type<$life> {
            pub const KIND: $crate::facts::Kind = $crate::facts::Kind {
                name: $name,
                doc: concat!($($doc),+),
                is_public: fact!(@is_public $reach),
                fields: &[$($crate::facts::Field {
                    name: stringify!($field),
                    doc: concat!($($field_doc),*),
                    shape: <$field_type as $crate::facts::Typed>::SHAPE,
                }),+],
                subject: &[$($(stringify!($subject)),*)?],
                detail: &[$($(stringify!($detail)),*)?],
                produce: $produce,
            };
        }

        impl $crate::facts::Fact for $type<'_> {
            fn field(&self, index: usize) -> Option<&dyn $crate::facts::Read> {
                let getters: &[fn(&Self) -> &dyn $crate::facts::Read] = &[$(|fact| &fact.$field),+];
                getters.get(index).map(|get| get(self))
            }
        }
    };
    (@is_public public) => { true };
    (@is_public private) => { false };
}
pub(crate) use fact;

const fn plain(item: Type) -> Shape {
    Shape { item, is_list: false, is_optional: false, has_place: false }
}

macro_rules! scalar {
    ($($type:ty: $item:ident, |$own:ident| $value:expr;)+) => {$(
        impl Typed for $type {
            const SHAPE: Shape = plain(Type::$item);
        }

        impl Read for $type {
            fn value(&self) -> Value<'_> {
                let $own = self;
                $value
            }
        }
    )+};
}

scalar! {
    bool: Bool, |flag| Value::Bool(*flag);
    i64: Number, |number| Value::Number(*number);
    usize: Number, |number| Value::Number(i64::try_from(*number).unwrap_or(i64::MAX));
    &str: Text, |text| Value::Text(Cow::Borrowed(text));
    String: Text, |text| Value::Text(text.into());
    Cow<'_, str>: Text, |text| Value::Text(Cow::Borrowed(text));
    &crate::syntax::Node: Any, |node| match &node.value {
        crate::syntax::Value::List(items) => Value::List(items.iter().map(|item| Value::Text(item.display())).collect()),
        _ => Value::Text(node.display()),
    };
}

impl<K: Keyword> Typed for K {
    const SHAPE: Shape = plain(Type::Keyword(K::NAMES));
}

impl<K: Keyword> Read for K {
    fn value(&self) -> Value<'_> {
        Value::Text(self.name().into())
    }

    fn bits(&self) -> u64 {
        1_u64.unbounded_shl(self.position() as u32)
    }
}

/// A bare place reads as the text that is written there.
impl Typed for Place {
    const SHAPE: Shape = Shape { has_place: true, ..plain(Type::Text) };
}

impl Read for Place {
    fn value(&self) -> Value<'_> {
        Value::Text(self.text().into())
    }

    fn places(&self, found: &mut Vec<Place>) {
        found.extend((!self.is_built_in()).then(|| self.clone()));
    }
}

impl<T: Typed> Typed for Located<T> {
    const SHAPE: Shape = Shape { has_place: true, ..T::SHAPE };
}

impl<T: Read> Read for Located<T> {
    fn value(&self) -> Value<'_> {
        self.value.value()
    }

    fn places(&self, found: &mut Vec<Place>) {
        self.place.places(found);
    }

    fn bits(&self) -> u64 {
        self.value.bits()
    }
}

impl<T: Typed> Typed for Option<T> {
    const SHAPE: Shape = Shape { is_optional: true, ..T::SHAPE };
}

impl<T: Read> Read for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Unset, Read::value)
    }

    fn places(&self, found: &mut Vec<Place>) {
        self.iter().for_each(|inner| inner.places(found));
    }

    fn bits(&self) -> u64 {
        self.iter().fold(0, |bits, inner| bits | inner.bits())
    }
}

impl<T: Typed> Typed for Vec<T> {
    const SHAPE: Shape = Shape { is_list: true, ..T::SHAPE };
}

impl<T: Read> Read for Vec<T> {
    fn value(&self) -> Value<'_> {
        Value::List(self.iter().map(Read::value).collect())
    }

    fn places(&self, found: &mut Vec<Place>) {
        self.iter().for_each(|inner| inner.places(found));
    }

    fn bits(&self) -> u64 {
        self.iter().fold(0, |bits, inner| bits | inner.bits())
    }
}

impl Value<'_> {
    /// A list's items, a single value as one item, and nothing for an unset one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Unset => &[],
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Unset => "".into(),
            Self::Bool(flag) => if *flag { "true" } else { "false" }.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::List(items) => items.iter().map(Self::text).collect::<Vec<_>>().join(", ").into(),
        }
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Unset => Value::Unset,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Number(number) => Value::Number(number),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::List(items) => Value::List(items.into_iter().map(Self::into_owned).collect()),
        }
    }
}
