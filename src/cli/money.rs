//! The commands about what was spent.

use std::io::Write;

use anyhow::Result;
use serde_json::Value;

use super::client::Client;
use super::output::{self, Output, cell};
use crate::budget::report::{FIGURES, Filter};

pub async fn usage(client: &Client, filter: &Filter, as_csv: bool, out: Output) -> Result<()> {
    if as_csv {
        return Ok(std::io::stdout().write_all(&client.download(&["usage.csv"], filter).await?)?);
    }
    out.show(&client.search(&["usage"], filter).await?, |usage| {
        let has_overruns = usage["rows"]
            .as_array()
            .is_some_and(|rows| rows.iter().any(|row| row["overruns"] != 0));
        let by = usage["by"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let columns: Vec<_> =
            by.chain(FIGURES).filter(|column| has_overruns || *column != "overruns").collect();
        let mut text = format!(
            "{}\n\nTotal: {}",
            output::table(&usage["rows"], &columns, "No model call matches."),
            cell(usage, "total_usd")
        );
        if usage["self_reported_usd"] != 0.0 {
            text += &format!(
                "\nOn subscriptions, as the agents price it: {}",
                cell(usage, "self_reported_usd")
            );
        }
        text
    })
}

pub async fn scorecard(client: &Client, project: Option<String>, out: Output) -> Result<()> {
    let columns = [
        "agent",
        "jobs",
        "first_time",
        "first_time_percent",
        "merged",
        "cost_usd",
        "cost_per_merged_usd",
    ];
    out.list(
        &client.search(&["scorecard"], &[("project", project)]).await?,
        &columns,
        "No job has ended yet.",
    )
}
