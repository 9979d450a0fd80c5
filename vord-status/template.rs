//! `--template`: the user's own text, with fields for the lights and for the most urgent session.

use clap::ValueEnum;
use vord::clock::Moment;
use vord::status::{Light, State};
use vord::summary::{Counts, Summary, most_urgent};
use vord::text::fit;

use crate::labels;
use crate::readings::Readings;
use crate::style::{Span, Symbols, Tint};

/// For a field that has no width of its own.
const DEFAULT_WIDTH: usize = 300;
const GROUP_WIDTH: usize = 24;

/// One line of text and fields.
#[derive(Clone)]
pub struct Template(Vec<Piece>);

/// What a template is filled from.
pub struct Subject<'a> {
    pub sessions: &'a [Summary],
    pub group: Option<&'a str>,
    pub symbols: Symbols,
    pub readings: &'a Readings,
    pub now: Moment,
}

#[derive(Clone)]
enum Piece {
    Text(String),
    Field { field: Field, width: usize },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Field {
    Counts,
    Symbol,
    Light,
    Amber,
    Blocked,
    Done,
    Red,
    Hourglass,
    Green,
    Grey,
    Stale,
    Unwrapped,
    Total,
    Group,
    Id,
    Host,
    Agent,
    State,
    Reason,
    Time,
    Title,
    Detail,
    Project,
    Branch,
    Cwd,
    Model,
    Context,
    Quota,
}

impl Template {
    pub fn parse(mut source: &str) -> Result<Self, String> {
        if source.contains(['\n', '\r']) {
            return Err("a template is one line".to_owned());
        }
        let mut pieces = Vec::new();
        while let Some(at) = source.find(['{', '}']) {
            let (text, rest) = source.split_at(at);
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pieces.push(Piece::Text(source[..=at].to_owned()));
                source = &rest[2..];
                continue;
            }
            let braced = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (field, rest) =
                braced.ok_or("a brace is unmatched; write {{ or }} for a plain one")?;
            pieces.push(Piece::Text(text.to_owned()));
            pieces.push(parse_field(field)?);
            source = rest;
        }
        pieces.push(Piece::Text(source.to_owned()));
        Ok(Self(pieces))
    }

    /// `{counts}`, after the group's name if it has one.
    pub fn default_for(group: Option<&str>) -> Self {
        let mut pieces = Vec::new();
        if group.is_some() {
            pieces.push(Piece::Field {
                field: Field::Group,
                width: GROUP_WIDTH,
            });
            pieces.push(Piece::Text(" ".to_owned()));
        }
        pieces.push(Piece::Field {
            field: Field::Counts,
            width: DEFAULT_WIDTH,
        });
        Self(pieces)
    }

    pub fn has_counts(&self) -> bool {
        self.has(Field::Counts)
    }

    pub fn has_quota(&self) -> bool {
        self.has(Field::Quota)
    }

    fn has(&self, wanted: Field) -> bool {
        let is_it = |piece: &Piece| matches!(piece, Piece::Field { field, .. } if *field == wanted);
        self.0.iter().any(is_it)
    }

    /// Empty without sessions. The user's text may be markup and stays as it is; each field goes
    /// through `escape`.
    pub fn fill(&self, subject: &Subject, escape: impl Fn(&Span) -> String) -> String {
        let Some(first) = most_urgent(subject.sessions) else {
            return String::new();
        };
        let mut line = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => line += text,
                Piece::Field { field, width } => {
                    let spans = field.value(subject, first, *width);
                    let words: Vec<String> = spans.iter().map(&escape).collect();
                    line += &words.join(" ");
                }
            }
        }
        line
    }
}

/// What stands between the braces: `title` or `title:20`.
fn parse_field(source: &str) -> Result<Piece, String> {
    let (name, width) = match source.split_once(':') {
        Some((name, width)) => (name, width.parse().ok()),
        None => (source, Some(DEFAULT_WIDTH)),
    };
    let Ok(field) = Field::from_str(name, false) else {
        let names: Vec<String> = Field::value_variants()
            .iter()
            .filter_map(Field::to_possible_value)
            .map(|value| value.get_name().to_owned())
            .collect();
        let names = names.join(", ");
        return Err(format!("there is no field {{{name}}}; choose from {names}"));
    };
    match width {
        Some(width) => Ok(Piece::Field { field, width }),
        None => Err(format!("the width in {{{source}}} is not a number")),
    }
}

impl Field {
    /// `first` is the most urgent of the subject's sessions.
    fn value(self, subject: &Subject, first: &Summary, width: usize) -> Vec<Span> {
        let sessions = subject.sessions;
        let count = |light: Light| Counts::of(sessions).get(light).to_string();
        let counted = || sessions.iter().filter(|one| !one.unreachable);
        let count_in = |state: State| {
            let matching = counted().filter(|one| one.state == state);
            matching.count().to_string()
        };
        let text: String = match self {
            Self::Counts => return labels::counts(&Counts::of(sessions), subject.symbols),
            Self::Symbol => {
                let tint = Tint::overall(sessions);
                return vec![tint.on(subject.symbols.of(tint))];
            }
            Self::Light => first.light().to_string(),
            Self::Amber => count(Light::Amber),
            Self::Blocked => count_in(State::NeedsYou),
            Self::Done => count_in(State::Done),
            Self::Red => count(Light::Red),
            Self::Hourglass => count(Light::Hourglass),
            Self::Green => count(Light::Green),
            Self::Grey => count(Light::Grey),
            Self::Stale => counted().filter(|one| one.stale).count().to_string(),
            Self::Total => counted().count().to_string(),
            Self::Unwrapped => counted().filter(|one| !one.wrapped).count().to_string(),
            Self::Group => subject.group.unwrap_or_default().to_owned(),
            Self::Id => first.id.clone(),
            Self::Host => first.host.clone().unwrap_or_default(),
            Self::Agent => first.agent.clone(),
            Self::State => first.state.to_string(),
            Self::Reason => match &first.reason {
                Some(reason) => reason.to_string(),
                None => String::new(),
            },
            Self::Time => labels::time(first, subject.now),
            Self::Title => labels::title(first).to_owned(),
            Self::Detail => first.detail.clone().unwrap_or_default(),
            Self::Project => first.project_name().to_owned(),
            Self::Branch => first.branch.clone().unwrap_or_default(),
            Self::Cwd => first.cwd.clone(),
            Self::Model => first.model.clone().unwrap_or_default(),
            Self::Context => match first.context_percent {
                Some(percent) => format!("{percent}%"),
                None => String::new(),
            },
            Self::Quota => match subject.readings.fullest(sessions) {
                Some(usage) => usage.percent(),
                None => String::new(),
            },
        };
        vec![Tint::Plain.on(fit(&text, width))]
    }
}
