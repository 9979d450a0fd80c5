//! What one screen shows. It is a pure function of the text and the rules, and names the rule
//! behind each finding.

use std::ops::Range;

use jiff::ZonedDateTime;
use regex::Regex;

use super::rules::{Meaning, Region, Rule, Rules};
use crate::status::{Ask, Failure, Outcome, Work};

/// The visible rows without blank ones or trailing space, and the window's title.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    pub text: String,
    pub title: String,
}

impl View {
    pub fn new(rows: impl Iterator<Item = String>, title: &str) -> Self {
        let rows: Vec<String> = rows
            .map(|row| row.trim_end().replace('\u{a0}', " "))
            .filter(|row| !row.is_empty())
            .collect();
        Self {
            text: rows.join("\n"),
            title: title.to_owned(),
        }
    }
}

/// Something that the screen shows, with the name of the rule that found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<T> {
    pub what: T,
    pub rule: String,
    pub detail: Option<String>,
}

/// A screen, split at its composer. A rule is tried only when a method needs it.
pub struct Reading<'a> {
    rules: &'a Rules,
    view: &'a View,
    composer: Option<Range<usize>>,
    /// Where the last message starts.
    tail: usize,
}

/// A rule's bottommost match.
struct Hit<'a> {
    rule: &'a Rule,
    /// On the whole screen. It is empty for a match in the title.
    span: Range<usize>,
    detail: Option<&'a str>,
}

impl Hit<'_> {
    fn finding<T>(&self, what: T) -> Finding<T> {
        let detail = self.rule.value.as_deref().or(self.detail);
        Finding {
            what,
            rule: self.rule.name.clone(),
            detail: detail.map(str::to_owned),
        }
    }
}

impl<'a> Reading<'a> {
    pub fn new(rules: &'a Rules, view: &'a View) -> Self {
        let mut reading = Self::unsplit(rules, view);
        reading.composer = reading.lowest(Meaning::Composer);
        if let Some(message) = reading.lowest(Meaning::Message) {
            reading.tail = message.start;
        }
        reading
    }

    fn unsplit(rules: &'a Rules, view: &'a View) -> Self {
        Self {
            rules,
            view,
            composer: None,
            tail: 0,
        }
    }

    /// Whether a rule has found the composer.
    pub fn shows_composer(&self) -> bool {
        self.composer.is_some()
    }

    /// The same, but an agent without a rule for its composer is taken to have one always.
    pub fn has_composer(&self) -> bool {
        self.shows_composer() || self.rules.with_meaning(Meaning::Composer).next().is_none()
    }

    /// The lines of the view that the composer takes up.
    pub fn composer_lines(&self) -> Option<Range<usize>> {
        let span = self.composer.clone()?;
        let first = self.view.text[..span.start].matches('\n').count();
        let count = self.view.text[span].trim_end().matches('\n').count() + 1;
        Some(first..first + count)
    }

    /// The box that waits for an answer.
    pub fn live_box(&self) -> Option<Finding<Ask>> {
        let (hit, ask) = self.box_hit()?;
        Some(hit.finding(ask))
    }

    /// The line of the view in which the rule for that box begins to match.
    pub fn box_line(&self) -> Option<usize> {
        let (hit, _) = self.box_hit()?;
        Some(self.view.text[..hit.span.start].matches('\n').count())
    }

    fn box_hit(&self) -> Option<(Hit<'a>, Ask)> {
        self.rules.iter().find_map(|rule| {
            let ask = match rule.means {
                Meaning::Permission => Ask::Permission,
                Meaning::Question => Ask::Question,
                Meaning::Plan => Ask::Plan,
                Meaning::Dialog => Ask::Dialog,
                _ => return None,
            };
            let hit = self.hit(rule)?;
            (!self.is_printed_text(&hit)).then_some((hit, ask))
        })
    }

    /// A box with the composer or a sign of work below it is only text that looks like one.
    fn is_printed_text(&self, hit: &Hit) -> bool {
        let is_below = |span: &Range<usize>| span.end > hit.span.end;
        hit.rule.region != Region::Title
            && (self.composer.as_ref().is_some_and(is_below)
                || self.lowest(Meaning::Working).as_ref().is_some_and(is_below))
    }

    /// The sign of work on the screen itself.
    pub fn work(&self) -> Option<Finding<Work>> {
        let find = |meaning: Meaning, work: Work| {
            let rules = self.rules.with_meaning(meaning);
            let mut on_screen = rules.filter(|rule| rule.region != Region::Title);
            Some(on_screen.find_map(|rule| self.hit(rule))?.finding(work))
        };
        find(Meaning::Compacting, Work::Compacting).or_else(|| find(Meaning::Working, Work::Turn))
    }

    /// A title spins at start-up too, so it can keep a turn open but not begin one.
    pub fn title_shows_work(&self) -> bool {
        let mut rules = self.rules.with_meaning(Meaning::Working);
        rules.any(|rule| rule.region == Region::Title && self.hit(rule).is_some())
    }

    /// How the turn ended, given that it has.
    pub fn outcome(&self, now: &ZonedDateTime) -> Finding<Outcome> {
        let found = self.rules.iter().find_map(|it| self.outcome_by(it, now));
        found.unwrap_or_else(|| Finding {
            what: Outcome::Finished,
            rule: "work is gone".to_owned(),
            detail: None,
        })
    }

    fn outcome_by(&self, rule: &'a Rule, now: &ZonedDateTime) -> Option<Finding<Outcome>> {
        match rule.means {
            Meaning::Finished => Some(self.hit(rule)?.finding(Outcome::Finished)),
            Meaning::Cancelled => Some(self.hit(rule)?.finding(Outcome::Cancelled)),
            Meaning::Failed | Meaning::Notice => {
                let hit = self.hit(rule)?;
                let message = hit.detail.unwrap_or(&self.view.text[hit.span.clone()]);
                let failure = self.rules.failure(message, now);
                let counts = rule.means == Meaning::Failed || matches!(failure, Failure::Limit(_));
                counts.then(|| hit.finding(Outcome::Failed(failure)))
            }
            _ => None,
        }
    }

    /// The first rule of this meaning that matches.
    pub fn find(&self, meaning: Meaning) -> Option<Finding<()>> {
        let mut rules = self.rules.with_meaning(meaning);
        Some(rules.find_map(|rule| self.hit(rule))?.finding(()))
    }

    /// The detail of the first rule of this meaning that matches.
    pub fn detail(&self, meaning: Meaning) -> Option<String> {
        self.find(meaning)?.detail
    }

    fn lowest(&self, meaning: Meaning) -> Option<Range<usize>> {
        let rules = self.rules.with_meaning(meaning);
        let spans = rules.filter_map(|rule| Some(self.hit(rule)?.span));
        spans.max_by_key(|span| span.end)
    }

    /// The text of a region, and where it starts on the screen. The title is not on the screen.
    fn region(&self, region: Region) -> (&'a str, Option<usize>) {
        let end = self.view.text.len();
        let composer = self.composer.clone().unwrap_or(end..end);
        let range = match region {
            Region::Screen => 0..end,
            Region::Above => 0..composer.start,
            Region::Tail => self.tail.min(composer.start)..composer.start,
            Region::Below => composer.end..end,
            Region::Title => return (&self.view.title, None),
        };
        (self.view.text[range.clone()].trim_end(), Some(range.start))
    }

    fn hit(&self, rule: &'a Rule) -> Option<Hit<'a>> {
        let (text, offset) = self.region(rule.region);
        let regex = rule.pattern.regex()?;
        let last = regex.find_iter(text).last()?;
        if rule.unless.as_ref().is_some_and(|it| it.is_match(text)) {
            return None;
        }
        let mut detail = first_group(regex, text, last.start());
        if rule.means == Meaning::Conversation {
            detail.get_or_insert(last.as_str());
        }
        let span = match offset {
            Some(offset) => offset + last.start()..offset + last.end(),
            None => 0..0,
        };
        Some(Hit { rule, span, detail })
    }
}

/// The first group that took part in the match at `start`.
fn first_group<'a>(regex: &Regex, text: &'a str, start: usize) -> Option<&'a str> {
    if regex.captures_len() == 1 {
        return None;
    }
    let groups = regex.captures_at(text, start)?;
    let first = groups.iter().skip(1).flatten().next()?;
    Some(first.as_str())
}

impl Rules {
    /// Whether the screen bears this agent's mark. No other rule is compiled for it, which keeps a
    /// wrapped shell small.
    pub fn identifies(&self, view: &View) -> bool {
        let reading = Reading::unsplit(self, view);
        reading.find(Meaning::Identity).is_some()
    }
}
