//! A rule file as it is written.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::keywords;
use crate::source::Located;
use crate::syntax::Node;
use crate::syntax::typed::Table;

keywords! {
    pub enum Severity {
        Warning = "warning",
        Error = "error",
    }
}

keywords! {
    pub enum Verdict {
        /// The rule must fire.
        Bad = "bad",
        /// The rule must stay quiet.
        Good = "good",
    }
}

/// Declares the keys of a case once, for `[[case]]` and for the top of the file, where they are defaults.
/// serde's `flatten` would do that too, but it loses spans and accepts unknown keys.
macro_rules! with_case_keys {
    ($($(#[$meta:meta])* pub struct $type:ident { $($own:tt)* })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $type {
            $($own)*
            /// The kind of fact that is tested; `rolelint explain --facts` lists them.
            pub fact: Option<Located<String>>,
            /// Conditions on the fact's fields. Keys are ANDed, and a list is one-of.
            pub when: Option<Conditions>,
            /// What is wrong. `{field}` inserts a field.
            pub message: Option<Located<String>>,
            /// What to do about it.
            pub help: Option<Located<String>>,
            /// The field to point at; of a list, the first that has a place.
            pub at: Option<FieldNames>,
            /// Further fields to label: a list, or a table from field to label.
            pub related: Option<FieldNames>,
            /// Matches that agree in these fields become one finding.
            pub group_by: Option<FieldNames>,
            /// The label of a group's further matches.
            pub also: Option<Located<String>>,
            pub fix: Option<Located<FixFile>>,
        }
    )+};
}

with_case_keys! {
    /// A rolelint rule. Its id is the file name, and its group the folder.
    pub struct RuleFile {
        /// How severe a finding is, or "off" for a rule that the policy has to switch on.
        pub severity: crate::model::policy::Level,
        /// What the rule finds, in one line.
        pub summary: Located<String>,
        /// Why that matters.
        #[serde(default)]
        pub why: String,
        /// Rules that, where they report the same subject, say all there is to say.
        #[serde(default)]
        pub yields_to: Vec<Located<String>>,
        /// `false` keeps the rule's findings out of baselines.
        pub baseline: Option<bool>,
        /// Wording for a field's values, which `{field:table}` inserts; `{field:words}` takes the table named like the field.
        #[serde(default)]
        pub words: Table<String, Table<String, Located<String>>>,
        /// One for each cause. The first that matches a fact reports it.
        #[serde(default)]
        pub case: Vec<Located<CaseFile>>,
        /// The rule's tests and documentation.
        #[serde(default)]
        pub example: Vec<Located<Example>>,
    }

    /// One cause. What it leaves out comes from the top of the file; a `when` there applies as well.
    pub struct CaseFile {}
}

/// The keys of a [`RuleFile`] that are needed before any fact is tested.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Head {
    pub severity: crate::model::policy::Level,
    pub summary: Located<String>,
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub yields_to: Vec<Located<String>>,
    pub baseline: Option<bool>,
    pub fact: Option<String>,
    #[serde(default)]
    pub case: Vec<CaseHead>,
}

#[derive(Deserialize)]
pub struct CaseHead {
    pub fact: Option<String>,
}

/// A mechanical repair: `remove`, or `set` with `to`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FixFile {
    /// What an editor calls it.
    pub title: Located<String>,
    /// The field whose entry is removed.
    pub remove: Option<Located<String>>,
    /// The dotted key that is set.
    pub set: Option<Located<String>>,
    /// Its new value, as the file's syntax spells it.
    pub to: Option<Located<String>>,
    /// The field in whose file the key is set.
    #[serde(rename = "in")]
    pub in_file_of: Option<Located<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub verdict: Verdict,
    /// What the example shows.
    pub note: Option<String>,
    /// The repository: each file's path and text.
    pub files: Table<String, String>,
    /// Runs the example as `check --card` with this id.
    pub card: Option<String>,
    /// With `card`: the paths that have changed since any revision.
    #[serde(default)]
    pub changed: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Conditions(pub Node);

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct FieldNames(pub Node);

impl JsonSchema for Conditions {
    fn schema_name() -> Cow<'static, str> {
        "Conditions".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let nested = generator.subschema_for::<Self>();
        let operators = super::condition::OPERATORS;
        json_schema!({
            "type": "object",
            "properties": {
                "any": { "type": "array", "items": nested },
                "all": { "type": "array", "items": nested },
                "not": nested,
            },
            "additionalProperties": { "anyOf": [
                { "type": ["string", "integer", "boolean", "array"] },
                { "type": "object", "propertyNames": { "enum": operators } },
            ] },
        })
    }
}

impl JsonSchema for FieldNames {
    fn schema_name() -> Cow<'static, str> {
        "Fields".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let text = json_schema!({ "type": "string" });
        json_schema!({ "type": ["string", "array", "object"], "items": text, "additionalProperties": text })
    }
}
