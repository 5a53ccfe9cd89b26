//! Embeds the rule files and the language files, so that adding one needs no Rust.
#![allow(clippy::disallowed_methods, clippy::print_stdout)]

#[path = "src/prose/compile.rs"]
mod lexicon;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("rules", "rules.rs")?;
    lexicon::write_tables(&toml_files(Path::new(lexicon::FOLDER))?)
}

/// Writes an expression that lists each TOML file below `folder` as (its path without `.toml`, its text).
fn embed(folder: &str, output: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut list = String::from("&[\n");
    for path in toml_files(Path::new(folder))? {
        let path = path.to_string_lossy().replace('\\', "/");
        let name = &path[folder.len() + 1..path.len() - ".toml".len()];
        _ = writeln!(list, "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{path}\"))),");
    }
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join(output), list + "]")
}

fn toml_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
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
