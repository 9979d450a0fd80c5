//! An agent's command line. One grammar tells both what kind of run it asks for, and which of its
//! flags outlast the launch.

mod lasting;
mod secrets;

use std::collections::VecDeque;
use std::ffi::OsString;

pub use lasting::{Lasting, Prompts};
pub use secrets::{is_secret_variable, may_hold_secret};

use crate::record::Flag;

/// The flags and subcommands of one agent. Names in a list are separated by spaces.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub flags: &'static [Flags],
    /// The subcommands that hold a conversation without a screen.
    pub print_commands: &'static str,
    /// The subcommands that start no conversation.
    pub unrelated_commands: &'static str,
}

/// Flags that are alike.
pub struct Flags {
    pub takes: Takes,
    pub role: Role,
    /// `|` joins the names of one flag, and the last of them is the one that is stored.
    pub names: &'static str,
}

/// The values that follow a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// One value, which a later use replaces.
    One,
    /// One value each time it is used.
    Each,
    /// All words up to the next flag.
    Many,
    /// The next word, unless that is a flag.
    Maybe,
}

/// What a flag means for the session, and so whether and how it is stored for a resume.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It makes a print run.
    Print,
    /// With it, no conversation starts here.
    Unrelated,
    /// It concerns one launch only.
    Once,
    /// A switch, or the name of a model, mode or feature, which is no secret.
    Name,
    /// Stored unless it may hold a secret.
    Setting,
    /// A setting that is also a prompt, and so not for a session that keeps none.
    Prompt,
    /// Stored as an absolute path, since the agent may move.
    Path,
    /// A path, or JSON in its place.
    Document,
    /// The directory that the agent works in.
    Workplace,
}

/// The kind of run that a command line asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invocation {
    Interactive,
    /// A conversation without a screen.
    Print,
    /// It starts no conversation.
    Unrelated,
}

/// One part of a command line.
enum Token {
    Known(Flag, Role),
    /// Only the name is kept, since nothing tells what its values are.
    Unknown(String),
    /// A subcommand or a prompt.
    Word(String),
}

impl Grammar {
    /// For an agent of which no flag is known.
    pub const EMPTY: Self = Self {
        flags: &[],
        print_commands: "",
        unrelated_commands: "",
    };

    /// A print flag makes all later words a prompt, and a subcommand has flags of its own, so the
    /// one that comes first decides.
    pub fn invocation(self, arguments: &[OsString]) -> Invocation {
        let mut decided: Option<Invocation> = None;
        let mut has_word = false;
        for token in self.tokens(arguments) {
            match token {
                Token::Known(_, Role::Unrelated) => return Invocation::Unrelated,
                Token::Known(_, Role::Print) => decided = decided.or(Some(Invocation::Print)),
                Token::Word(word) if !has_word => {
                    has_word = true;
                    decided = decided.or(self.subcommand(&word));
                }
                _ => {}
            }
        }
        decided.unwrap_or(Invocation::Interactive)
    }

    /// The flags among `arguments`, by their stored names. An unknown one comes without values.
    pub fn parse(self, arguments: &[OsString]) -> Vec<Flag> {
        let flag = |token: Token| match token {
            Token::Known(flag, _) => Some(flag),
            Token::Unknown(name) => Some(Flag::bare(&name)),
            Token::Word(_) => None,
        };
        let tokens = self.tokens(arguments);
        tokens.into_iter().filter_map(flag).collect()
    }

    /// What follows a flag, if the flag is known.
    pub fn takes(self, name: &str) -> Option<Takes> {
        let (_, flags) = self.find(name)?;
        Some(flags.takes)
    }

    /// Whether a second use of the flag adds to the first.
    pub fn accumulates(self, name: &str) -> bool {
        matches!(self.takes(name), Some(Takes::Each | Takes::Many))
    }

    fn subcommand(self, word: &str) -> Option<Invocation> {
        let is_among = |list: &str| list.split_whitespace().any(|name| name == word);
        if is_among(self.unrelated_commands) {
            Some(Invocation::Unrelated)
        } else if is_among(self.print_commands) {
            Some(Invocation::Print)
        } else {
            None
        }
    }

    /// The command line up to `--`.
    fn tokens(self, arguments: &[OsString]) -> Vec<Token> {
        let mut words: VecDeque<String> = arguments
            .iter()
            .take_while(|word| *word != "--")
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let mut tokens = Vec::new();
        while let Some(word) = words.pop_front() {
            tokens.push(match split(&word) {
                Some((typed, attached)) => self.flag(typed, attached, &mut words),
                None => Token::Word(word),
            });
        }
        tokens
    }

    /// Reads one flag, and takes its values from the front of `rest`.
    fn flag(self, typed: &str, attached: Option<&str>, rest: &mut VecDeque<String>) -> Token {
        let Some((name, flags)) = self.find(typed) else {
            // The next word may be its value. Taken for a subcommand, it would cost the light.
            if attached.is_none() {
                take_plain(rest);
            }
            return Token::Unknown(typed.to_owned());
        };
        let mut flag = Flag::bare(name);
        match (flags.takes, attached) {
            (Takes::Nothing, None) => {}
            (Takes::Nothing, Some(_)) if typed.starts_with("--") => {
                return Token::Unknown(format!("{typed}…"));
            }
            // Several letters after one dash, as in `-cp`.
            (Takes::Nothing, Some(letters)) => rest.push_front(format!("-{letters}")),
            (_, Some(value)) => flag.values.push(value.to_owned()),
            (Takes::One | Takes::Each, None) => flag.values.extend(rest.pop_front()),
            (Takes::Maybe, None) => flag.values.extend(take_plain(rest)),
            (Takes::Many, None) => flag.values.extend(std::iter::from_fn(|| take_plain(rest))),
        }
        Token::Known(flag, flags.role)
    }

    /// A flag's stored name, and its row.
    fn find(self, typed: &str) -> Option<(&'static str, &'static Flags)> {
        for flags in self.flags {
            for names in flags.names.split_whitespace() {
                if names.split('|').any(|name| name == typed) {
                    return Some((names.rsplit('|').next()?, flags));
                }
            }
        }
        None
    }
}

/// Takes the next word unless it is a flag.
fn take_plain(words: &mut VecDeque<String>) -> Option<String> {
    words.pop_front_if(|word| !word.starts_with('-'))
}

/// A flag's name, and the value in `--name=value` or `-nvalue`. `None` for any other word.
fn split(word: &str) -> Option<(&str, Option<&str>)> {
    if word.starts_with("--") {
        return Some(match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        });
    }
    if !word.starts_with('-') {
        return None;
    }
    let (name, rest) = word.split_at_checked(2)?;
    if rest.is_empty() {
        return Some((name, None));
    }
    Some((name, Some(rest.strip_prefix('=').unwrap_or(rest))))
}
