//! The planner's tools: reading the base branch, and proposing a plan.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::lite::browse::{self, Files};
use crate::lite::{Malformed, Outcome, Tools};
use crate::plans::{self, PROPOSE, Task};
use crate::repo::{Snapshot, Source};
use crate::store::Store;

pub struct PlannerTools<'a> {
    pub store: &'a Store,
    /// Without one there are no tools.
    pub source: Option<Source>,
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

impl Tools for PlannerTools<'_> {
    fn names(&self) -> Vec<&'static str> {
        browse::TOOLS.into_iter().chain([PROPOSE]).filter(|_| self.source.is_some()).collect()
    }

    async fn call(&mut self, name: &str, given: Value) -> Result<Outcome> {
        if name == PROPOSE {
            let mut tasks = plans::read(given).map_err(Malformed)?;
            plans::resolve(&mut *self.store.read().await?, &mut tasks)
                .await
                .map_err(|error| Malformed(error.to_string()))?;
            self.proposed = Some(tasks);
            return Ok(Outcome::Finished);
        }
        let name = name.to_owned();
        self.source
            .as_ref()
            .context("no repository")?
            .run(move |source| browse::call(&source.snapshot()?, &name, given))
            .await
            .map(Outcome::Output)
    }
}
