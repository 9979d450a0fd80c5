//! Brings back the mode of an agent from the config. The mode was read from a screen, so it only
//! chooses among the user's own arguments, and never becomes one.

use std::collections::BTreeMap;
use std::ffi::OsString;

use anyhow::{Result, ensure};
use vord::agents::flags::Grammar;
use vord::record::Flag;
use vord::text::clean;

use crate::options::ResumeArgs;

/// The `modes` table of one agent.
pub struct Modes<'a>(pub &'a BTreeMap<String, Vec<String>>);

impl Modes<'_> {
    /// The flags that set any of the modes.
    pub fn flags(&self) -> Vec<Flag> {
        let parse = |words: &Vec<String>| {
            let words: Vec<OsString> = words.iter().map(OsString::from).collect();
            Grammar::EMPTY.parse(&words)
        };
        self.0.values().flat_map(parse).collect()
    }

    /// The arguments for the last mode, unless the user names a mode. Without any, the agent could
    /// start in a freer one.
    pub fn arguments(&self, mode: Option<&str>, args: &ResumeArgs) -> Result<Vec<String>> {
        let given = Grammar::EMPTY.parse(&args.flags);
        if self.0.is_empty() || self.flags().iter().any(|flag| given.contains(flag)) {
            return Ok(Vec::new());
        }
        if let Some(arguments) = mode.and_then(|mode| self.0.get(mode)) {
            return Ok(arguments.clone());
        }
        let lack = match mode {
            Some(mode) => format!("its last mode, '{}', is not among `modes`", clean(mode)),
            None => "the conversation's mode was never seen".to_owned(),
        };
        ensure!(
            args.yes,
            "{lack}; give a mode's flag after `--`, or leave the mode to the agent with --yes"
        );
        Ok(Vec::new())
    }
}
