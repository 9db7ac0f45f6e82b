//! `nodgate init`: finds what it can, asks for the rest, and says what it chose.

mod delivery;
mod model;
mod rehearsal;
mod subscription;

use std::io::Write;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::client::Client;
use super::output::{self, Output, cell};
use super::questions::Questions;
use crate::budget::grants::DEFAULT_BUDGET;
use crate::catalog::agents::Executor;
use crate::components::{Components, Wanted};
use crate::config::{self, Config, TELEGRAM_TOKEN_VARIABLE};
use crate::money::Money;
use crate::people::Actor;
use crate::projects::detect::Found;
use crate::projects::{self, NewProject, RemoteChange, Settings};
use crate::refusal::Refusal;
use crate::repo::Remote;
use crate::runner::Sandbox;
use crate::service::Storage;
use crate::setup::{self, Setup};
use crate::{data_dir, ids, repo};
use model::Source;

/// The programs of the coding agents that people may have.
const AGENT_PROGRAMS: [&str; 7] =
    ["claude", "codex", "grok", "gemini", "opencode", "hermes", "agy"];

#[derive(clap::Args)]
pub struct Options {
    /// The repository, or a URL to clone [default: the one that you are in]
    repo: Option<String>,
    /// The project's name [default: the repository's folder]
    #[arg(long)]
    name: Option<String>,
    /// The branch that approved work is merged into
    #[arg(long, value_name = "BASE")]
    branch: Option<String>,
    /// The command that runs the tests
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// The project has no tests
    #[arg(long, conflicts_with = "test")]
    no_tests: bool,
    #[command(flatten)]
    model: model::Options,
    /// The most that the project may spend in a month [default: 100]
    #[arg(long, value_name = "USD")]
    budget_usd: Option<Money>,
    /// Ask which repository, unless one is named or a project is set up already
    #[arg(long)]
    first_time: bool,
    /// Ask nothing: take the defaults, and fail where there is none
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    delivery: RemoteChange,
}

/// The database itself, or the service that has it open.
enum Target {
    Stopped(Storage),
    Running(Client),
}

impl Target {
    async fn projects(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(match self {
            Self::Stopped(storage) => {
                json!(projects::list(&mut *storage.store.read().await?, &Actor::owner()).await?)
            }
            Self::Running(client) => client.get(&["projects"]).await?,
        })?)
    }

    /// Has the agent's program installed, unless it is there. Returns its version.
    async fn provide(&self, components: Components<'_>, executor: Executor) -> Result<String> {
        if let Some((version, _)) = components.find(executor).await {
            return Ok(version);
        }
        writeln!(std::io::stderr(), "Installing {executor}, in nodgate's own folder…")?;
        let (name, wanted) = (executor.to_string(), Wanted { version: None });
        let done = match self {
            Self::Stopped(storage) => {
                json!(components.install(&storage.store, &Actor::owner(), &name, wanted).await?)
            }
            Self::Running(client) => client.post(&["components", &name], &wanted).await?,
        };
        ensure!(
            done["problem"].is_null(),
            "{executor} could not be installed, so nothing was set up. {}",
            cell(&done, "problem")
        );
        Ok(cell(&done, "after"))
    }

    async fn apply(&self, config: &Config, wanted: Setup) -> Result<Value> {
        match self {
            Self::Stopped(storage) => Ok(json!(
                setup::apply(&storage.store, &config.data, &Actor::owner(), wanted).await?
            )),
            Self::Running(client) => client.post(&["setup"], &wanted).await,
        }
    }
}

pub async fn run(config: Config, options: Options, out: Output) -> Result<()> {
    let target = match Storage::open(&config).await? {
        Some(storage) => Target::Stopped(storage),
        None => Target::Running(Client::local(&config)?),
    };
    let outcome = set_up(&config, options, &target, out).await;
    if let Target::Stopped(storage) = target {
        storage.close().await;
    }
    outcome
}

async fn set_up(config: &Config, mut options: Options, target: &Target, out: Output) -> Result<()> {
    let (questions, existing) = (Questions::new(options.yes), target.projects().await?);
    if options.first_time && options.repo.is_none() && !existing.is_empty() {
        return Ok(());
    }
    let found = repository(config, &mut options, &questions).await?;
    if let Some(project) =
        existing.iter().find(|project| project["repo"] == *found.repo && options.name.is_none())
    {
        let changes = options.model.names_a_model()
            || options.test.is_some()
            || options.branch.is_some()
            || options.budget_usd.is_some();
        ensure!(
            !changes,
            "{} is already the project {}, so nothing was changed. Use `nodgate project set` for its tests and branch, \
             `nodgate grant add` for its budget, and `nodgate resource add` and `nodgate agent add` for its model.",
            found.repo,
            cell(project, "id")
        );
        return out.show(&json!({"project": project}), |_| {
            format!(
                "{} is already the project {}. Nothing was changed.",
                found.repo,
                cell(project, "id")
            )
        });
    }
    let test = match options.test.or(found.test_command) {
        _ if options.no_tests => String::new(),
        Some(command) => command,
        None => questions.text(
            "Which command runs the tests? (none: leave it empty)",
            "found no test command. Pass --test COMMAND, or --no-tests.",
        )?,
    };
    let (named_executor, named_model) = (options.model.executor, options.model.model.clone());
    let (source, sandbox) =
        (model::choose(options.model, &questions, config).await?, Sandbox::new(config)?);
    let executor = match source {
        Source::Resource(_) => named_executor.unwrap_or(Executor::Lite),
        Source::Subscription(executor) => executor,
    };
    let agent = match executor {
        Executor::Lite => "the built-in lite agent".to_owned(),
        Executor::Command | Executor::Acp => bail!(
            "{executor} needs a program. Run this without --executor, then `nodgate agent add`."
        ),
        _ => {
            sandbox.try_once().await?;
            format!(
                "{executor} {}",
                target.provide(Components { config, sandbox: &sandbox }, executor).await?
            )
        }
    };

    let id = options.name.unwrap_or_else(|| project_name(&found.repo));
    let settings = Settings {
        branch: Some(found.branch),
        test: Some(test),
        delivery: options.delivery,
        ..Settings::default()
    };
    let (project, budget) = (
        NewProject { id, repo: found.repo, settings },
        options.budget_usd.unwrap_or(DEFAULT_BUDGET),
    );
    let mut wanted = Setup {
        project,
        executor: Some(executor),
        resource: None,
        login: None,
        model: named_model,
        prices: Vec::new(),
        budget_usd: budget,
    };
    let (model_line, chosen) = match source {
        Source::Resource(choice) => {
            let chosen = json!({"endpoint": choice.resource.endpoint, "model": choice.model, "local_models": choice.local_models()});
            let line = choice.describe();
            (wanted.resource, wanted.model, wanted.prices) =
                (Some(choice.resource), Some(choice.model), choice.prices);
            (line, chosen)
        }
        Source::Subscription(_) => {
            wanted.login = Some(subscription::ACCOUNT.to_owned());
            let line = format!(
                "your subscription, with {}",
                subscription::adopt(config, executor, &questions)?
            );
            (line, json!({"login": wanted.login, "model": wanted.model}))
        }
    };
    let is_on_login = wanted.login.is_some();
    let project = target.apply(config, wanted).await?;
    if !config.path.exists() {
        data_dir::write_private(&config.path, config::COMMENTED_DEFAULT.as_bytes())?;
    }

    let made = serde_json::from_value(project.clone())?;
    let sandbox = rehearsal::run(config, &sandbox, &made).await.map_err(|error| error.to_string());
    let installed: Vec<_> =
        AGENT_PROGRAMS.into_iter().filter(|program| which::which(program).is_ok()).collect();
    let summary = json!({"project": project, "executor": executor, "agents_found": installed, "model": chosen, "budget_usd": budget, "sandbox_problem": sandbox.as_ref().err(), "config": config.path});
    out.show(&summary, |_| {
        let others = match executor == Executor::Lite && !installed.is_empty() {
            true => format!(". You also have {}: docs/agents.md shows how to use them", installed.join(", ")),
            false => String::new(),
        };
        let budget = match is_on_login {
            true => "none. The agents hold your login and call their vendor directly, so only time and turns bound them".to_owned(),
            false => format!("{budget} a month, and {} a job", cell(&project, "job_budget_usd")),
        };
        let chat = match config
            .platforms
            .iter()
            .map(config::Platform::name)
            .collect::<Vec<_>>()
            .join(", ")
        {
            none if none.is_empty() => {
                format!("the web chat. For Telegram too, set {TELEGRAM_TOKEN_VARIABLE}")
            }
            names => format!("the web chat, {names}"),
        };
        let lines = output::aligned(&[
            ("  Repository", cell(&project, "repo")),
            ("  Base branch", cell(&project, "branch")),
            (
                "  Tests",
                project["test"]
                    .as_str()
                    .unwrap_or("none, so jobs are only reviewed and approved")
                    .to_owned(),
            ),
            ("  Delivery", delivery::describe(&made)),
            ("  Model", model_line),
            ("  Agents", format!("{agent} plans, implements and reviews{others}")),
            ("  Budget", budget),
            ("  Sandbox", sandbox.unwrap_or_else(|problem| problem)),
            ("  Chat", chat),
            ("  Settings", config.path.display().to_string()),
        ]);
        let next = match target {
            Target::Stopped(_) => "Next: nodgate serve",
            Target::Running(_) => "The running service has it now.",
        };
        format!("Set up the project {}.\n\n{lines}\n{next}", cell(&project, "id"))
    })
}

async fn repository(
    config: &Config,
    options: &mut Options,
    questions: &Questions,
) -> Result<Found> {
    let mut inspect = async |typed: &str| {
        let (repo, wanted) = (super::manage::typed_repo(typed)?, &mut options.delivery);
        // A clone needs the token before anything can be found.
        if repo::is_url(&repo) {
            delivery::choose(wanted, Some(&Remote::at(&repo)?));
        }
        let (found, _) =
            projects::locate(&config.data, &repo, options.branch.clone(), wanted).await?;
        delivery::choose(wanted, found.remote.as_ref());
        Ok(found)
    };
    let is_absent = |error: &anyhow::Error| {
        error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.text.key() == "repo-missing")
    };
    let why = match (&options.repo, options.first_time) {
        (Some(path), _) => return inspect(path).await,
        (None, true) => "no project is set up yet. Name a repository: `make run REPO=PATH` or `nodgate init PATH`.".to_owned(),
        (None, false) => match inspect(".").await {
            Err(error) if is_absent(&error) => error.to_string(),
            found => return found,
        },
    };
    match questions
        .text("Which git repository should nodgate work on?", &why)?
        .trim_matches(['"', '\''])
    {
        "" => bail!("{why}"),
        path => inspect(path).await,
    }
}

fn project_name(repo: &str) -> String {
    ids::name_from(
        repo.trim_end_matches('/')
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default()
            .trim_end_matches(".git"),
        "project",
    )
}
