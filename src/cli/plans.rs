//! The commands about plans.

use std::path::PathBuf;

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::Client;
use super::output::{self, Output, cell};
use crate::ids::PlanId;
use crate::plans::{Edit, Task};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Propose a plan from a YAML or JSON file with a list of tasks
    Add { project: String, file: PathBuf },
    /// Change a waiting plan: add TEXT, drop N, or N after|title|brief|workflow|agent VALUE
    Edit {
        plan: PlanId,
        #[arg(required = true)]
        change: Vec<String>,
    },
    /// Run a waiting plan
    Run { plan: PlanId },
    /// Discard a waiting plan
    Discard { plan: PlanId },
    /// List the plans that wait or were run
    List,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    tasks: Vec<Task>,
}

pub async fn run(
    client: &Client,
    action: Option<Action>,
    plan: Option<PlanId>,
    out: Output,
) -> Result<()> {
    let plan = match (action, plan) {
        (None, Some(plan)) => client.get(&["plans", &plan.to_string()]).await?,
        (Some(Action::List), _) | (None, None) => {
            return out.show(&client.get(&["plans"]).await?, |plans| {
                let row = |plan: &Value| {
                    let titles: Value = items(&plan["tasks"]).map(|task| task["title"].clone()).collect();
                    json!({"id": plan["id"], "project": plan["project"], "status": plan["status"], "tasks": titles})
                };
                output::table(&items(plans).map(row).collect(), &["id", "project", "status", "tasks"], "There are no plans yet. Ask for one in chat, or use `nodgate plan add`.")
            });
        }
        (Some(Action::Add { project, file }), _) => {
            let File { tasks } = serde_saphyr::from_str(&super::manage::read(&file)?)
                .with_context(|| format!("{} is not a plan. Write `tasks:` and a list, each with a title and a brief", file.display()))?;
            client.post(&["plans"], &json!({"project": project, "tasks": tasks})).await?
        }
        (Some(Action::Edit { plan, change }), _) => {
            let edit = Edit::parse(&change.join(" ")).context(
                "write the change as add TEXT, drop N, or N after|title|brief|workflow|agent VALUE",
            )?;
            client.send(Method::PATCH, &["plans", &plan.to_string()], &edit).await?
        }
        (Some(Action::Run { plan }), _) => {
            client.post(&["plans", &plan.to_string(), "run"], &()).await?
        }
        (Some(Action::Discard { plan }), _) => {
            client.post(&["plans", &plan.to_string(), "discard"], &()).await?
        }
    };
    out.show(&plan, describe)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn describe(plan: &Value) -> String {
    let (id, estimate) = (cell(plan, "id"), &plan["estimate"]);
    let mut text = format!("Plan {id} for {}: {}\n\n", cell(plan, "project"), cell(plan, "status"));
    if items(&plan["jobs"]).next().is_some() {
        return text
            + &output::table(&plan["jobs"], &["id", "status", "cost_usd", "title", "doing"], "");
    }
    for (number, task) in (1..).zip(items(&plan["tasks"])) {
        let mut terms = task.clone();
        terms["after"] =
            items(&task["after"]).filter_map(|index| Some(index.as_u64()? + 1)).collect();
        text += &format!(
            "{number}. {}\n{}{}\n\n",
            cell(task, "title"),
            output::record(&terms, &["after", "workflow", "agent"]),
            cell(task, "brief")
        );
    }
    if !estimate.is_null() {
        text += &format!(
            "About {}, going by past jobs ({}).\n",
            cell(estimate, "cost_usd"),
            estimate["jobs"]
        );
    }
    if plan["status"] == "waiting" {
        text += &format!("Next: nodgate plan run {id} | edit {id} CHANGE | discard {id}");
    }
    text
}
