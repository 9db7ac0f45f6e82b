//! What the service and the runner say to each other.
//!
//! The service writes one [`Run`] as a line of JSON, and closes the pipe to stop the run.
//! The runner writes [`Report`]s, a line each. All that it says is only the agent's word.

use serde::{Deserialize, Serialize};

use crate::catalog::resources::Flavor;
use crate::text::Text;
use crate::workflow::CommitId;

pub const RUNNER: &str = "/run/nodgate/runner";
pub const MIRROR: &str = "/run/nodgate/mirror";
/// The files that came with the task, and the pictures that earlier stages left.
pub const ATTACHMENTS: &str = "/attachments";
/// Where an agent leaves pictures for its reviewer.
pub const PICTURES: &str = "/pictures";
pub const GATEWAY_SOCKET: &str = "/run/nodgate/gateway.sock";

/// Of each of a program's two output streams.
pub const MAX_OUTPUT: usize = 256 * 1024;
/// Of all the files that one run changes.
pub const MAX_CHANGED_BYTES: usize = 256 << 20;
pub const MAX_CHANGED_FILES: usize = 100_000;
pub const MOST_PICTURES: usize = 6;

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub commit: CommitId,
    pub branch: String,
    pub task: Task,
    pub model: Option<ModelAccess>,
    /// Otherwise what the run changes is thrown away.
    pub keeps_changes: bool,
}

impl Run {
    pub fn tests(commit: CommitId, branch: &str, command: &str) -> Self {
        Self {
            commit,
            branch: branch.to_owned(),
            task: Task::Tests { command: command.to_owned() },
            model: None,
            keeps_changes: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Tests {
        command: String,
    },
    Command {
        argv: Vec<String>,
        brief: String,
    },
    /// `pictures` are names in [`ATTACHMENTS`].
    Lite {
        brief: String,
        pictures: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct ModelAccess {
    pub flavor: Flavor,
    pub model: Option<String>,
    /// Works only at the gateway, and only during this run.
    pub token: String,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Activity(String),
    /// `size` bytes of content follow the line. Mode 0 is a removal.
    Changed {
        path: Vec<u8>,
        mode: u32,
        size: usize,
    },
    /// `size` bytes of content follow the line.
    Picture {
        name: String,
        size: usize,
    },
    Finished(Finished),
}

#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub ending: Ending,
    /// What it printed, or the agent's answer.
    pub output: String,
    /// Its standard error, or the agent's tool calls.
    pub log: String,
}

#[derive(Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// The service asked it to stop.
    Stopped,
    Failed(Text),
}

impl Finished {
    pub fn without_output(ending: Ending) -> Self {
        Self { ending, output: String::new(), log: String::new() }
    }
}
