//! Any bytes, split anywhere, reach the terminal unchanged but for OSC 7501 and titles.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use regex::bytes::Regex;

use super::Announcement;
use super::scanner::Scanner;

const PIECES: [&[u8]; 22] = [
    b"\x1b",
    b"\x1b]",
    b"\x1b[",
    b"\x1bP",
    b"\x1b\\",
    b"\x07",
    b"\x18",
    b"750",
    b"1;",
    b"0;",
    b"?",
    b"m",
    b"(",
    b"text",
    b"\x1b]7501;",
    b"state=working",
    b"state=clear",
    b"\x1b]7501;?\x07",
    b"\x1b]0;",
    b"\x1b[?1049h",
    "é".as_bytes(),
    "日".as_bytes(),
];

/// A report or a title. The group is its introducer.
static OURS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(\x1b\](?:7501|0|2);)[^\x07\x18\x1a\x1b]*").unwrap());

/// A stream, in the pieces in which it is read.
fn reads() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let known = select(&PIECES[..]).prop_map(<[u8]>::to_vec);
    let noise = prop::collection::vec(any::<u8>(), 0..4);
    let piece = prop_oneof![4 => known, 1 => noise];
    (prop::collection::vec(piece, 0..40), 1..9_usize)
        .prop_map(|(pieces, size)| pieces.concat().chunks(size).map(<[u8]>::to_vec).collect())
}

fn scan(scanner: &mut Scanner, reads: &[Vec<u8>]) -> Vec<u8> {
    let mut out = Vec::new();
    for bytes in reads {
        scanner.scan(bytes, &mut out);
    }
    out
}

fn working() -> Announcement {
    Announcement {
        report: Some("state=working".into()),
        mark: Some("◐ "),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7501),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn with_nothing_to_announce_every_byte_passes(mut reads in reads()) {
        reads.push(vec![0x18]);
        prop_assert_eq!(scan(&mut Scanner::default(), &reads), reads.concat());
    }

    #[test]
    fn only_reports_and_titles_change_and_splits_do_not_matter(reads in reads()) {
        let run = |reads: &[Vec<u8>]| {
            let mut scanner = Scanner::default();
            scanner.announcer.announce(working());
            scanner.release(&mut Vec::new());
            scan(&mut scanner, reads)
        };
        let (out, stream) = (run(&reads), reads.concat());
        prop_assert_eq!(OURS.replace_all(&out, &b"$1"[..]), OURS.replace_all(&stream, &b"$1"[..]));
        prop_assert_eq!(&out, &run(&[stream]));
    }
}

#[test]
fn vords_own_sequences_wait_for_a_gap_between_the_agents() {
    let stream = "a日\x1b[1;31m\x1b]8;;x\x1b\\\x1bPq\x07#\x1b\\\x1b(Bz".as_bytes();
    let gaps = [0, 1, 4, 11, 19, 26, 29, 30];
    for cut in 0..=stream.len() {
        let mut scanner = Scanner::default();
        let bytes = |part: &[u8]| part.iter().map(|&byte| vec![byte]).collect::<Vec<_>>();
        let mut out = scan(&mut scanner, &bytes(&stream[..cut]));
        scanner.announcer.inject(b"!");
        scanner.release(&mut out);
        out.extend(scan(&mut scanner, &bytes(&stream[cut..])));
        assert_eq!(
            out.iter().position(|&byte| byte == b'!'),
            gaps.into_iter().find(|&gap| gap >= cut)
        );
    }
}

#[test]
fn privacy_lasts_until_the_outermost_private_session_ends() {
    let mut scanner = Scanner::default();
    let reads = [
        ("prompt", false),
        ("\x1b]777;vord;private;outer\x1b\\", true),
        ("\x1b]777;vord;private;inner\x1b\\", true),
        ("\x1b]777;vord;public;inner\x1b\\", true),
        ("secret", true),
        ("secret\x1b]777;vord;public;outer\x1b\\", true),
        ("prompt", false),
    ];
    for (read, is_private) in reads {
        let found = scanner.scan(read.as_bytes(), &mut Vec::new());
        assert_eq!(found.is_private, is_private, "{read:?}");
    }
}
