//! The sizes past which rolelint refuses input. `docs/limits.md` states them for users.

/// Bytes in one file.
pub const FILE_BYTES: usize = 4 * 1024 * 1024;

/// Levels of nesting in TOML, YAML, JSON, Starlark and shell.
pub const NESTING: usize = 64;

/// Values that YAML aliases may add to one document.
pub const YAML_ALIAS_VALUES: usize = 10_000;

/// Symbolic links followed for one path.
pub const SYMLINK_HOPS: usize = 40;

/// Bytes in one path pattern.
pub const GLOB_BYTES: usize = 1024;

/// Wildcards, classes and groups in one path pattern.
pub const GLOB_WILDCARDS: usize = 32;

/// Levels of folders below the root.
pub const FOLDER_DEPTH: usize = 200;

/// Bytes that one regex from a host's settings may compile to.
pub const REGEX_BYTES: usize = 1024 * 1024;

/// Bytes in the automaton of one path pattern of a card.
pub const GLOB_AUTOMATON_BYTES: usize = 512 * 1024;

/// States visited in one search for a path that several patterns share.
pub const GLOB_SEARCH_STATES: usize = 20_000;
