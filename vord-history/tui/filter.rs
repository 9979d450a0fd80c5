//! Which of the picker's rows pass what has been typed. Each word must be in the row, or be found
//! behind it. That search takes time, so it goes in steps between the keys.

use std::collections::HashMap;

use vord::parallel;

use crate::phrase::Phrase;

/// How many rows one step searches.
const STEP: usize = 32;

/// Given a row's index and some phrases, the words around them if it holds them all.
pub type Search<'a> = dyn Fn(usize, &[&Phrase]) -> Option<String> + Sync + 'a;

/// What was found behind a row.
pub struct Found {
    pub excerpt: String,
    pub phrase: Phrase,
}

#[derive(Default)]
pub struct Filter<'a> {
    text: String,
    /// The words of `text`, the longest first.
    words: Vec<Phrase>,
    /// What the filter sees of each row.
    searchable: Vec<String>,
    search: Option<&'a Search<'a>>,
    /// The rows that pass. Those that the search finds are appended, so that none moves under the
    /// cursor.
    passed: Vec<usize>,
    /// The rows that have yet to be searched, the next one last.
    pending: Vec<usize>,
    found: HashMap<usize, Found>,
}

impl<'a> Filter<'a> {
    pub fn new(searchable: Vec<String>, search: Option<&'a Search<'a>>) -> Self {
        Self {
            passed: (0..searchable.len()).collect(),
            searchable,
            search,
            ..Self::default()
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn passed(&self) -> &[usize] {
        &self.passed
    }

    pub fn found(&self, row: usize) -> Option<&Found> {
        self.found.get(&row)
    }

    pub fn is_searching(&self) -> bool {
        !self.pending.is_empty()
    }

    /// A word that is too long to search for is not taken.
    pub fn set(&mut self, text: String) {
        let Ok(words) = Phrase::all(text.split_whitespace()) else {
            return;
        };
        self.text = text;
        self.words = words;
        self.found.clear();
        let has_all = |&row: &usize| self.missing_words(row).next().is_none();
        let (passed, mut others): (Vec<usize>, Vec<usize>) =
            (0..self.searchable.len()).partition(has_all);
        others.reverse();
        self.passed = passed;
        self.pending = if self.search.is_some() {
            others
        } else {
            Vec::new()
        };
    }

    pub fn search_on(&mut self) {
        let Some(search) = self.search else { return };
        let rows = self
            .pending
            .split_off(self.pending.len().saturating_sub(STEP));
        let results = parallel::map(rows.len(), |index| {
            let words: Vec<&Phrase> = self.missing_words(rows[index]).collect();
            Some(Found {
                excerpt: search(rows[index], &words)?,
                phrase: (*words.first()?).clone(),
            })
        });
        for (row, found) in rows.into_iter().zip(results).rev() {
            if let Some(found) = found {
                self.passed.push(row);
                self.found.insert(row, found);
            }
        }
    }

    fn missing_words(&self, row: usize) -> impl Iterator<Item = &Phrase> {
        let text = &self.searchable[row];
        self.words.iter().filter(|word| !word.is_in(text))
    }
}
