//! What the service and the runner say to each other, as lines of JSON on the control stream.
//!
//! The service sends one [`Run`] and then [`Order`]s. The runner sends [`Report`]s, all of which
//! are only the agent's word.

use serde::{Deserialize, Serialize};

use super::environment::Service;
use crate::catalog::resources::Flavor;
use crate::jobs::transcript::Entry;
use crate::text::Text;
use crate::workflow::CommitId;

pub const RUNNER: &str = "/run/nodgate/runner";
pub const MIRROR: &str = "/run/nodgate/mirror";
pub const CERTIFICATES: &str = "/run/nodgate/certificates.pem";
pub const HOME: &str = "/home/agent";
/// Package downloads, which last from run to run.
pub const CACHE: &str = "/cache";
/// The agents that `nodgate components` has installed.
pub const COMPONENTS: &str = "/opt/agents";
/// The files that came with the task, and the pictures that earlier stages left.
pub const ATTACHMENTS: &str = "/attachments";
/// Where an agent leaves pictures for its reviewer.
pub const PICTURES: &str = "/pictures";
/// Where a planner leaves its plan.
pub const PLAN: &str = "/tmp/nodgate-plan.json";
/// On the sandbox's own loopback, so every run has the same.
pub const GATEWAY: &str = "http://127.0.0.1:18891";
pub const PROXY: &str = "http://127.0.0.1:18892";

/// Of each of a program's two output streams.
pub const MAX_OUTPUT: usize = 256 * 1024;
/// Of all the files that one run changes.
pub const MAX_CHANGED_BYTES: usize = 256 << 20;
pub const MAX_CHANGED_FILES: usize = 100_000;
pub const MOST_PICTURES: usize = 6;

/// Paths below the home folder, and their contents.
pub type Files = Vec<(String, String)>;

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub task: Task,
    pub checkout: Option<Checkout>,
    /// A later one wins.
    pub variables: Vec<(String, String)>,
    pub files: Files,
    /// Files that the agent rewrites as it renews its login. They are kept in step both ways.
    pub login: Files,
    pub services: Vec<Service>,
    pub setup: Setup,
    /// Of mirrors on the host's loopback. On the sandbox's own, they lead to the proxy.
    pub mirror_ports: Vec<u16>,
    /// Where the isolation itself cannot limit them.
    pub most_processes: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Checkout {
    pub commit: CommitId,
    pub branch: String,
    /// Otherwise what the run changes is thrown away.
    pub keeps_changes: bool,
    /// Top-level names that are left out of the work tree, and stay in the commit.
    pub hidden: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Setup {
    Nothing,
    /// Installs what the repository's manifests list. `tests` may need a runner that they do not.
    Usual {
        tests: String,
    },
    Command(String),
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Script(String),
    Command {
        argv: Vec<String>,
        brief: String,
    },
    Lite {
        brief: String,
        /// Names in [`ATTACHMENTS`].
        pictures: Vec<String>,
        flavor: Flavor,
        model: String,
        token: String,
    },
    Acp(Acp),
}

#[derive(Serialize, Deserialize)]
pub struct Acp {
    pub argv: Vec<String>,
    /// The program to prefer, if it is there.
    pub installed: Option<String>,
    /// Without one, the agent only opens a session.
    pub brief: Option<String>,
    pub mode: Option<String>,
    /// For `session/new`.
    pub meta: serde_json::Value,
    pub most_calls: Option<usize>,
    /// It gets `propose_plan`, and has nobody to ask.
    pub plans: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// From a person, in words for the model.
    Note(String),
    /// `None` denies a permission, or leaves a question unanswered.
    Answer(Option<String>),
    Login(Files),
    /// End now, and hand over the work so far.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Live(Live),
    /// `size` bytes of content follow the line. Mode 0 is a removal.
    Changed {
        path: Vec<u8>,
        mode: u32,
        size: usize,
        /// It belongs in Git LFS.
        is_large: bool,
    },
    /// `size` bytes of content follow the line.
    Picture {
        name: String,
        size: usize,
    },
    Finished(Finished),
}

/// What the runner tells while the run goes on.
#[derive(Serialize, Deserialize)]
pub enum Live {
    Version(String),
    /// Empty for nothing in particular.
    Activity(String),
    Entry(Entry),
    /// It waits for an [`Order::Answer`].
    Asked(Question),
    Login(Files),
}

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// `None` for a permission.
    pub options: Option<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Finished {
    pub ending: Ending,
    /// What it printed, or the agent's answer.
    pub output: String,
    /// Its standard error.
    pub log: String,
    pub usage: Option<Reported>,
    pub plan: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// The service asked it to stop.
    #[default]
    Stopped,
    /// The set-up command or a service failed.
    Unprepared,
    /// The agent's vendor has a rate limit or a quota for it.
    Limited {
        until: Option<i64>,
        said: String,
    },
    SignedOut {
        said: String,
    },
    Failed(Text),
}

/// Usage as the agent counts it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reported {
    pub input: u32,
    pub output: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub dollars: f64,
}

impl From<Ending> for Finished {
    fn from(ending: Ending) -> Self {
        Self { ending, ..Self::default() }
    }
}
