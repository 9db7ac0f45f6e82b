//! A planner that is not the built-in agent. It runs in a sandbox, on a checkout that is thrown away.

use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::sync::{Semaphore, watch};

use crate::app::App;
use crate::catalog::rests;
use crate::executors::{self, Engagement, Work};
use crate::gateway::Fault;
use crate::jobs::transcript::{Kind, Recorder};
use crate::lite::Turn;
use crate::plans::{self, Task};
use crate::projects::Project;
use crate::refusal::RefusalKind;
use crate::repo::Source;
use crate::runner::environment::Mount;
use crate::runner::{ATTACHMENTS, Checkout, Happening, Live, Order, Scratch};

const DEADLINE_S: u32 = 600;
/// Apart from the jobs' slots, so that a question never waits behind a long run.
static SLOTS: Semaphore = Semaphore::const_new(4);

/// Its answer, and the plan that it proposed.
pub async fn think(
    app: &App,
    engagement: &mut Engagement<'_>,
    project: &Project,
    (instructions, history): (String, Vec<Turn>),
    draft: &watch::Sender<String>,
) -> Result<(String, Option<Vec<Task>>)> {
    app.sandbox.require().await?;
    let _slot = SLOTS.acquire().await?;
    let (source, scratch) = (project.source(&app.config.data), Scratch::new(&app.config.data));
    let shelf = scratch.path().join("attachments");
    std::fs::create_dir_all(&shelf)?;
    let mut turns = Vec::new();
    for (index, turn) in history.into_iter().enumerate() {
        turns.push(match turn {
            Turn::User(text) => json!({"own": false, "text": text}),
            Turn::Assistant(text) => json!({"own": true, "text": text}),
            Turn::Picture { kind, data } => {
                let name = format!("{index}.{}", kind.trim_start_matches("image/"));
                tokio::fs::write(shelf.join(&name), BASE64_STANDARD.decode(data)?).await?;
                json!({"own": false, "text": prompt!("sent_picture", path = format!("{ATTACHMENTS}/{name}"))})
            }
            Turn::Calls { .. } => continue,
        });
    }
    let agent = engagement.agent.clone();
    let brief = prompt!(
        "planner_turn",
        instructions = instructions,
        turns = turns,
        has_tool = agent.executor.is_acp()
    );
    let mut launch = engagement.launch(
        project,
        None,
        Work { brief: Some(brief), plans: true, ..Work::default() },
    )?;
    let (commit, branch) = (source.run(Source::ready_tip).await?, source.branch.clone());
    let checkout =
        Checkout { commit, branch, keeps_changes: false, hidden: executors::hidden(&agent) };
    launch.check_out(checkout, &source.mirror, scratch.path().join("checkout"));
    launch.mounts.push(Mount::readable(shelf, ATTACHMENTS));

    let (mut running, mut words) = (app.sandbox.start(launch).await?, Recorder::default());
    let mut deadline = std::pin::pin!(futures_util::FutureExt::fuse(tokio::time::sleep(
        Duration::from_secs(DEADLINE_S.into())
    )));
    let mut finished = loop {
        tokio::select! {
            happening = engagement.next(&mut running) => match happening? {
                Happening::Ended(outcome) => break outcome.finished,
                Happening::Live(Live::Entry(entry)) if entry.kind == Kind::Agent => {
                    words.add(entry.kind, &entry.text);
                    let masked = words.take(&engagement.mask, false);
                    draft.send_modify(|draft| draft.extend(masked.into_iter().map(|piece| piece.text)));
                }
                Happening::Live(Live::Entry(entry)) if entry.kind == Kind::Tool => drop(draft.send_replace(String::new())),
                Happening::Live(_) | Happening::Refused(_) => {}
            },
            () = &mut deadline => running.tell(Order::Stop),
        }
    };
    let why = match engagement.conclude(&mut finished).await? {
        Some(Fault::Stop(stop)) => Some(stop.reason),
        Some(Fault::Limit { .. }) => {
            let resting =
                rests::first_free(&mut *app.store.read().await?, vec![agent.clone()]).await?;
            Some(resting.err().map_or(text!("planner-silent"), |rest| rest.text()))
        }
        None => executors::failure(&agent.id, &finished.ending, DEADLINE_S),
    };
    if let Some(why) = why {
        return Err(RefusalKind::Unavailable.with(why));
    }
    let read = |mut plan: String| {
        engagement.mask.apply(&mut plan);
        let tasks =
            serde_json::from_str(&plan).map_err(|error| error.to_string()).and_then(plans::read);
        tasks.map_err(|cause| refusal!(Unavailable, "planner-bad-plan", cause = cause))
    };
    Ok((finished.output.trim().to_owned(), finished.plan.map(read).transpose()?))
}
