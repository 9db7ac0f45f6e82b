//! A checked template, with its stages in the order that they run.

use serde::{Deserialize, Serialize};

use super::Metric;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub name: String,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    pub desc: Option<String>,
    pub role: Option<String>,
    pub read_only: bool,
    pub gate: Gate,
    /// For a test gate, in place of the project's test command.
    pub command: Option<String>,
    /// The command was filled in from the project, and so follows it at a retry.
    pub inherits_command: bool,
    pub metric: Option<Metric>,
    /// How often a command that fails is run again.
    pub reruns: u32,
    /// Runs before the agent, whose brief gets the result.
    pub precheck: Option<String>,
    pub approval: Approval,
    pub on_fail: OnFail,
    pub rework_target: Option<usize>,
    pub max_cycles: u32,
    pub max_retries: u32,
    pub timeout_s: u32,
    /// In place of the project's.
    pub isolation: Option<Isolation>,
    /// Earlier stages whose answers go into this stage's brief.
    pub inputs: Vec<usize>,
    /// Such a stage runs no agent. Only the last one can deliver.
    pub deliver: Option<Delivery>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Delivery {
    /// To the base branch of the project's own repository
    Merge,
    /// To the remote's base branch
    Push,
    /// As a pull request on GitHub or GitLab
    PullRequest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    #[default]
    Auto,
    TestsPass,
    MetricThreshold,
    AgentReview,
    HumanApprove,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnFail {
    #[default]
    Rework,
    Block,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Isolation {
    /// The local sandbox
    Worktree,
    /// Podman or Docker
    Container,
}

/// For a `human-approve` gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub needed: usize,
    pub approvers: Vec<String>,
    pub not_requester: bool,
    pub remind_after_s: u32,
    pub escalate_after_s: u32,
}

impl Stage {
    pub fn delivers(&self) -> bool {
        self.deliver.is_some()
    }

    pub fn writes(&self) -> bool {
        !self.read_only && !self.delivers()
    }
}

impl Template {
    /// Gives the project's test command to each test gate that names none. The error is a stage that is left without.
    pub fn inherit(&mut self, test_command: Option<&str>) -> Result<(), String> {
        for stage in self.stages.iter_mut().filter(|stage| stage.inherits_command) {
            stage.command =
                Some(test_command.map(String::from).or(stage.command.take()).ok_or(&stage.name)?);
        }
        Ok(())
    }

    /// The stage that gets the work back when the gate of stage `gate` fails, as it has `times` before.
    /// What the nearest stage could not mend may have gone wrong earlier.
    pub fn rework_target(&self, gate: usize, times: u32) -> Option<usize> {
        let stage = &self.stages[gate];
        // A reviewer who says no is not the one to fix it.
        let end = if stage.gate == Gate::AgentReview { gate } else { gate + 1 };
        let writers = (0..end).rev().filter(|index| self.stages[*index].writes());
        stage.rework_target.or_else(|| writers.take(times as usize + 1).last())
    }

    pub fn delivery(&self) -> Option<Delivery> {
        self.stages.last()?.deliver
    }

    pub fn redirect(&mut self, from: Delivery, to: Delivery) {
        for stage in self.stages.iter_mut().filter(|stage| stage.deliver == Some(from)) {
            stage.deliver = Some(to);
        }
    }

    pub fn last_approval(&self) -> Option<usize> {
        self.stages.iter().rposition(|stage| stage.gate == Gate::HumanApprove)
    }
}
