//! Works out what each AI-agent role in a repository can really do, and checks that against a policy.

pub mod commands;
pub mod data;
pub mod keyword;
pub mod limits;
pub mod model;
pub mod paths;
pub mod prose;
pub mod source;
pub mod syntax;
