//! Works out what each AI-agent role in a repository can really do, and checks that against a policy.

pub mod cards;
pub mod cli;
pub mod commands;
pub mod compare;
pub mod data;
pub mod engine;
pub mod facts;
pub mod failure;
pub mod globs;
pub mod guard;
pub mod hosts;
pub mod init;
pub mod instructions;
pub mod keyword;
pub mod limits;
pub mod lsp;
pub mod memory;
pub mod model;
pub mod paths;
pub mod prose;
pub mod report;
pub mod setup;
pub mod source;
pub mod syntax;
pub mod workspace;
