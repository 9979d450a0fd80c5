//! Just enough of an agent's command line to tell what kind of run it asks for.

use std::ffi::OsString;

/// The flags and the first plain word, up to `--`.
#[derive(Default)]
pub struct Outline {
    flags: Vec<String>,
    pub first_word: Option<String>,
}

impl Outline {
    /// `valued` are the flags whose value is the next argument, separated by spaces.
    pub fn of(arguments: &[OsString], valued: &str) -> Self {
        let mut outline = Self::default();
        let mut words = arguments
            .iter()
            .map(|word| word.to_string_lossy())
            .take_while(|word| word != "--")
            .peekable();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                outline.first_word.get_or_insert_with(|| word.into_owned());
                continue;
            }
            if is_among(&word, valued) {
                words.next_if(|value| !value.starts_with('-'));
            }
            outline
                .flags
                .push(word.split('=').next().unwrap_or_default().to_owned());
        }
        outline
    }

    pub fn has_flag(&self, flags: &str) -> bool {
        self.flags.iter().any(|flag| is_among(flag, flags))
    }

    pub fn starts_with(&self, subcommands: &str) -> bool {
        self.first_word
            .as_ref()
            .is_some_and(|word| is_among(word, subcommands))
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|item| item == word)
}
