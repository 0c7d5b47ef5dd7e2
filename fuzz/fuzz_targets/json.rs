#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    skillvet::invariants::any_config_can_be_read("json", text);
});
