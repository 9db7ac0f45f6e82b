//! The commands that set things up.

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use super::args::{
    AgentAction, BudgetAction, GrantAction, KeyAction, Manage, PriceAction, ProjectAction,
    PromptAction, ResourceAction, TeamAction, TemplateAction, UserAction,
};
use super::client::Client;
use super::output::{Output, cell};
use super::questions::Questions;
use crate::lifecycle::Order;
use crate::people::credentials::ONE_TIME_MINUTES;
use crate::{config, repo};

const PROJECT_FIELDS: &[&str] = &[
    "id",
    "state",
    "repo",
    "branch",
    "remote",
    "deliver",
    "test",
    "template",
    "team",
    "job_budget_usd",
    "job_budget_tokens",
    "job_max_concurrency",
    "setup",
    "hosts",
    "mounts",
    "variables",
    "services",
    "isolation",
    "image",
    "allow_logins",
];

const BUDGET_FIELDS: &[&str] = &[
    "id",
    "scope",
    "resource",
    "period",
    "budget_usd",
    "top_up_usd",
    "spent_usd",
    "budget_tokens",
    "top_up_tokens",
    "spent_tokens",
    "max_concurrency",
];

/// One kind of thing in the API, and the fields to show of it.
struct Collection<'a> {
    client: &'a Client,
    out: Output,
    path: &'static str,
    keys: &'static [&'static str],
}

impl Collection<'_> {
    async fn list(&self) -> Result<()> {
        self.out.list(
            &self.client.get(&[self.path]).await?,
            self.keys,
            &format!("There are no {} yet.", self.path),
        )
    }

    async fn add(&self, body: &impl serde::Serialize) -> Result<()> {
        self.send(Method::POST, &[], body).await
    }

    async fn send(
        &self,
        method: Method,
        below: &[&str],
        body: &impl serde::Serialize,
    ) -> Result<()> {
        self.out.record(
            &self.client.send(method, &[&[self.path], below].concat(), body).await?,
            self.keys,
        )
    }

    async fn remove(&self, name: &str) -> Result<()> {
        self.out.show(&self.client.delete(&[self.path, name], &()).await?, |_| {
            format!("Removed {name}.")
        })
    }
}

pub async fn run(client: &Client, command: Manage, out: Output) -> Result<()> {
    let of = |path, keys| Collection { client, out, path, keys };
    let budgets = of("budgets", BUDGET_FIELDS);
    let roles = of("roles", &["project", "role", "agent", "backup"]);
    match command {
        Manage::User(action) => user(of("users", &["name", "role", "sso"]), action).await,
        Manage::Team(action) => {
            let teams = of("teams", &["id", "name", "members"]);
            match action {
                TeamAction::Add(team) => teams.add(&team).await,
                TeamAction::Join { team, user } => {
                    teams.send(Method::PUT, &[&team, "members", &user], &()).await
                }
                TeamAction::Leave { team, user } => {
                    teams.send(Method::DELETE, &[&team, "members", &user], &()).await
                }
                TeamAction::List => teams.list().await,
            }
        }
        Manage::Project(action) => project(of("projects", PROJECT_FIELDS), *action).await,
        Manage::Resource(action) => {
            let resources = of(
                "resources",
                &[
                    "id",
                    "endpoint",
                    "flavor",
                    "secret_ref",
                    "max_concurrency",
                    "models",
                    "allow",
                    "fallback",
                    "fallback_model",
                ],
            );
            match action {
                ResourceAction::Add { resource, .. } => resources.add(&resource).await,
                ResourceAction::Test { id } => {
                    let trial = client.post(&["resources", &id, "test"], &()).await?;
                    out.record(&trial, &["verdict", "request", "detail"])?;
                    ensure!(trial["verdict"] != "failed", "{id} failed its test");
                    Ok(())
                }
                ResourceAction::List => resources.list().await,
            }
        }
        Manage::Price(action) => {
            let prices = of(
                "prices",
                &[
                    "model",
                    "resource",
                    "input",
                    "output",
                    "cache_read",
                    "cache_write",
                    "cache_write_1h",
                ],
            );
            match action {
                PriceAction::Set(price) => prices.add(&price).await,
                PriceAction::Remove { model, resource } => {
                    let removed = client
                        .delete(
                            &["prices"],
                            &[("model", Some(&model)), ("resource", resource.as_ref())],
                        )
                        .await?;
                    out.show(&removed, |_| format!("{model} has its published price again."))
                }
                PriceAction::Refresh(wanted) => {
                    of("prices", &["from", "models"])
                        .send(Method::POST, &["refresh"], &wanted)
                        .await
                }
                PriceAction::List => prices.list().await,
            }
        }
        Manage::Grant(GrantAction::Add(grant)) => of("grants", BUDGET_FIELDS).add(&grant).await,
        Manage::Grant(GrantAction::List) => of("grants", BUDGET_FIELDS).list().await,
        Manage::Grant(GrantAction::Remove { id }) | Manage::Budget(BudgetAction::Remove { id }) => {
            budgets.remove(&id.to_string()).await
        }
        Manage::Budget(BudgetAction::Set(new)) if new.scope.parse::<i64>().is_ok() => {
            budgets.send(Method::PATCH, &[&new.scope], &new.terms).await
        }
        Manage::Budget(BudgetAction::Set(new)) => budgets.add(&new).await,
        Manage::Budget(BudgetAction::List) => budgets.list().await,
        Manage::Key(action) => match action {
            KeyAction::Add(key) => of("keys", &["id", "resource", "scope", "key"]).add(&key).await,
            KeyAction::Revoke { id } => of("keys", &[]).remove(&id.to_string()).await,
            KeyAction::List => of("keys", &["id", "resource", "scope"]).list().await,
        },
        Manage::Agent(action) => {
            let agents =
                of("agents", &["id", "name", "executor", "resource", "login", "model", "argv"]);
            match action {
                AgentAction::Add(agent) => agents.add(&agent).await,
                AgentAction::List => agents.list().await,
            }
        }
        Manage::RoleAssign(assignment) => roles.add(&assignment).await,
        Manage::Prompt(action) => {
            let prompts = of("prompts", &["role", "project", "text"]);
            match action {
                PromptAction::Set { role, file, project } => {
                    prompts.add(&json!({"role": role, "project": project, "text": file.as_deref().map(read).transpose()?})).await
                }
                PromptAction::List => prompts.list().await,
            }
        }
        Manage::Roles => roles.list().await,
        Manage::Template(TemplateAction::Add { file }) => {
            let source = read(&file)?;
            of("templates", &["name", "stages", "no_effect", "warnings"])
                .add(&json!({"source": source}))
                .await
        }
        Manage::Template(TemplateAction::List) => of("templates", &["name", "stages"]).list().await,
    }
}

pub fn read(file: &std::path::Path) -> Result<String> {
    std::fs::read_to_string(file)
        .with_context(|| format!("cannot read {} as UTF-8 text", file.display()))
}

async fn project(projects: Collection<'_>, action: ProjectAction) -> Result<()> {
    let brief = Collection {
        keys: &[
            "id",
            "state",
            "repo",
            "branch",
            "deliver",
            "test",
            "template",
            "team",
            "job_budget_usd",
        ],
        ..projects
    };
    let (id, order) = match action {
        ProjectAction::Add(mut project) => {
            project.repo = typed_repo(&project.repo)?;
            return projects.add(&project).await;
        }
        ProjectAction::Set { id, mut change } => {
            change.repo = change.repo.as_deref().map(typed_repo).transpose()?;
            return projects.send(Method::PATCH, &[&id], &change).await;
        }
        ProjectAction::List => return brief.list().await,
        ProjectAction::Delete { id, yes } => {
            let warning = format!(
                "This deletes the jobs, plans and conversations of {id} for good, and leaves its repository alone"
            );
            let confirm = match yes {
                true => id.clone(),
                false => Questions::new(false).text(
                    &format!("{warning}. Type its name to go on"),
                    &format!("{warning}. Pass --yes to go on."),
                )?,
            };
            let deleted =
                projects.client.delete(&["projects", &id], &[("confirm", confirm)]).await?;
            return projects.out.show(&deleted, |_| {
                format!("Deleted {id}. Its repository, spend and audit entries stay.")
            });
        }
        ProjectAction::Pause { id } => (id, Order::Pause),
        ProjectAction::Resume { id } => (id, Order::Resume),
        ProjectAction::Stop { id } => (id, Order::Stop),
        ProjectAction::Accept { id } => (id, Order::Accept),
        ProjectAction::Close { id } => (id, Order::Close),
        ProjectAction::Reopen { id } => (id, Order::Reopen),
    };
    Collection { keys: &["id", "state"], ..projects }
        .send(Method::POST, &[&id, order.name()], &())
        .await
}

/// A URL as it is, and a path as the service needs it.
pub fn typed_repo(typed: &str) -> Result<String> {
    Ok(if repo::is_url(typed) {
        typed.to_owned()
    } else {
        config::typed_path(typed.as_ref())?.display().to_string()
    })
}

async fn user(users: Collection<'_>, action: UserAction) -> Result<()> {
    let tokens = Collection {
        path: "tokens",
        keys: &["id", "user", "kind", "created_at", "expires_at"],
        ..users
    };
    let once = format!("It works once, within {ONE_TIME_MINUTES} minutes.");
    let issue = async |name: &str, kind, readable: &dyn Fn(&Value) -> String| {
        users.out.show(&users.client.post(&["users", name, kind], &()).await?, readable)
    };
    match action {
        UserAction::Add(user) => users.add(&user).await,
        UserAction::Set { name, role, sso } => {
            users.send(Method::PATCH, &[&name], &json!({"role": role, "sso": sso})).await
        }
        UserAction::Pair { name } => {
            issue(&name, "pair", &|made| {
                format!("Have {name} send this to the bot. {once}\n/pair {}", cell(made, "code"))
            })
            .await
        }
        UserAction::Link { name } => {
            issue(&name, "link", &|made| {
                format!("Have {name} open this. {once}\n{}", cell(made, "link"))
            })
            .await
        }
        UserAction::Token { name, days } => users.out.show(
            &users.client.post(&["users", &name, "token"], &json!({"days": days})).await?,
            |made| cell(made, "token"),
        ),
        UserAction::Tokens => tokens.list().await,
        UserAction::Revoke { id } => tokens.remove(&id.to_string()).await,
        UserAction::Invite(user) => {
            users.out.show(&users.client.post(&["invitations"], &user).await?, |made| {
                format!(
                    "Send {} this. It works once, within a week.\n{}",
                    user.name,
                    cell(made, "link")
                )
            })
        }
        UserAction::Remove { name } => users.remove(&name).await,
        UserAction::List => users.list().await,
    }
}
