//! `--template`: the user's own text, with fields for the lights and for the most urgent session.

use clap::ValueEnum;
use vord::status::Light;
use vord::store::{Session, overall_light};
use vord::text::fit;

use crate::labels;
use crate::style::{Span, Symbols, Tint};

/// For a field that has no width of its own.
const USUAL_WIDTH: usize = 300;

#[derive(Clone)]
pub struct Template(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Text(String),
    Field(Field, usize),
}

#[derive(Clone, Copy, ValueEnum)]
enum Field {
    Counts,
    Symbol,
    Light,
    Amber,
    Red,
    Hourglass,
    Green,
    Grey,
    Total,
    Group,
    Id,
    Agent,
    State,
    Reason,
    Time,
    Title,
    Detail,
    Project,
    Branch,
    Cwd,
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
            let field = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (field, rest) =
                field.ok_or("a brace is unmatched; write {{ or }} for a plain one")?;
            pieces.extend([Piece::Text(text.to_owned()), Self::field(field)?]);
            source = rest;
        }
        pieces.push(Piece::Text(source.to_owned()));
        Ok(Self(pieces))
    }

    /// `{counts}`, after the group's name if there are groups.
    pub fn usual(grouped: bool) -> Self {
        let name = [Piece::Field(Field::Group, 24), Piece::Text(" ".to_owned())];
        Self(
            name.into_iter()
                .filter(|_| grouped)
                .chain([Piece::Field(Field::Counts, 0)])
                .collect(),
        )
    }

    fn field(source: &str) -> Result<Piece, String> {
        let (name, width) = source
            .split_once(':')
            .map_or((source, None), |(name, n)| (name, Some(n)));
        let field = Field::from_str(name, false).map_err(|_| {
            let known = Field::value_variants()
                .iter()
                .filter_map(Field::to_possible_value);
            let names: Vec<String> = known.map(|field| field.get_name().to_owned()).collect();
            format!(
                "there is no field {{{name}}}; choose from {}",
                names.join(", ")
            )
        })?;
        let width = width.map_or(Ok(USUAL_WIDTH), str::parse);
        Ok(Piece::Field(
            field,
            width.map_err(|_| format!("the width in {{{source}}} is not a number"))?,
        ))
    }

    /// Empty without sessions. The user's text may be markup and stays as it is; each field goes through `dress`.
    pub fn fill(
        &self,
        sessions: &[&Session],
        group: Option<&str>,
        symbols: Symbols,
        dress: impl Fn(&Span) -> String,
    ) -> String {
        let Some(first) = sessions.iter().min_by(|a, b| a.by_urgency(b)) else {
            return String::new();
        };
        let light = overall_light(sessions.iter().copied());
        let (record, status) = (&first.record, &first.status);
        let count = |light: Light| labels::count(sessions, light).to_string();
        let value = |field: Field, columns: usize| -> Vec<Span> {
            let text: String = match field {
                Field::Counts => return labels::counts(sessions, symbols),
                Field::Symbol => {
                    return vec![Tint::Light(light).on(symbols.of(Tint::Light(light)))];
                }
                Field::Light => light.to_string(),
                Field::Amber => count(Light::Amber),
                Field::Red => count(Light::Red),
                Field::Hourglass => count(Light::Hourglass),
                Field::Green => count(Light::Green),
                Field::Grey => count(Light::Grey),
                Field::Total => sessions.len().to_string(),
                Field::Group => group.unwrap_or_default().to_owned(),
                Field::Id => record.id.clone(),
                Field::Agent => record.agent().to_owned(),
                Field::State => status.state.to_string(),
                Field::Reason => status
                    .reason
                    .map(|reason| reason.to_string())
                    .unwrap_or_default(),
                Field::Time => labels::time(first),
                Field::Title => labels::title(first).to_owned(),
                Field::Detail => status.detail.clone().unwrap_or_default(),
                Field::Project => record.place.project_name().to_owned(),
                Field::Branch => record.place.branch.clone().unwrap_or_default(),
                Field::Cwd => record.place.cwd.clone(),
            };
            vec![Tint::Plain.on(fit(&text, columns))]
        };
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Field(field, columns) => value(*field, *columns).iter().map(&dress).collect(),
        };
        self.0.iter().map(piece).collect()
    }
}
