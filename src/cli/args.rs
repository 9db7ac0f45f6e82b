//! The commands and their options.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::init::Options;
use crate::budget::budgets::NewBudget;
use crate::budget::grants::NewGrant;
use crate::budget::prices::NewPrice;
use crate::budget::report::Filter;
use crate::budget::table::Refresh;
use crate::catalog::agents::{Agent, Assignment};
use crate::catalog::resources::Resource;
use crate::decisions::Choice;
use crate::gateway::keys::NewKey;
use crate::ids::{DecisionId, JobId, PlanId, RunId};
use crate::jobs::NewJob;
use crate::people::teams::NewTeam;
use crate::people::{NewUser, Role};
use crate::projects::{NewProject, ProjectChange};

/// Run coding agents from team chat, behind gates, budgets and a person's approval.
///
/// Start with `nodgate demo`, or with `nodgate init` in a repository of yours.
#[derive(Parser)]
#[command(name = "nodgate", version)]
pub struct Arguments {
    /// [default: ~/.config/nodgate/config.toml]
    #[arg(
        long,
        global = true,
        env = "NODGATE_CONFIG",
        value_name = "FILE",
        help_heading = "Global options"
    )]
    pub config: Option<PathBuf>,
    /// Reach the service at this address, with the token in NODGATE_TOKEN
    #[arg(long, global = true, env = "NODGATE_URL", value_parser = crate::http::web_url, help_heading = "Global options")]
    pub url: Option<url::Url>,
    /// Print JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up a repository as a project, with a model and a budget
    Init(Box<Options>),
    /// Run the service
    Serve,
    /// Play the whole journey on a sample repository, with a scripted model and no key
    Demo,
    /// Check the configuration, database, sandbox, agents, test programs and chat platforms
    Doctor {
        /// Check a standard's technical safeguards instead
        #[arg(long, ignore_case = true, value_parser = ["hipaa"])]
        profile: Option<String>,
    },
    /// Sign in to a Claude, ChatGPT or Grok subscription, for agents to use
    Login(super::login::Options),
    /// List the agents and tools with their versions, or install or update them
    Components {
        #[command(subcommand)]
        action: Option<super::components::Action>,
    },
    #[command(flatten)]
    Work(Work),
    #[command(flatten)]
    Manage(Box<Manage>),
    /// Search the audit log, export it or verify it
    Audit {
        #[command(subcommand)]
        action: Option<super::audit::Action>,
        #[command(flatten)]
        search: Box<super::audit::Search>,
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
    #[command(hide = true)]
    PdfText,
}

#[derive(Subcommand)]
pub enum Work {
    /// Start a job
    Dispatch {
        #[command(flatten)]
        job: NewJob,
        /// The rest of the text, if it was not quoted
        #[arg(hide = true)]
        more: Vec<String>,
        /// Follow the job until it ends or needs a person
        #[arg(long)]
        wait: bool,
    },
    /// List jobs, newest first
    Jobs {
        #[arg(long)]
        project: Option<String>,
        /// Only jobs with a lower number
        #[arg(long, value_name = "N")]
        before: Option<JobId>,
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
    /// Show a job
    Job {
        job: JobId,
        /// Follow it until it ends or needs a person
        #[arg(long)]
        wait: bool,
    },
    /// Print a job's patch
    Diff { job: JobId },
    /// List runs of agents and test commands, newest first
    Runs {
        #[arg(long, value_name = "N")]
        job: Option<JobId>,
        /// Only runs with a lower number
        #[arg(long, value_name = "N")]
        before: Option<RunId>,
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
    /// Show a run: its agent, brief, transcript, diff, tokens and cost
    Run {
        run: RunId,
        /// Keep showing it until it ends
        #[arg(long, short)]
        follow: bool,
    },
    /// Steer a job's agent, or answer its question
    Note {
        job: JobId,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Approve a job that waits
    Approve {
        job: JobId,
        /// Refuse unless this is the commit that waits
        #[arg(long)]
        commit: Option<String>,
    },
    /// Send a job back, with a reason
    Reject {
        job: JobId,
        #[arg(required = true)]
        reason: Vec<String>,
    },
    /// Get a stopped job going again
    Retry {
        job: JobId,
        /// A note for the agent
        hint: Vec<String>,
        /// Have this agent take the stage over
        #[arg(long)]
        agent: Option<String>,
    },
    /// Let a stopped job past a gate that the base commit fails too
    Accept { job: JobId },
    /// Raise the budget that a job has stopped at
    Raise { job: JobId },
    /// Cancel a job
    Cancel { job: JobId },
    /// Start a job that undoes a merged one
    Revert {
        job: JobId,
        /// Follow it until it ends or needs a person
        #[arg(long)]
        wait: bool,
    },
    /// List the decisions that wait for a person
    Inbox,
    /// Show a plan and its progress, or propose, edit or run one
    #[command(args_conflicts_with_subcommands = true)]
    Plan {
        #[command(subcommand)]
        action: Option<super::plans::Action>,
        plan: Option<PlanId>,
    },
    /// Answer a decision that the inbox lists
    Decide {
        decision: DecisionId,
        #[arg(ignore_case = true)]
        choice: Choice,
        note: Vec<String>,
    },
    /// Show what has been spent
    Usage {
        #[command(flatten)]
        filter: Filter,
        /// Print CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Show how often each agent's work passes first time, and what a merged job costs
    Scorecard {
        #[arg(long)]
        project: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Manage {
    /// Manage users
    #[command(subcommand)]
    User(UserAction),
    /// Manage teams
    #[command(subcommand)]
    Team(TeamAction),
    /// Manage projects
    #[command(subcommand)]
    Project(Box<ProjectAction>),
    /// Manage model endpoints
    #[command(subcommand)]
    Resource(ResourceAction),
    /// Manage models' prices
    #[command(subcommand)]
    Price(PriceAction),
    /// Manage who may spend how much on a resource
    #[command(subcommand)]
    Grant(GrantAction),
    /// Manage budgets over all resources together
    #[command(subcommand)]
    Budget(BudgetAction),
    /// Manage gateway keys for outside tools
    #[command(subcommand)]
    Key(KeyAction),
    /// Manage agents
    #[command(subcommand)]
    Agent(AgentAction),
    /// Put an agent in a project's role
    RoleAssign(Assignment),
    /// List which agent has which role
    Roles,
    /// Manage workflow templates
    #[command(subcommand)]
    Template(TemplateAction),
    /// Manage what each role is told about how to work
    #[command(subcommand)]
    Prompt(PromptAction),
}

#[derive(Subcommand)]
pub enum UserAction {
    /// Add a user
    Add(NewUser),
    /// Add a user, with a link that signs them in once, within a week
    Invite(NewUser),
    /// Change a user's role, or who they are at your single sign-on
    Set {
        name: String,
        #[arg(long, ignore_case = true, required_unless_present = "sso")]
        role: Option<Role>,
        /// As for `user add`. Empty for nobody
        #[arg(long, value_name = "ADDRESS")]
        sso: Option<String>,
    },
    /// Make a one-time code to send in chat as /pair CODE
    Pair { name: String },
    /// Make a one-time link that signs a browser in
    Link { name: String },
    /// Make an API token
    Token {
        name: String,
        /// How long it lasts [default: 90]
        #[arg(long)]
        days: Option<u32>,
    },
    /// List tokens, sign-ins, links and codes
    Tokens,
    /// Revoke one of those, by its number
    Revoke { id: i64 },
    /// Remove a user, and end their tokens, sign-ins and chat access
    Remove { name: String },
    /// List users
    List,
}

#[derive(Subcommand)]
pub enum TeamAction {
    /// Add or rename a team
    Add(NewTeam),
    /// Put a user in a team
    Join { team: String, user: String },
    /// Take a user out of a team
    Leave { team: String, user: String },
    /// List teams
    List,
}

#[derive(Subcommand)]
pub enum ProjectAction {
    /// Add a project. Its base branch and test command are found unless given
    Add(NewProject),
    /// Change a project
    Set {
        id: String,
        #[command(flatten)]
        change: ProjectChange,
    },
    /// List projects
    List,
    /// Start no more jobs, and let those that run finish
    Pause { id: String },
    /// End a pause
    #[command(alias = "run")]
    Resume { id: String },
    /// Cancel its running and queued jobs
    Stop { id: String },
    /// Accept the summary of its finished plans
    Accept { id: String },
    /// Close it to new work
    Close { id: String },
    /// Take it back to planning
    Reopen { id: String },
    /// Delete it with its jobs, plans and conversations. Your repository is not touched
    Delete {
        id: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Subcommand)]
pub enum ResourceAction {
    /// Add or replace a resource
    Add {
        #[command(flatten)]
        resource: Resource,
        #[arg(long, value_parser = ["llm"])]
        kind: Option<String>,
    },
    /// Check its address and key, at no cost
    Test { id: String },
    /// List resources
    List,
}

#[derive(Subcommand)]
pub enum PriceAction {
    /// Set a model's price, in place of the published one
    Set(NewPrice),
    /// Go back to a model's published price
    Remove {
        model: String,
        #[arg(long)]
        resource: Option<String>,
    },
    /// Download the latest table of published prices
    Refresh(Refresh),
    /// List the prices that have been set
    List,
}

#[derive(Subcommand)]
pub enum GrantAction {
    /// Grant a resource with a budget, or change a grant
    Add(NewGrant),
    /// Take a grant back, by the number that `list` shows
    Remove { id: i64 },
    /// List grants, with what each has spent
    List,
}

#[derive(Subcommand)]
pub enum BudgetAction {
    /// Set a budget. In place of a scope, a number from `list` changes that budget or grant
    #[command(alias = "add")]
    Set(NewBudget),
    /// Remove a budget, by the number that `list` shows
    Remove { id: i64 },
    /// List budgets and grants, with what each has spent
    List,
}

#[derive(Subcommand)]
pub enum KeyAction {
    /// Make a key. It is shown once
    Add(NewKey),
    /// Revoke a key
    Revoke { id: i64 },
    /// List keys
    List,
}

#[derive(Subcommand)]
pub enum AgentAction {
    /// Add or replace an agent
    Add(Agent),
    /// List agents
    List,
}

#[derive(Subcommand)]
pub enum TemplateAction {
    /// Add or replace a template, from YAML or JSON
    Add { file: PathBuf },
    /// List templates
    List,
}

#[derive(Subcommand)]
pub enum PromptAction {
    /// Replace a role's prompt with a file's text, or without a file restore it
    Set {
        role: String,
        file: Option<PathBuf>,
        /// Only for this project
        #[arg(long)]
        project: Option<String>,
    },
    /// List the prompts in force
    List,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commands_are_well_formed() {
        <super::Arguments as clap::CommandFactory>::command().debug_assert();
    }
}
