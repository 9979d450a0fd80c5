//! OpenCode keeps its conversations in SQLite, so they are read from `opencode export`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::calls::edited_files;
use super::mode::{self, BUILD, PLAN};
use crate::agents::conversations::{Export, Exporter, Heading, Listed, Resumption};
use crate::agents::dialogue::{Entry, Step, ToolCall, TurnEnd};
use crate::clock::Millis;
use crate::json;
use crate::record::Flag;

const MAIN_ARGUMENTS: [&str; 8] = [
    "/command",
    "/pattern",
    "/filePath",
    "/query",
    "/url",
    "/questions/0/question",
    "/description",
    "/name",
];
/// How the error of a call begins that the user has refused, which ends the turn.
const REFUSALS: [&str; 2] = ["The user rejected permission", "The user dismissed"];

pub struct OpenCodeExporter;

impl Exporter for OpenCodeExporter {
    /// With any plugin it could wait for the network, and `--pure` loads none.
    fn export_arguments<'a>(&self, id: &'a str) -> Vec<&'a str> {
        vec!["export", "--pure", id]
    }

    fn read_export(&self, output: &str) -> Result<Export> {
        let Document { info, messages } = json::decode(output)?;
        let mut prompts = messages.iter().filter(|it| it.info.role == "user");
        let mode = prompts.next_back().and_then(|it| it.info.agent.clone());
        let mut entries: Vec<Entry> = Vec::new();
        // When the running turn's last response was complete.
        let mut busy_until: Option<Millis> = None;
        for message in messages {
            let Times { created, completed } = message.info.time;
            let (at, steps) = if message.info.role == "user" {
                let joins_turn = busy_until.is_some_and(|until| created < until);
                (created, prompt(message.parts, joins_turn))
            } else {
                let steps = response(message);
                let has_ended = matches!(steps.last(), Some(Step::TurnEnded(_)));
                busy_until = completed.filter(|_| !has_ended);
                (completed.unwrap_or(created), steps)
            };
            let at = Some(at);
            entries.extend(steps.into_iter().map(|step| Entry { at, step }));
        }
        let heading = Heading {
            title: info.title,
            directory: info.directory,
            created: info.time.created,
            mode,
        };
        Ok(Export { heading, entries })
    }

    fn list_arguments(&self) -> Vec<&'static str> {
        vec!["session", "list", "--pure", "--format", "json"]
    }

    fn read_list(&self, output: &str) -> Result<Vec<Listed>> {
        // With no conversation it prints nothing.
        if output.trim().is_empty() {
            return Ok(Vec::new());
        }
        Ok(json::decode(output)?)
    }

    /// It restores the agent of the last prompt, but neither a switch since then nor `--auto`.
    fn resume(&self, mut resumption: Resumption, heading: &Heading) -> Vec<String> {
        if let Some((agent, is_auto)) = resumption.mode.map(mode::parse) {
            // `build` also shows for a moment before it has restored another agent.
            let is_switch = agent != BUILD && !resumption.is_foreign;
            let mut restored = heading.mode.iter();
            let is_restored = restored.any(|it| it.to_lowercase() == agent.to_lowercase());
            if (agent == PLAN || is_switch && !is_restored) && !resumption.is_given(&["--agent"]) {
                resumption.flags.push(Flag::new("--agent", agent));
            }
            if is_auto && !resumption.is_foreign {
                resumption.flags.push(Flag::bare("--auto"));
            }
        }
        let id = &resumption.transcript.id;
        resumption.flags.push(Flag::new("--session", id));
        resumption.into_words()
    }
}

/// The fields that are named here are all that is read: not the tools' output.
#[derive(Deserialize)]
struct Document {
    info: Conversation,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Conversation {
    title: Option<String>,
    directory: String,
    time: Times,
}

#[derive(Clone, Copy, Deserialize)]
struct Times {
    created: Millis,
    completed: Option<Millis>,
}

#[derive(Deserialize)]
struct Message {
    info: Info,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Info {
    role: String,
    time: Times,
    agent: Option<String>,
    finish: Option<String>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    r#type: String,
    text: String,
    /// OpenCode or a plugin has added it.
    synthetic: bool,
    ignored: bool,
    tool: String,
    state: Call,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    input: Value,
    error: String,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    answers: Option<Value>,
}

impl Part {
    fn is_spoken(&self) -> bool {
        self.r#type == "text" && !self.synthetic && !self.ignored
    }
}

fn prompt(parts: Vec<Part>, joins_turn: bool) -> Vec<Step> {
    let spoken = parts.into_iter().filter(Part::is_spoken);
    let texts: Vec<String> = spoken.map(|part| part.text).collect();
    if texts.is_empty() {
        return Vec::new();
    }
    let prompt = Step::Prompt(texts.join("\n"));
    if joins_turn {
        vec![prompt]
    } else {
        vec![Step::TurnBegan, prompt]
    }
}

fn response(message: Message) -> Vec<Step> {
    let Message { info, parts } = message;
    if info.agent.as_deref() == Some("compaction") && info.error.is_none() {
        return vec![Step::Compacted];
    }
    let mut steps: Vec<Step> = Vec::new();
    let mut end = match info.finish.as_deref() {
        None | Some("tool-calls" | "unknown") => None,
        Some(_) => Some(TurnEnd::Finished),
    };
    // Some providers say `stop` after a call, and the turn goes on all the same.
    end.take_if(|_| parts.iter().any(|part| part.r#type == "tool"));
    for part in parts {
        if part.is_spoken() {
            steps.push(Step::Said(part.text));
        } else if part.r#type == "tool" {
            let Call { input, error, .. } = &part.state;
            let call = ToolCall::with_arguments(&part.tool, input, &MAIN_ARGUMENTS);
            steps.push(Step::Tool(call.editing(edited_files(&part.tool, input))));
            steps.extend(answers(&part.state));
            if REFUSALS.iter().any(|start| error.starts_with(start)) {
                end = Some(TurnEnd::Interrupted);
            }
        }
    }
    let end = info.error.as_ref().map(failure).or(end);
    steps.extend(end.map(Step::TurnEnded));
    steps
}

fn failure(error: &Value) -> TurnEnd {
    if error["name"] == "MessageAbortedError" {
        return TurnEnd::Interrupted;
    }
    let message = error["data"]["message"].as_str().or(error["name"].as_str());
    TurnEnd::Failed(message.unwrap_or_default().to_owned())
}

/// Each question's answer is a list of labels.
fn answers(call: &Call) -> Option<Step> {
    let lists = call.metadata.as_ref()?.answers.as_ref()?.as_array()?;
    let join = |list: &Value| {
        let labels = list.as_array().into_iter().flatten();
        let labels: Vec<&str> = labels.filter_map(Value::as_str).collect();
        Value::from(labels.join(", "))
    };
    let joined: Vec<Value> = lists.iter().map(join).collect();
    let questions = call.input["questions"].as_array()?.iter();
    let questions = questions.filter_map(|question| question["question"].as_str());
    Some(Step::answers(questions.zip(&joined)))
}
