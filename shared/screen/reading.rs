//! What one screen shows: a pure function of its text and the rules, which names the rule behind each finding.

use std::ops::Range;

use jiff::ZonedDateTime;
use regex::Captures;

use super::rules::Region;
use super::{Meaning, Rule, Rules};
use crate::status::{Ask, Failure, Outcome, Work};

/// The visible rows without blank ones or trailing space, and the window's title.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    pub text: String,
    pub title: String,
}

impl View {
    pub fn new(rows: impl Iterator<Item = String>, title: &str) -> Self {
        let rows = rows
            .map(|row| row.trim_end().replace('\u{a0}', " "))
            .filter(|row| !row.is_empty());
        Self {
            text: rows.collect::<Vec<String>>().join("\n"),
            title: title.to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<T> {
    pub what: T,
    pub rule: String,
    pub detail: Option<String>,
}

/// A screen split at its composer. Each question is answered when it is asked.
pub struct Reading<'a> {
    rules: &'a Rules,
    view: &'a View,
    composer: Option<Range<usize>>,
    tail: usize,
}

/// A rule's bottommost match.
struct Hit<'a> {
    rule: &'a Rule,
    /// On the whole screen; empty for the title.
    span: Range<usize>,
    detail: Option<&'a str>,
}

impl Hit<'_> {
    fn finding<T>(&self, what: T) -> Finding<T> {
        let detail = self
            .rule
            .value
            .as_deref()
            .or(self.detail)
            .map(str::to_owned);
        Finding {
            what,
            rule: self.rule.name.clone(),
            detail,
        }
    }
}

impl<'a> Reading<'a> {
    pub fn new(rules: &'a Rules, view: &'a View) -> Self {
        let mut reading = Self {
            rules,
            view,
            composer: None,
            tail: 0,
        };
        reading.composer = reading.lowest(Meaning::Composer);
        reading.tail = reading
            .lowest(Meaning::Message)
            .map_or(0, |span| span.start);
        reading
    }

    /// Whether the composer is there. An agent without a rule for it is taken to have one always.
    pub fn has_composer(&self) -> bool {
        self.composer.is_some() || self.rules.meaning(Meaning::Composer).next().is_none()
    }

    /// The box that waits for an answer. One with a composer or a sign of work below it is printed text.
    pub fn live_box(&self) -> Option<Finding<Ask>> {
        let floor = self.composer.as_ref().map_or(0, |span| span.end);
        let ask = |rule: &Rule| match rule.means {
            Meaning::Permission => Some(Ask::Permission),
            Meaning::Question => Some(Ask::Question),
            Meaning::Plan => Some(Ask::Plan),
            Meaning::Dialog => Some(Ask::Dialog),
            _ => None,
        };
        self.rules.iter().find_map(|rule| {
            let (ask, hit) = (ask(rule)?, self.hit(rule)?);
            let work = || self.lowest(Meaning::Working).map_or(0, |span| span.end);
            (rule.region == Region::Title || hit.span.end >= floor && hit.span.end >= work())
                .then(|| hit.finding(ask))
        })
    }

    pub fn work(&self) -> Option<Finding<Work>> {
        let on_screen = |meaning: Meaning| {
            self.rules
                .meaning(meaning)
                .filter(|rule| rule.region != Region::Title)
                .find_map(|rule| self.hit(rule))
        };
        let compacting = on_screen(Meaning::Compacting).map(|hit| hit.finding(Work::Compacting));
        compacting.or_else(|| on_screen(Meaning::Working).map(|hit| hit.finding(Work::Turn)))
    }

    /// A title spins at start-up too, so it can keep a turn open but not begin one.
    pub fn title_works(&self) -> bool {
        self.rules
            .meaning(Meaning::Working)
            .any(|rule| rule.region == Region::Title && self.hit(rule).is_some())
    }

    /// How the turn ended, if it has.
    pub fn outcome(&self, now: &ZonedDateTime) -> Finding<Outcome> {
        let judge = |rule: &'a Rule| match rule.means {
            Meaning::Finished => self.hit(rule).map(|hit| hit.finding(Outcome::Finished)),
            Meaning::Cancelled => self.hit(rule).map(|hit| hit.finding(Outcome::Cancelled)),
            Meaning::Failed | Meaning::Notice => {
                let hit = self.hit(rule)?;
                let text = hit.detail.unwrap_or(&self.view.text[hit.span.clone()]);
                let failure = self.rules.failure(text, now);
                let counts = rule.means == Meaning::Failed || matches!(failure, Failure::Limit(_));
                counts.then(|| hit.finding(Outcome::Failed(failure)))
            }
            _ => None,
        };
        let plain = || Finding {
            what: Outcome::Finished,
            rule: "work is gone".to_owned(),
            detail: None,
        };
        self.rules.iter().find_map(judge).unwrap_or_else(plain)
    }

    /// The first rule of this meaning that matches.
    pub fn find(&self, meaning: Meaning) -> Option<Finding<()>> {
        self.rules
            .meaning(meaning)
            .find_map(|rule| self.hit(rule))
            .map(|hit| hit.finding(()))
    }

    fn lowest(&self, meaning: Meaning) -> Option<Range<usize>> {
        self.rules
            .meaning(meaning)
            .filter_map(|rule| self.hit(rule))
            .map(|hit| hit.span)
            .max_by_key(|span| span.end)
    }

    fn hit(&self, rule: &'a Rule) -> Option<Hit<'a>> {
        let all = self.view.text.len();
        let composer = self.composer.clone().unwrap_or(all..all);
        let range = match rule.region {
            Region::Screen => 0..all,
            Region::Above => 0..composer.start,
            Region::Tail => self.tail.min(composer.start)..composer.start,
            Region::Below => composer.end..all,
            Region::Title => 0..0,
        };
        let in_title = rule.region == Region::Title;
        let text = if in_title {
            &self.view.title
        } else {
            self.view.text[range.clone()].trim_end()
        };
        let regex = rule.pattern.regex()?;
        let last = regex.find_iter(text).last()?;
        if rule
            .unless
            .as_ref()
            .is_some_and(|unless| unless.is_match(text))
        {
            return None;
        }
        let first_group = |groups: Captures<'a>| {
            groups
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|group| group.as_str())
        };
        let detail = (regex.captures_len() > 1)
            .then(|| regex.captures_at(text, last.start()).and_then(first_group))
            .flatten();
        let detail = detail.or((rule.means == Meaning::Conversation).then_some(last.as_str()));
        let span = if in_title {
            range
        } else {
            range.start + last.start()..range.start + last.end()
        };
        Some(Hit { rule, span, detail })
    }
}

impl Rules {
    /// Whether the screen bears this agent's mark. It compiles no other rule, so a plain shell stays light.
    pub fn identifies(&self, view: &View) -> bool {
        Reading {
            rules: self,
            view,
            composer: None,
            tail: 0,
        }
        .find(Meaning::Identity)
        .is_some()
    }
}
