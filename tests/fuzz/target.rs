//! The libFuzzer entry. `run` builds it outside the repository, where a second manifest would break `cargo install --git`.
#![no_main]
#![allow(dead_code)]

#[path = "../../vord-wrap/relay/announcer.rs"]
mod announcer;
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
    let mut scanner = scanner::Scanner::default();
    let mut out = Vec::new();
    for piece in bytes.chunks(1 + bytes.len() % 5) {
        scanner.scan(piece, &mut out);
    }
    scanner.scan(&[0x18], &mut out);
    assert_eq!(out, [bytes, &[0x18]].concat());
    scanner.finish(true);
});
