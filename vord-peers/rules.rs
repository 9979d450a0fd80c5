//! `vord-peers rules`: the shared instruction, the conditional rules, and where the working rules are.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use serde::de::{Deserialize, IntoDeserializer};
use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, InlineTable, Item};
use vord::config::teamwork::{Instruction, Rule, Scope};
use vord::config::working_rules;
use vord::teamwork;
use vord::text::clean;

use crate::options::RulesAction;
use crate::{PROGRAM, config_file};

pub fn run(action: Option<RulesAction>, as_json: bool) -> Result<()> {
    let line = match action {
        None => return list(as_json),
        Some(RulesAction::Add {
            scope,
            op,
            count,
            text,
        }) => {
            let rule = Rule::new(scope, &op, count, &text)?;
            config_file::change("teamwork", |teamwork| add(teamwork, &rule))?;
            format!("Added: {}", describe(&rule))
        }
        Some(RulesAction::Remove { number }) => {
            format!(
                "Removed: {}",
                describe(&config_file::change("teamwork", |teamwork| remove(
                    teamwork, number
                ))?)
            )
        }
        Some(RulesAction::Instruction {
            text: None,
            clear: false,
        }) => vord::cli::load_config(PROGRAM).teamwork.instruction.0,
        Some(RulesAction::Instruction { text, .. }) => {
            let Instruction(text) = text.unwrap_or_default().try_into()?;
            config_file::change("teamwork", |teamwork| {
                Ok(if text.is_empty() {
                    config_file::remove(teamwork, "instruction");
                    "The instruction is cleared.".to_owned()
                } else {
                    config_file::set(teamwork, "instruction", text.as_str().into());
                    format!("Instruction: {text}")
                })
            })?
        }
    };
    Ok(writeln!(io::stdout(), "{line}")?)
}

fn list(as_json: bool) -> Result<()> {
    let (config, path) = (
        vord::cli::load_config(PROGRAM).teamwork,
        working_rules::path(),
    );
    teamwork::warnings()
        .iter()
        .for_each(|warning| vord::cli::warn(PROGRAM, warning));
    let instruction = Some(config.instruction.0).filter(|text| !text.is_empty());
    let (exists, path) = (path.exists(), path.to_string_lossy());
    let mut out = io::stdout().lock();
    if as_json {
        let row = |rule: &Rule| json!({"scope": rule.scope, "op": rule.op.to_string(), "count": rule.count, "text": rule.text});
        let (rules, file): (Value, _) = (
            config.rules.iter().map(row).collect(),
            exists.then_some(path),
        );
        let all = json!({"version": 1, "instruction": instruction, "rules": rules, "working_rules": file});
        return Ok(writeln!(out, "{all}")?);
    }
    writeln!(
        out,
        "Working rules: {}{}",
        if exists { "" } else { "none; write them in " },
        clean(&path)
    )?;
    writeln!(
        out,
        "Instruction: {}",
        instruction.as_deref().unwrap_or("none")
    )?;
    writeln!(
        out,
        "Conditional rules:{}",
        if config.rules.is_empty() { " none" } else { "" }
    )?;
    for (index, rule) in config.rules.iter().enumerate() {
        writeln!(out, "{:>3}  {}", index + 1, describe(rule))?;
    }
    Ok(())
}

fn describe(rule: &Rule) -> String {
    let scope = if rule.scope == Scope::All {
        "all projects"
    } else {
        "the project"
    };
    format!("peers in {scope} {} {}: {}", rule.op, rule.count, rule.text)
}

/// In the form that the file already uses: `[[teamwork.rules]]`, or an inline list.
fn add(teamwork: &mut Item, rule: &Rule) -> Result<()> {
    let mut entry = InlineTable::new();
    entry.insert(
        "scope",
        json!(rule.scope).as_str().unwrap_or_default().into(),
    );
    entry.insert("op", rule.op.to_string().into());
    entry.insert("count", rule.count.into());
    entry.insert("text", rule.text.as_str().into());
    let empty = if teamwork.is_inline_table() {
        toml_edit::value(toml_edit::Array::new())
    } else {
        ArrayOfTables::new().into()
    };
    match teamwork["rules"].or_insert(empty) {
        Item::ArrayOfTables(rules) => rules.push(entry.into_table()),
        Item::Value(toml_edit::Value::Array(rules)) => rules.push(entry),
        _ => bail!("`teamwork.rules` is not a list"),
    }
    Ok(())
}

/// Numbers count the valid rules only, as the listing does.
fn remove(teamwork: &mut Item, number: usize) -> Result<Rule> {
    let written = (0..).map_while(|index| teamwork.get("rules")?.get(index).cloned());
    let read = |item: Item| Rule::deserialize(item.into_value().ok()?.into_deserializer()).ok();
    let mut valid = written
        .enumerate()
        .filter_map(|(index, item)| Some((index, read(item)?)));
    let found = number.checked_sub(1).and_then(|skipped| valid.nth(skipped));
    let (index, rule) = found
        .with_context(|| format!("there is no rule {number}; `vord-peers rules` lists them"))?;
    match &mut teamwork["rules"] {
        Item::ArrayOfTables(rules) => drop(rules.remove(index)),
        rules => drop(rules.as_array_mut().map(|rules| rules.remove(index))),
    }
    Ok(rule)
}
