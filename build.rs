//! Embeds the rule files and the data tables, so that adding one needs no Rust.
//!
//! They are written as TOML and shipped as JSON, which takes a fraction of the time to parse at start-up.
#![allow(clippy::disallowed_methods, clippy::print_stdout)]

#[path = "src/prose/compile.rs"]
mod lexicon;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules\ncargo::rerun-if-changed=src");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for path in toml_files(Path::new("src"))?.iter().filter(|path| !path.starts_with(lexicon::FOLDER)) {
        let target = out.join(path).with_extension("json");
        target.parent().map(fs::create_dir_all).transpose()?;
        fs::write(target, as_json(path)?)?;
    }
    fs::write(out.join("rules.rs"), list("rules")?)?;
    fs::write(out.join("card-words.rs"), list("src/cards/words")?)?;
    lexicon::write_tables(&toml_files(Path::new(lexicon::FOLDER))?)
}

/// An expression that lists each TOML file below `folder` as an `Embedded`.
fn list(folder: &str) -> io::Result<String> {
    let mut list = String::from("&[\n");
    for path in toml_files(Path::new(folder))? {
        let (toml, json) = (fs::read_to_string(&path)?, as_json(&path)?);
        let name = path.with_extension("").to_string_lossy()[folder.len() + 1..].replace('\\', "/");
        _ = writeln!(list, "crate::data::Embedded {{ name: {name:?}, toml: {toml:?}, json: {json:?} }},");
    }
    Ok(list + "]")
}

/// A rule's examples are left out, since a check doesn't need them.
fn as_json(path: &Path) -> io::Result<String> {
    let malformed = |error| io::Error::other(format!("{}: {error}", path.display()));
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let mut table: serde_json::Map<_, _> = toml_edit::de::from_str(&text).map_err(malformed)?;
    if path.starts_with("rules") {
        table.shift_remove("example");
    }
    Ok(serde_json::to_string(&table)?)
}

fn toml_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(toml_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
