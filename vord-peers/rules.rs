//! `vord-peers rules`: the shared instruction, the conditional rules, and where the working rules
//! are.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::{Deserialize, IntoDeserializer};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Value};
use vord::config::teamwork::{Instruction, Rule, Scope};
use vord::config::working_rules;
use vord::summary::JSON_VERSION;
use vord::teamwork;
use vord::text::show_path;

use crate::options::RulesAction;
use crate::{PROGRAM, config_file};

const SECTION: &str = "teamwork";
const INSTRUCTION_KEY: &str = "instruction";
const RULES_KEY: &str = "rules";

/// What `--json` prints.
#[derive(Serialize)]
struct Document {
    version: u32,
    instruction: Option<String>,
    rules: Vec<Rule>,
    /// The file's path, if it exists.
    working_rules: Option<String>,
}

pub fn run(action: Option<RulesAction>, as_json: bool) -> Result<()> {
    let reply = match action {
        None => return list(as_json),
        Some(RulesAction::Add {
            scope,
            op,
            count,
            text,
        }) => {
            let rule = Rule::new(scope, &op, count, &text)?;
            config_file::change(SECTION, |section| add(section, &rule))?;
            format!("Added: {}", describe(&rule))
        }
        Some(RulesAction::Remove { number }) => {
            let rule = config_file::change(SECTION, |section| remove(section, number))?;
            format!("Removed: {}", describe(&rule))
        }
        Some(RulesAction::Instruction { clear: true, .. }) => clear_instruction()?,
        Some(RulesAction::Instruction {
            text: Some(text), ..
        }) => set_instruction(text)?,
        Some(RulesAction::Instruction { text: None, .. }) => {
            let instruction = vord::cli::load_config(PROGRAM).teamwork.instruction;
            instruction.text().unwrap_or_default().to_owned()
        }
    };
    Ok(writeln!(io::stdout(), "{reply}")?)
}

fn set_instruction(text: String) -> Result<String> {
    let instruction = Instruction::try_from(text)?;
    let Some(text) = instruction.text() else {
        return clear_instruction();
    };
    config_file::change(SECTION, |section| {
        config_file::set(section, INSTRUCTION_KEY, text.into());
        Ok(format!("Instruction: {text}"))
    })
}

fn clear_instruction() -> Result<String> {
    config_file::change(SECTION, |section| {
        config_file::remove(section, INSTRUCTION_KEY);
        Ok("The instruction is cleared.".to_owned())
    })
}

fn list(as_json: bool) -> Result<()> {
    let config = vord::cli::load_config(PROGRAM).teamwork;
    for warning in teamwork::warnings() {
        vord::cli::warn(PROGRAM, &warning);
    }
    let path = working_rules::path();
    if as_json {
        return vord::cli::print_json(&Document {
            version: JSON_VERSION,
            instruction: config.instruction.text().map(str::to_owned),
            rules: config.rules,
            working_rules: path.exists().then(|| path.to_string_lossy().into_owned()),
        });
    }
    let mut out = io::stdout().lock();
    if path.exists() {
        writeln!(out, "Working rules: {}", show_path(&path))?;
    } else {
        writeln!(
            out,
            "Working rules: none; write them in {}",
            show_path(&path)
        )?;
    }
    let instruction = config.instruction.text().unwrap_or("none");
    writeln!(out, "Instruction: {instruction}")?;
    if config.rules.is_empty() {
        writeln!(out, "Conditional rules: none")?;
    } else {
        writeln!(out, "Conditional rules:")?;
    }
    for (number, rule) in (1..).zip(&config.rules) {
        writeln!(out, "{number:>3}  {}", describe(rule))?;
    }
    Ok(())
}

fn describe(rule: &Rule) -> String {
    let scope = match rule.scope {
        Scope::Project => "the project",
        Scope::All => "all projects",
    };
    format!("peers in {scope} {} {}: {}", rule.op, rule.count, rule.text)
}

/// In the form that the file already uses: `[[teamwork.rules]]`, or an inline list.
fn add(section: &mut Item, rule: &Rule) -> Result<()> {
    let entry: InlineTable = toml_edit::ser::to_document(rule)?
        .into_table()
        .into_inline_table();
    let empty_list = if section.is_inline_table() {
        toml_edit::value(Array::new())
    } else {
        Item::ArrayOfTables(ArrayOfTables::new())
    };
    match section[RULES_KEY].or_insert(empty_list) {
        Item::ArrayOfTables(rules) => rules.push(entry.into_table()),
        Item::Value(Value::Array(rules)) => rules.push(entry),
        _ => bail!("`teamwork.rules` is not a list"),
    }
    Ok(())
}

fn remove(section: &mut Item, number: usize) -> Result<Rule> {
    let (index, rule) = find(section, number)
        .with_context(|| format!("there is no rule {number}; `vord-peers rules` lists them"))?;
    match &mut section[RULES_KEY] {
        Item::ArrayOfTables(rules) => {
            rules.remove(index);
        }
        Item::Value(Value::Array(rules)) => {
            rules.remove(index);
        }
        _ => bail!("`teamwork.rules` is not a list"),
    }
    Ok(rule)
}

/// The rule of this number, and its index in the file. Numbers count the valid rules only, as the
/// listing does.
fn find(section: &Item, number: usize) -> Option<(usize, Rule)> {
    let list = section.get(RULES_KEY)?.clone().into_value().ok()?;
    let mut valid_rules = 0;
    for (index, entry) in list.as_array()?.iter().enumerate() {
        if let Ok(rule) = Rule::deserialize(entry.clone().into_deserializer()) {
            valid_rules += 1;
            if valid_rules == number {
                return Some((index, rule));
            }
        }
    }
    None
}
