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
mod fair;
mod gates;
mod pulls;
mod start;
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

type MergeQueue = Arc<tokio::sync::Mutex<()>>;

struct Orchestrator {
    app: Arc<App>,
    /// For sandboxes. Merging takes none, so an approval never waits behind someone's long run.
    slots: Arc<Semaphore>,
    gate_turns: Arc<Semaphore>,
    /// By repository and branch. Jobs merge one at a time, or each would keep outdating the other's tests.
    merge_queues: Mutex<HashMap<(String, String), MergeQueue>>,
    /// The jobs in those queues, which need no slot until their turn comes.
    in_line: Mutex<HashSet<JobId>>,
    shares: Mutex<fair::Shares>,
}

pub async fn run(app: Arc<App>) {
    let slots = Arc::new(Semaphore::new(app.config.max_parallel));
    let orchestrator = Arc::new(Orchestrator {
        app: app.clone(),
        slots,
        gate_turns: Arc::new(Semaphore::new(app.config.jobs.max_parallel_gates.get().into())),
        merge_queues: Mutex::default(),
        in_line: Mutex::default(),
        shares: Mutex::default(),
    });
    let due = |busy| due(&orchestrator, busy);
    let work = |id| drive(orchestrator.clone(), id);
    tokio::join!(
        workers::run("job", app.store.wakeups(Topic::Jobs), due, work),
        cleanup::remove_workspaces(&app),
        pulls::follow(&app)
    );
}

async fn due(orchestrator: &Orchestrator, busy: HashSet<JobId>) -> Result<Vec<JobId>> {
    let (app, most) = (&orchestrator.app, orchestrator.app.config.max_parallel);
    let mut runnable = jobs::runnable(&mut *app.store.read().await?, most.try_into()?).await?;
    let in_line = orchestrator.in_line.lock();
    runnable.running.retain(|(id, _)| !in_line.contains(id));
    Ok(orchestrator.shares.lock().due(runnable, &busy, most))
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
    let outcome = tokio::select! {
        driven = async { Driver::new(&orchestrator, id).await?.run().await } => driven,
        cancelled = cancelled => cancelled,
    };
    orchestrator.in_line.lock().remove(&id);
    outcome
}
