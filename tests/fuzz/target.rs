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
#[path = "../../vord-peers/mcp/transport.rs"]
mod transport;

static PARSER: std::sync::LazyLock<String> =
    std::sync::LazyLock::new(|| std::env::var("PARSER").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match PARSER.as_str() {
        "scanner" => scan(bytes),
        "json-rpc" => drop(transport::Line::parse(bytes)),
        other => parsers::feed(other, bytes),
    }
});

/// Every byte comes out as it went in.
fn scan(bytes: &[u8]) {
    let mut scanner = scanner::Scanner::default();
    let mut out = Vec::new();
    for piece in bytes.chunks(1 + bytes.len() % 5) {
        scanner.scan(piece, &mut out);
    }
    scanner.scan(&[0x18], &mut out);
    assert_eq!(out, [bytes, &[0x18]].concat());
    scanner.finish(true);
}
