#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skillvet::invariants::any_file_can_be_read(bytes);
    skillvet::invariants::any_file_can_be_read(&[b"---\n", bytes, b"\n---\n"].concat());
});
