#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    skillvet::invariants::the_preview_hides_nothing(source, 20 + source.len() % 70);
});
