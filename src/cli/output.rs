//! Prints the API's answers: as JSON, or for a person.

use std::io::Write;

use anyhow::Result;
use comfy_table::{Table, presets};
use serde_json::Value;

use crate::clip;
use crate::money::Money;

const MAX_CELL: usize = 100;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn show(self, value: &Value, readable: impl FnOnce(&Value) -> String) -> Result<()> {
        let text = if self.json { format!("{value:#}") } else { printable(&readable(value)) };
        Ok(writeln!(std::io::stdout(), "{}", text.trim_end())?)
    }

    /// One object, as a line for each of `keys` that it has.
    pub fn record(self, value: &Value, keys: &[&str]) -> Result<()> {
        self.show(value, |value| record(value, keys))
    }

    pub fn list(self, rows: &Value, keys: &[&str], when_empty: &str) -> Result<()> {
        self.show(rows, |rows| table(rows, keys, when_empty))
    }
}

/// Agents and repositories write much of what is printed, so control characters never reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

pub fn record(value: &Value, keys: &[&str]) -> String {
    let present: Vec<_> = keys
        .iter()
        .map(|key| (label(key), cell(value, key)))
        .filter(|(_, cell)| !cell.is_empty())
        .collect();
    aligned(&present)
}

pub fn aligned(pairs: &[(impl AsRef<str>, String)]) -> String {
    let width = pairs.iter().map(|(label, _)| label.as_ref().len()).max().unwrap_or(0);
    pairs.iter().map(|(label, text)| format!("{:width$}  {text}\n", label.as_ref())).collect()
}

pub fn table(rows: &Value, keys: &[&str], when_empty: &str) -> String {
    let Some(rows) = rows.as_array().filter(|rows| !rows.is_empty()) else {
        return when_empty.to_owned();
    };
    let keys: Vec<_> =
        keys.iter().filter(|key| rows.iter().any(|row| !cell(row, key).is_empty())).collect();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(keys.iter().map(|key| label(key).to_uppercase()));
    table.add_rows(
        rows.iter().map(|row| keys.iter().map(|key| clip::line(&cell(row, key), MAX_CELL))),
    );
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

fn label(key: &str) -> String {
    // Where an amount comes in both units, the tokens say so.
    let is_paired =
        ["budget_", "top_up_", "spent_", "job_"].iter().any(|start| key.starts_with(start));
    let key = if is_paired { key } else { key.trim_end_matches("_tokens") };
    key.trim_end_matches("_usd").trim_end_matches("_at").replace('_', " ")
}

/// The field `key` of `row`, with money, times and commits as people read them.
pub fn cell(row: &Value, key: &str) -> String {
    match &row[key] {
        Value::Number(zero) if key.starts_with("top_up_") && zero.as_f64() == Some(0.0) => {
            String::new()
        }
        Value::Number(dollars) if key.ends_with("_usd") => dollars
            .as_f64()
            .and_then(|dollars| Money::try_from(dollars).ok())
            .map_or_else(|| dollars.to_string(), |money| money.to_string()),
        Value::String(time) if key == "at" || key.ends_with("_at") => {
            format!("{} UTC", time.get(..19).unwrap_or(time).replace('T', " "))
        }
        Value::String(commit) if matches!(key, "commit" | "merged") => {
            commit.chars().take(7).collect()
        }
        Value::Array(items) => {
            let separator = match key {
                "argv" | "warnings" => " ",
                "stages" => " → ",
                "checks" => " · ",
                _ => ", ",
            };
            items.iter().map(plain).collect::<Vec<_>>().join(separator)
        }
        other => plain(other),
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::Bool(true) => "yes".to_owned(),
        Value::Object(pairs) => pairs
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| format!("{name}={}", plain(value)))
            .collect::<Vec<_>>()
            .join(" "),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
