//! Knowledge tables that ship inside the binary. The build script turns each TOML file into JSON.

/// One file of a folder that is embedded whole.
#[derive(Debug)]
pub struct Embedded {
    /// Its path below the folder, without `.toml`.
    pub name: &'static str,
    pub toml: &'static str,
    pub json: &'static str,
}

/// The JSON of a TOML file, by its path below `src` without `.toml`.
macro_rules! json {
    ($path:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/src/", $path, ".json"))
    };
}

/// Parses a table. Call it from a `LazyLock`, so that a run pays only for what it uses.
macro_rules! table {
    ($path:literal) => {
        $crate::data::load($crate::data::json!($path))
    };
}
pub(crate) use {json, table};

pub fn load<T: serde::de::DeserializeOwned>(json: &'static str) -> T {
    // The text is fixed at compile time and tests load every table, so no input can get here.
    serde_json::from_str(json).unwrap_or_else(|error| panic!("a built-in table is malformed: {error}"))
}
