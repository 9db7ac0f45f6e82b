//! Runs an agent or a test command in a sandbox, and brings back what it said and changed.
//!
//! The code under `inside` is the only code that touches a workspace. It runs in the sandbox,
//! as this same binary.

mod bubblewrap;
pub mod inside;
mod protocol;
mod toolchains;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::watch;

pub use bubblewrap::Sandbox;
pub use protocol::{ATTACHMENTS, Ending, Finished, ModelAccess, PICTURES, Run, Task};
use protocol::{MAX_CHANGED_BYTES, MAX_CHANGED_FILES, MAX_OUTPUT, MOST_PICTURES, Report};

use crate::attachments::read::{MAX_PICTURE, picture_type};
use crate::clip;
use crate::repo::Change;

/// Two streams of output, each byte of which JSON may write as six.
const MAX_REPORT: u64 = 16 * MAX_OUTPUT as u64;
/// How long a stopped run has to hand over its work.
const GRACE: Duration = Duration::from_secs(60);

pub struct Places<'a> {
    pub workspace: &'a Path,
    pub mirror: &'a Path,
    pub attachments: Option<&'a Path>,
}

pub struct Outcome {
    pub finished: Finished,
    pub changes: Vec<Change>,
    /// By name.
    pub pictures: Vec<(String, Vec<u8>)>,
}

impl Sandbox {
    /// Dropping the future kills the run. When `stop` comes first, the run ends with its work kept.
    pub async fn run(
        &self,
        run: &Run,
        places: Places<'_>,
        activity: &watch::Sender<String>,
        stop: impl Future<Output = ()>,
    ) -> Result<Outcome> {
        let mut child = self.spawn(&places, run.model.is_some())?;
        let (mut stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).context("the pipes were asked for")?;
        let mut description = serde_json::to_vec(run)?;
        description.push(b'\n');
        let control = async move {
            // If the sandbox did not start, the reading side learns why.
            let _ = stdin.write_all(&description).await;
            stop.await;
            drop(stdin);
            tokio::time::sleep(GRACE).await;
        };
        let reported = tokio::select! {
            reported = read_reports(stdout, activity) => reported,
            () = control => return Ok(Outcome { finished: Finished::without_output(Ending::Stopped), changes: Vec::new(), pictures: Vec::new() }),
        };
        match reported {
            Ok(Some(result)) => Ok(result),
            Ok(None) => {
                let mut said = Vec::new();
                child
                    .stderr
                    .take()
                    .context("the pipe was asked for")?
                    .take(4096)
                    .read_to_end(&mut said)
                    .await?;
                Err(bubblewrap::diagnose(&said))
            }
            Err(error) => {
                refuse!(Unavailable, "run-garbled", cause = clip::line(&error.to_string(), 200))
            }
        }
    }
}

/// `None` if the runner went away without a last word.
async fn read_reports(
    stdout: ChildStdout,
    activity: &watch::Sender<String>,
) -> Result<Option<Outcome>> {
    let (mut reader, mut line) = (BufReader::new(stdout), Vec::new());
    let (mut changes, mut pictures, mut total) = (Vec::new(), Vec::new(), 0usize);
    loop {
        line.clear();
        if (&mut reader).take(MAX_REPORT).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        match serde_json::from_slice(&line)? {
            Report::Activity(doing) => drop(activity.send_replace(clip::line(&doing, 80))),
            Report::Changed { path, mode, size } => {
                total = total.saturating_add(size).saturating_add(path.len());
                ensure!(
                    total <= MAX_CHANGED_BYTES && changes.len() < MAX_CHANGED_FILES,
                    "too many changes"
                );
                let mut content = vec![0; size];
                reader.read_exact(&mut content).await?;
                changes.push(Change { path, mode, content });
            }
            Report::Picture { name, size } => {
                ensure!(size <= MAX_PICTURE && pictures.len() < MOST_PICTURES, "too many pictures");
                let mut content = vec![0; size];
                reader.read_exact(&mut content).await?;
                pictures.extend(picture_type(&content).map(|_| (name, content)));
            }
            Report::Finished(finished) => return Ok(Some(Outcome { finished, changes, pictures })),
        }
    }
}
