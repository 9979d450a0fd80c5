//! An agent's saved conversations, and how one is continued. vord only ever reads these files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dialogue::{Entry, Step};
use crate::clock::Millis;
use crate::json::{LineFilter, Lines};
use crate::logging::OrLog;
use crate::record::Flag;

/// The capability to be read, searched and resumed.
pub trait Conversations: Sync {
    /// For an agent whose conversations are no files. `transcripts` then lists none.
    fn exporter(&self) -> Option<&'static dyn Exporter> {
        None
    }

    /// Each conversation in an account directory. Every listing calls it, so it must be quick.
    fn transcripts(&self, account: &Path) -> Vec<Transcript>;

    /// A conversation that `transcripts` lacks because the agent has damaged it, so that it can be
    /// read but not continued.
    fn remains(&self, _account: &Path, _id: &str) -> Option<Transcript> {
        None
    }

    /// `None` for a conversation that no person held, such as a subagent's.
    fn origin(&self, transcript: &Transcript) -> Option<Origin>;

    fn title(&self, account: &Path, transcript: &Transcript) -> Option<String>;

    /// The records in the lines that `filter` picks. An agent that writes one thing several times
    /// leaves the repeats out here.
    fn records<'a>(
        &self,
        lines: Lines,
        filter: &'a LineFilter<'a>,
    ) -> Box<dyn Iterator<Item = Value> + 'a> {
        Box::new(lines.records(filter))
    }

    /// The steps that one record of a transcript tells of.
    fn steps(&self, record: &Value) -> Vec<Step>;

    /// Whether a prompt without a reply leaves the model's context even where its turn's end is
    /// marked.
    fn drops_unanswered_prompts(&self) -> bool {
        false
    }

    /// When a record was written, on the wall clock.
    fn time(&self, record: &Value) -> Option<Millis>;

    /// The directory to continue in, where that need not be the one that the agent's process was
    /// last in.
    fn workplace(&self, _transcript: &Transcript) -> Option<String> {
        None
    }

    /// The arguments that show a conversation which the agent still runs in the background, and so
    /// would refuse to resume. It need not have a transcript yet.
    fn attach(&self, _account: &Path, _id: &str) -> Option<Vec<String>> {
        None
    }

    /// The arguments that continue a conversation, in the mode that it last had.
    fn resume(&self, resumption: Resumption) -> Result<Vec<String>>;
}

impl dyn Conversations {
    /// The steps in some lines of a transcript, read as they are asked for. Lines that `filter`
    /// rejects are left out.
    pub fn entries<'a>(
        &'a self,
        lines: Lines,
        filter: &'a LineFilter<'a>,
    ) -> impl Iterator<Item = Entry> + 'a {
        self.records(lines.whole(), filter).flat_map(|record| {
            let at = self.time(&record);
            let is_blank = |step: &Step| step.words().is_some_and(|text| text.trim().is_empty());
            let steps = self.steps(&record).into_iter();
            steps
                .filter(move |step| !is_blank(step))
                .map(move |step| Entry { at, step })
        })
    }

    /// Like [`Self::entries`], for a whole transcript. One that cannot be read has no steps.
    pub fn dialogue<'a>(
        &'a self,
        transcript: &Transcript,
        filter: &'a LineFilter<'a>,
    ) -> impl Iterator<Item = Step> + use<'a> {
        let lines = Lines::last(&transcript.path, u64::MAX, None).or_log("open a transcript");
        let entries = lines.map(|lines| self.entries(lines, filter));
        entries.into_iter().flatten().map(|entry| entry.step)
    }
}

/// A saved conversation.
#[derive(Clone, Debug)]
pub struct Transcript {
    pub id: String,
    /// The file that holds it.
    pub path: PathBuf,
}

impl Transcript {
    /// In bytes. A missing file counts as empty.
    pub fn size(&self) -> u64 {
        self.path.metadata().map_or(0, |file| file.len())
    }
}

/// Where and when a conversation began.
pub struct Origin {
    pub directory: String,
    /// On the wall clock.
    pub created: Option<Millis>,
}

/// A conversation that is to be continued.
pub struct Resumption<'a> {
    pub transcript: &'a Transcript,
    /// The mode in which vord last saw the session.
    pub mode: Option<&'a str>,
    /// The session was never in this conversation, so `mode` may narrow it but must not widen it.
    pub is_foreign: bool,
    /// The lasting flags of the last launch, without those that `given` replaces.
    pub flags: Vec<Flag>,
    /// The flags that the user adds. The caller puts them after these arguments.
    pub given: &'a [Flag],
    /// The directory that the user has named in place of the conversation's own.
    pub elsewhere: Option<&'a Path>,
}

impl Resumption<'_> {
    /// Whether the user adds one of these flags.
    pub fn is_given(&self, names: &[&str]) -> bool {
        let mut given = self.given.iter();
        given.any(|flag| names.contains(&flag.name.as_str()))
    }

    /// The flags as arguments.
    pub fn into_words(self) -> Vec<String> {
        self.flags.into_iter().flat_map(Flag::into_words).collect()
    }
}

/// What an agent must tell for its conversations to be exported. The arguments follow its command.
pub trait Exporter: Sync {
    /// They print one conversation.
    fn export_arguments<'a>(&self, id: &'a str) -> Vec<&'a str>;

    fn read_export(&self, output: &str) -> Result<Export>;

    /// They print the conversations of the current directory, and perhaps others.
    fn list_arguments(&self) -> Vec<&'static str>;

    fn read_list(&self, output: &str) -> Result<Vec<Listed>>;

    /// As [`Conversations::resume`].
    fn resume(&self, resumption: Resumption, heading: &Heading) -> Vec<String>;
}

/// A whole conversation.
pub struct Export {
    pub heading: Heading,
    pub entries: Vec<Entry>,
}

/// What is known of a conversation as a whole.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub title: Option<String>,
    pub directory: String,
    /// On the wall clock.
    pub created: Millis,
    /// The mode that the agent would restore, in its own words.
    pub mode: Option<String>,
}

/// A conversation in the agent's list. Its times are on the wall clock.
#[derive(Deserialize)]
pub struct Listed {
    pub id: String,
    pub created: Millis,
    pub updated: Millis,
}
