//! The libFuzzer entry. `run` builds it outside the repository, where a second manifest would break `cargo install --git`.
#![no_main]
#![allow(dead_code)]

#[path = "../../vord-wrap/relay/modes.rs"]
mod modes;
mod parsers;
#[path = "../../vord-wrap/relay/scanner.rs"]
mod scanner;

static PARSER: std::sync::LazyLock<String> =
    std::sync::LazyLock::new(|| std::env::var("PARSER").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if *PARSER != "scanner" {
        return parsers::feed(&PARSER, bytes);
    }
    let (mut scanner, mut out) = (scanner::Scanner::default(), Vec::new());
    bytes
        .chunks(1 + bytes.len() % 5)
        .chain([&[0x18][..]])
        .for_each(|piece| _ = scanner.scan(piece, &mut out));
    assert_eq!(out, [bytes, &[0x18]].concat());
    scanner.finish(true);
});
