//! The planner's tools: reading the base branch, and proposing a plan.

use anyhow::Result;
use serde_json::Value;

use crate::lite::browse::{self, Files};
use crate::lite::{Malformed, Outcome, Tools};
use crate::plans::{self, PROPOSE, Task};
use crate::repo::{Snapshot, Source};

pub struct PlannerTools {
    pub source: Source,
    pub proposed: Option<Vec<Task>>,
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
            self.proposed = Some(plans::read(given).map_err(Malformed)?);
            return Ok(Outcome::Finished);
        }
        let name = name.to_owned();
        self.source
            .run(move |source| browse::call(&source.snapshot()?, &name, given))
            .await
            .map(Outcome::Output)
    }
}
