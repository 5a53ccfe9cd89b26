//! Knowledge tables that ship inside the binary.

/// Parses an embedded TOML table. Call it from a `LazyLock`, so that a run pays only for what it uses.
pub fn load<T: serde::de::DeserializeOwned>(toml: &'static str) -> T {
    // The text is fixed at compile time and tests load every table, so no input can get here.
    toml_edit::de::from_str(toml).unwrap_or_else(|error| panic!("a built-in table is malformed: {error}"))
}
