//! Removes workspaces that no job needs any more. Branches stay.

use std::fs;

use anyhow::Result;

use crate::app::App;
use crate::ids::JobId;
use crate::runner::remove;
use crate::store::Topic;
use crate::{jobs, workers};

pub async fn remove_workspaces(app: &App) {
    let mut endings = app.store.wakeups(Topic::JobEnded);
    loop {
        if let Err(error) = sweep(app).await {
            workers::pause("removing workspaces", &error).await;
        }
        endings.next().await;
    }
}

async fn sweep(app: &App) -> Result<()> {
    let root = app.config.data.workspaces();
    let folders = fs::read_dir(&root).into_iter().flatten().flatten();
    let ids: Vec<JobId> =
        folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect();
    let ended = jobs::ended(&mut *app.store.read().await?, &ids).await?;
    Ok(tokio::task::spawn_blocking(move || {
        ended.iter().for_each(|id| remove(&root.join(id.to_string())))
    })
    .await?)
}
