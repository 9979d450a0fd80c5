//! The arguments with which a shell or a connection starts again. No command is ever run again.

use vord::agents::flags::may_hold_secret;
use vord::destination::Destination;

/// The letters of ssh's options that take a value.
const SSH_VALUED: &str = "BbcDEeFIiJLlmOoPpQRSWw";
/// The letters of those that make it do something else than log in.
const SSH_RUNNING: [char; 3] = ['O', 'W', 's'];

/// `None` for a shell that ran a script or a command. A restricted one stays restricted.
pub fn shell(words: &[String]) -> Option<Vec<String>> {
    let has_option = |letter: char, long: &str| {
        words.iter().any(|word| {
            if word.starts_with("--") {
                word.starts_with(long)
            } else {
                word.contains(letter)
            }
        })
    };
    let has_script = words.iter().any(|word| !word.starts_with('-'));
    if has_script || has_option('c', "--command") {
        return None;
    }
    let mut arguments = vec!["-l".to_owned()];
    if has_option('r', "--restricted") {
        arguments.push("-r".to_owned());
    }
    Some(arguments)
}

/// `None` unless the arguments name a host, run nothing on it and hold no secret. Only the options
/// of ssh are known.
pub fn connection(command: &str, words: &[String]) -> Option<Vec<String>> {
    let mut plain_words = 0;
    for word in read_ssh_words(words) {
        let Word::Options { letters, value } = word else {
            plain_words += 1;
            continue;
        };
        if command != "ssh" || letters.contains(SSH_RUNNING) || value.is_some_and(is_unsafe) {
            return None;
        }
    }
    // A second one begins a command.
    (plain_words == 1).then(|| words.to_vec())
}

/// The host that the arguments name.
pub fn destination(words: &[String]) -> Option<String> {
    let first = read_ssh_words(words).find_map(|word| match word {
        Word::Plain(text) => Some(text),
        Word::Options { .. } => None,
    })?;
    Some(first.parse::<Destination>().ok()?.to_string())
}

/// A part of ssh's command line.
enum Word<'a> {
    Plain(&'a str),
    /// Only the last of the letters can have a value.
    Options {
        letters: &'a str,
        value: Option<&'a str>,
    },
}

fn read_ssh_words(words: &[String]) -> impl Iterator<Item = Word<'_>> {
    let mut rest = words.iter();
    std::iter::from_fn(move || {
        let word = rest.next()?;
        let Some(cluster) = word.strip_prefix('-') else {
            return Some(Word::Plain(word));
        };
        let (letters, value) = match cluster.find(|letter| SSH_VALUED.contains(letter)) {
            None => (cluster, None),
            Some(at) if at + 1 == cluster.len() => (cluster, rest.next().map(String::as_str)),
            Some(at) => (&cluster[..=at], Some(&cluster[at + 1..])),
        };
        Some(Word::Options { letters, value })
    })
}

/// Whether the value of one of ssh's options runs a command, or may hold a secret.
fn is_unsafe(value: &str) -> bool {
    let option = value.to_lowercase();
    if option.contains("remotecommand") || option.contains("localcommand") {
        return true;
    }
    // A ProxyCommand only connects, but may do so with a password.
    option.starts_with("setenv") || (option.contains("command") && may_hold_secret(value))
}
