//! The planner's tools: reading the base branch, and proposing a plan.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::clip;
use crate::lite::browse::{self, Files};
use crate::lite::{Malformed, Outcome, Tools, arguments};
use crate::plans::{MAX_TASKS, Task};
use crate::repo::{Snapshot, Source};

const PROPOSE: &str = "propose_plan";

pub struct PlannerTools {
    pub source: Source,
    pub proposed: Option<Vec<Task>>,
}

#[derive(Deserialize)]
struct Proposal {
    tasks: Vec<Task>,
}

impl Files for Snapshot {
    fn paths(&self) -> Result<Vec<String>> {
        self.paths()
    }

    fn read(&self, path: &str, max: usize) -> Result<Option<Vec<u8>>> {
        self.read(path, max)
    }
}

impl Tools for PlannerTools {
    fn names(&self) -> Vec<&'static str> {
        browse::TOOLS.into_iter().chain([PROPOSE]).collect()
    }

    async fn call(&mut self, name: &str, given: Value) -> Result<Outcome> {
        if name == PROPOSE {
            self.proposed = Some(checked(arguments::<Proposal>(given)?.tasks).map_err(Malformed)?);
            return Ok(Outcome::Finished);
        }
        let name = name.to_owned();
        self.source
            .run(move |source| browse::call(&source.snapshot()?, &name, given))
            .await
            .map(Outcome::Output)
    }
}

fn checked(mut tasks: Vec<Task>) -> Result<Vec<Task>, String> {
    if !(1..=MAX_TASKS).contains(&tasks.len()) {
        return Err(prompt!("plan_size", most = MAX_TASKS));
    }
    for (index, task) in tasks.iter_mut().enumerate() {
        (task.title, task.brief) = (clip::line(&task.title, 80), task.brief.trim().to_owned());
        if task.title.is_empty() || task.brief.is_empty() {
            return Err(prompt!("plan_task_empty", index = index));
        }
        if task.after.iter().any(|earlier| *earlier >= index) {
            return Err(prompt!("plan_order", index = index));
        }
        task.after.sort_unstable();
        task.after.dedup();
    }
    Ok(tasks)
}
