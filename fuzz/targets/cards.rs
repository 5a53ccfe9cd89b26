#![no_main]

// A form feed starts the next file.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let paths = ["tasks/T-1.md", "tasks/T-2.md", "tasks/T-1-report.md", "specs/001-a/tasks.md"];
    rolelint_fuzz::check(paths.into_iter().zip(text.split('\u{c}')));
});
