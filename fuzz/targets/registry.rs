#![no_main]

// In AGENTS.md, so that links, paths and named roles are read along with the table.
libfuzzer_sys::fuzz_target!(|text: &str| rolelint_fuzz::check([("AGENTS.md", text)]));
