//! `schema` and `completions`: files for other programs, made from the code.

use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::args::Cli;
use super::{Exit, print};
use crate::engine::RuleFile;
use crate::failure::Result;
use crate::model::Policy;

#[derive(Debug, Args)]
pub struct Schema {
    file: FileKind,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FileKind {
    /// rolelint.toml
    Policy,
    /// A rule file
    Rule,
}

#[derive(Debug, Args)]
pub struct Completions {
    shell: Shell,
}

pub fn schema(args: &Schema) -> Result<Exit> {
    // Draft 7 is the newest that TOML editors read.
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(drop_null)).into_generator();
    let schema = match args.file {
        FileKind::Policy => generator.into_root_schema_for::<Policy>(),
        FileKind::Rule => generator.into_root_schema_for::<RuleFile>(),
    };
    print(|out| writeln!(out, "{}", serde_json::to_string_pretty(&schema)?))?;
    Ok(Exit::Clean)
}

/// TOML has no null: an optional key is simply left out.
fn drop_null(schema: &mut schemars::Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

pub fn completions(args: &Completions) -> Result<Exit> {
    // The generator panics if a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "rolelint", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(Exit::Clean)
}
