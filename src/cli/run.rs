//! `nodgate run`: one run's record, or the run itself as it goes on.

use std::io::Write;

use anyhow::Result;
use serde_json::Value;

use super::client::Client;
use super::output::{self, Output, cell};
use crate::ids::RunId;
use crate::jobs::transcript::{Entry, Kind};

const FIELDS: &[&str] = &[
    "id",
    "job",
    "stage",
    "agent",
    "executor",
    "version",
    "status",
    "commit",
    "started_at",
    "ended_at",
    "tokens",
    "cost_usd",
    "self_reported_usd",
];

pub async fn show(client: &Client, id: RunId, follows: bool, out: Output) -> Result<()> {
    let (path, mut last) = (["runs", &id.to_string()], None);
    let mut run = client.get(&path).await?;
    let is_live = |run: &Value| follows && run["status"] == "running";
    if out.json || !is_live(&run) {
        while is_live(&run) {
            run = client.search(&path, &[("after", &run["last_entry"])]).await?;
        }
        return out.show(&if follows { client.get(&path).await? } else { run }, whole);
    }
    let print = |text: String| {
        write!(std::io::stdout(), "{}", output::printable(&text))?;
        std::io::stdout().flush()
    };
    print(section(&run, "brief") + "\n── transcript")?;
    loop {
        print(transcript(&run, &mut last))?;
        if !is_live(&run) {
            return Ok(print(format!("\n{}\n{}", section(&run, "diff"), summary(&run)))?);
        }
        run = client.search(&path, &[("after", &run["last_entry"])]).await?;
    }
}

fn summary(run: &Value) -> String {
    let mut shown = run.clone();
    let counts = ["input", "output", "cache_read", "cache_write"]
        .map(|kind| (kind, &run[format!("{kind}_tokens")]));
    let counts = counts
        .iter()
        .filter(|(_, count)| *count != 0)
        .map(|(kind, count)| format!("{count} {}", kind.replace('_', " ")));
    shown["tokens"] = counts.collect();
    output::record(&shown, FIELDS)
}

fn whole(run: &Value) -> String {
    let told = transcript(run, &mut None);
    // Both are in the transcript, unless that was cut.
    let extra = |key: &str| {
        if told.contains(crate::clip::tail(&cell(run, key), 200).trim_start_matches("…\n")) {
            String::new()
        } else {
            section(run, key)
        }
    };
    let heading = if told.is_empty() { "" } else { "\n── transcript" };
    [
        summary(run),
        section(run, "brief"),
        format!("{heading}{}\n", told.trim_end()),
        extra("log"),
        extra("output"),
        section(run, "diff"),
    ]
    .concat()
}

fn section(run: &Value, key: &str) -> String {
    Some(cell(run, key))
        .filter(|text| !text.is_empty())
        .map(|text| format!("\n── {key}\n{}\n", text.trim_end()))
        .unwrap_or_default()
}

/// `last` is the kind of the entry that was printed before these.
fn transcript(run: &Value, last: &mut Option<Kind>) -> String {
    let entries: Vec<Entry> = serde_json::from_value(run["transcript"].clone()).unwrap_or_default();
    let line = |Entry { kind, text }| match last.replace(kind) == Some(kind) && kind.is_streamed() {
        true => text,
        false if kind.is_streamed() => format!("\n[{}] {text}", format!("{kind:?}").to_lowercase()),
        false => format!("\n[{}] {}", format!("{kind:?}").to_lowercase(), text.trim_end()),
    };
    entries.into_iter().map(line).collect()
}
