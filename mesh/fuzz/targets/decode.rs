#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    nearcast_mesh::fuzzing::decode(input);
});
