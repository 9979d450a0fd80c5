//! Which of an agent's flags outlast a launch. Plain words, the first prompt among them, never do.

use std::ffi::OsString;
use std::path::Path;

use super::may_hold_secret;
use crate::record::Flag;

/// Every status reader parses the record that holds the flags.
const MAX_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// One value, which a later use replaces.
    One,
    /// One value each time it is used.
    Each,
    /// All words up to the next flag.
    Many,
    Maybe,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// It concerns one launch only.
    No,
    /// Names of models, modes and features, which are no secrets.
    Name,
    /// Kept unless it may hold a secret.
    Setting,
    /// A setting that is also a prompt, and so not for a session that keeps none.
    Prompt,
    /// Made absolute, since the agent may move.
    Path,
    /// A path, or JSON in its place.
    Document,
    /// The directory that the agent works in.
    Workplace,
}

/// Rows of flags, separated by spaces. `|` joins the names of one flag, and the last of them is stored.
#[derive(Clone, Copy)]
pub struct Grammar(pub &'static [(Takes, Keep, &'static str)]);

#[derive(Default)]
pub struct Lasting {
    pub flags: Vec<Flag>,
    /// Flags that may restrict the agent but cannot be stored: the unknown, the secret, the huge.
    pub withheld: Vec<String>,
    pub workplace: Option<String>,
}

impl Grammar {
    /// The flags among `arguments`. One that is not known comes without its values.
    pub fn parse(self, arguments: &[OsString]) -> Vec<Flag> {
        let words = arguments
            .iter()
            .map(|word| word.to_string_lossy().into_owned());
        let (mut words, mut flags) = (words.take_while(|word| word != "--").peekable(), Vec::new());
        while let Some(word) = words.next() {
            let Some((typed, attached)) = split(&word) else {
                continue;
            };
            let known = self
                .find(typed)
                .filter(|row| row.1 != Takes::Nothing || attached.is_none());
            let Some((name, takes, _)) = known else {
                flags.push(Flag(vec![if self.find(typed).is_some() {
                    format!("{typed}…")
                } else {
                    typed.into()
                }]));
                continue;
            };
            let mut flag = vec![name.to_owned()];
            let is_plain = |word: &String| !word.starts_with('-');
            match takes {
                _ if attached.is_some() => flag.extend(attached.map(str::to_owned)),
                Takes::Nothing => {}
                Takes::One | Takes::Each => flag.extend(words.next()),
                Takes::Maybe => flag.extend(words.next_if(is_plain)),
                Takes::Many => flag.extend(std::iter::from_fn(|| words.next_if(is_plain))),
            }
            flags.push(Flag(flag));
        }
        flags
    }

    /// What to store of a launch in the current directory.
    pub fn lasting(self, arguments: &[OsString], keeps_prompts: bool) -> Lasting {
        let (mut lasting, mut room) = (Lasting::default(), MAX_BYTES);
        for flag in self.parse(arguments) {
            let name = flag.name().to_owned();
            let stored = match self.find(&name).map(|row| row.2) {
                Some(Keep::No) => continue,
                Some(Keep::Workplace) => {
                    lasting.workplace = Path::new(flag.value()).canonicalize().ok().and_then(text);
                    continue;
                }
                Some(Keep::Prompt) if !keeps_prompts => None,
                Some(keep) => flag.0[1..]
                    .iter()
                    .map(|value| storable(value, keep))
                    .collect(),
                None => None,
            };
            let size =
                |values: &Vec<String>| name.len() + values.iter().map(String::len).sum::<usize>();
            match stored.filter(|values| size(values) <= room) {
                Some(values) => {
                    room -= size(&values);
                    lasting.flags.push(Flag([vec![name], values].concat()));
                }
                None if lasting.withheld.contains(&name) => {}
                None => lasting.withheld.extend(crate::text::excerpt(&name, 60)),
            }
        }
        lasting
    }

    /// Whether a second use of the flag adds to the first.
    pub fn accumulates(self, name: &str) -> bool {
        self.find(name)
            .is_some_and(|row| matches!(row.1, Takes::Each | Takes::Many))
    }

    fn find(self, typed: &str) -> Option<(&'static str, Takes, Keep)> {
        self.0.iter().find_map(|&(takes, keep, flags)| {
            let names = flags
                .split_whitespace()
                .find(|names| names.split('|').any(|name| name == typed))?;
            Some((names.rsplit('|').next()?, takes, keep))
        })
    }
}

/// A flag's name, and the value in `--name=value` or `-nvalue`.
fn split(word: &str) -> Option<(&str, Option<&str>)> {
    if word.starts_with("--") {
        return Some(
            word.split_once('=')
                .map_or((word, None), |(name, value)| (name, Some(value))),
        );
    }
    let (name, rest) = word.split_at_checked(2).filter(|_| word.starts_with('-'))?;
    Some((
        name,
        (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest)),
    ))
}

fn storable(value: &str, keep: Keep) -> Option<String> {
    let is_path =
        keep == Keep::Path || keep == Keep::Document && !value.trim_start().starts_with('{');
    match keep {
        // It was not UTF-8.
        _ if value.contains('\u{fffd}') => None,
        // A pipe from the shell is gone with the launch.
        _ if is_path && (value.starts_with("/dev/") || value.starts_with("/proc/")) => None,
        _ if is_path && !value.starts_with('~') => text(std::path::absolute(value).ok()?),
        Keep::Name | Keep::Path => Some(value.to_owned()),
        _ => (!may_hold_secret(value)).then(|| value.to_owned()),
    }
}

fn text(path: std::path::PathBuf) -> Option<String> {
    path.into_os_string().into_string().ok()
}
