#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| rolelint_fuzz::check([(".rolelint/rules/own.toml", text)]));
