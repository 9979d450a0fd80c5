//! Where a phrase is in the pager's lines. It is found across the end of a line too.

use std::ops::Range;

use crate::phrase::Phrase;
use crate::replay::Line;

/// The part of a match that lies in one line.
pub struct Hit {
    pub line: usize,
    /// In bytes.
    pub range: Range<usize>,
    /// The match begins here.
    pub is_start: bool,
}

pub fn holds(lines: &[Line], phrase: &Phrase) -> bool {
    let (text, _) = join(lines);
    phrase.is_in(&text)
}

/// In order.
pub fn find(lines: &[Line], phrase: &Phrase) -> Vec<Hit> {
    let (text, starts) = join(lines);
    let mut hits: Vec<Hit> = Vec::new();
    for place in phrase.places(&text) {
        let first = starts.partition_point(|&start| start <= place.start) - 1;
        let touched = (first..lines.len()).take_while(|&line| starts[line] < place.end);
        for line in touched {
            let length = lines[line].text.len();
            let inside = |offset: usize| offset.saturating_sub(starts[line]).min(length);
            hits.push(Hit {
                line,
                range: inside(place.start)..inside(place.end),
                is_start: line == first,
            });
        }
    }
    hits
}

/// The text as it was before it was wrapped, and where each line starts in it.
fn join(lines: &[Line]) -> (String, Vec<usize>) {
    let mut text = String::new();
    let mut starts: Vec<usize> = Vec::with_capacity(lines.len());
    for line in lines {
        starts.push(text.len());
        text.push_str(&line.text);
        if !line.wraps {
            text.push('\n');
        }
    }
    (text, starts)
}
