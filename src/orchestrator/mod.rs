//! Carries jobs forward.
//!
//! Each runnable job gets a driver, which does the job's current step and reports what happened.
//! Every step can be done again, so after a crash the driver simply starts where the job is.

mod agent;
mod attend;
mod brief;
mod cleanup;
mod delivery;
mod driver;
mod gates;
mod testing;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::app::App;
use crate::ids::JobId;
use crate::store::Topic;
use crate::{jobs, workers};
use driver::Driver;

struct Orchestrator {
    app: Arc<App>,
    /// For sandboxes. Merging takes none, so an approval never waits behind someone's long run.
    slots: Arc<Semaphore>,
    gate_turns: Arc<Semaphore>,
    /// By project. Jobs merge one at a time, or each would keep outdating the other's tests.
    merge_queues: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

pub async fn run(app: Arc<App>) {
    let slots = Arc::new(Semaphore::new(app.config.max_parallel));
    let orchestrator = Arc::new(Orchestrator {
        app: app.clone(),
        slots,
        gate_turns: Arc::new(Semaphore::new(app.config.jobs.max_parallel_gates.get().into())),
        merge_queues: Mutex::default(),
    });
    let due = |busy| due(&app, busy);
    let work = |id| drive(orchestrator.clone(), id);
    tokio::join!(
        workers::run("job", app.store.wakeups(Topic::Jobs), due, work),
        cleanup::remove_workspaces(&app)
    );
}

async fn due(app: &App, busy: HashSet<JobId>) -> Result<Vec<JobId>> {
    let most = app.config.max_parallel;
    let (running, queued) = jobs::runnable(&mut *app.store.read().await?, most.try_into()?).await?;
    let room = most.saturating_sub(busy.iter().chain(&running).collect::<HashSet<_>>().len());
    Ok(running
        .into_iter()
        .chain(queued.into_iter().filter(|id| !busy.contains(id)).take(room))
        .collect())
}

/// Ends when the job does, or waits for a person. Dropping the driver kills its sandbox.
async fn drive(orchestrator: Arc<Orchestrator>, id: JobId) -> Result<()> {
    let store = &orchestrator.app.store;
    let mut endings = store.wakeups(Topic::JobEnded);
    let cancelled = async {
        loop {
            endings.next().await;
            if !jobs::ended(&mut *store.read().await?, &[id]).await?.is_empty() {
                return Ok(());
            }
        }
    };
    tokio::select! {
        driven = async { Driver::new(&orchestrator, id).await?.run().await } => driven,
        cancelled = cancelled => cancelled,
    }
}
