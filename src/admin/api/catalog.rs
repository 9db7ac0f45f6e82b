//! Projects, resources, agents and templates.

use axum::Json;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Answer, Body, Call, Path, Routes};
use crate::catalog::agents::{self, Agent, Assignment};
use crate::catalog::resources::{self, Resource};
use crate::catalog::role_prompts::{self, RolePrompt};
use crate::catalog::templates::{self, Summary};
use crate::components::{Component, Components, Installation, Wanted};
use crate::gateway::trial::{self, Trial};
use crate::projects::{self, NewProject, Project, ProjectChange};
use crate::setup::{self, Setup};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_up))
        .routes(routes!(add_project, list_projects))
        .routes(routes!(change_project))
        .routes(routes!(add_resource, list_resources))
        .routes(routes!(test_resource))
        .routes(routes!(add_agent, list_agents))
        .routes(routes!(assign_role, list_roles))
        .routes(routes!(add_template, list_templates))
        .routes(routes!(set_prompt, list_prompts))
        .routes(routes!(list_components))
        .routes(routes!(install_component))
}

/// Add a project together with its model, budget and agent
#[utoipa::path(post, path = "/api/setup", request_body = Setup, responses((status = OK, body = Project)))]
async fn set_up(call: Call, Body(wanted): Body<Setup>) -> Answer<Project> {
    Ok(Json(setup::apply(&call.app.store, &call.app.config.data, &call.actor, wanted).await?))
}

/// Add a project
#[utoipa::path(post, path = "/api/projects", request_body = NewProject, responses((status = OK, body = Project)))]
async fn add_project(call: Call, Body(new): Body<NewProject>) -> Answer<Project> {
    let data = &call.app.config.data;
    let draft = projects::draft(data, &call.actor, new).await?;
    call.change(async |tx, actor| projects::add(tx, data, actor, draft).await).await
}

/// List the projects that the caller may see
#[utoipa::path(get, path = "/api/projects", responses((status = OK, body = Vec<Project>)))]
async fn list_projects(call: Call) -> Answer<Vec<Project>> {
    call.read(async |db, actor| projects::list(db, actor).await).await
}

/// Change a project's settings
#[utoipa::path(patch, path = "/api/projects/{id}", params(("id" = String, Path)), request_body = ProjectChange, responses((status = OK, body = Project)))]
async fn change_project(
    call: Call,
    Path(id): Path<String>,
    Body(change): Body<ProjectChange>,
) -> Answer<Project> {
    Ok(Json(projects::set(&call.app.store, &call.app.config.data, &call.actor, &id, change).await?))
}

/// Add or replace a model resource
#[utoipa::path(post, path = "/api/resources", request_body = Resource, responses((status = OK, body = Resource)))]
async fn add_resource(call: Call, Body(resource): Body<Resource>) -> Answer<Resource> {
    call.change(async |tx, actor| resources::put(tx, actor, resource).await).await
}

/// List resources
#[utoipa::path(get, path = "/api/resources", responses((status = OK, body = Vec<Resource>)))]
async fn list_resources(call: Call) -> Answer<Vec<Resource>> {
    call.read(async |db, actor| resources::list(db, actor).await).await
}

/// Check a resource's address and key, at no cost
#[utoipa::path(post, path = "/api/resources/{id}/test", params(("id" = String, Path)), responses((status = OK, body = Trial)))]
async fn test_resource(call: Call, Path(id): Path<String>) -> Answer<Trial> {
    let resource = resources::inspect(&mut *call.app.store.read().await?, &call.actor, &id).await?;
    Ok(Json(trial::run(&resource).await))
}

/// Add or replace an agent
#[utoipa::path(post, path = "/api/agents", request_body = Agent, responses((status = OK, body = Agent)))]
async fn add_agent(call: Call, Body(agent): Body<Agent>) -> Answer<Agent> {
    call.change(async |tx, actor| agents::put(tx, actor, agent).await).await
}

/// List agents
#[utoipa::path(get, path = "/api/agents", responses((status = OK, body = Vec<Agent>)))]
async fn list_agents(call: Call) -> Answer<Vec<Agent>> {
    call.read(async |db, actor| agents::list(db, actor).await).await
}

/// Put an agent in a project's role
#[utoipa::path(post, path = "/api/roles", request_body = Assignment, responses((status = OK, body = Assignment)))]
async fn assign_role(call: Call, Body(wanted): Body<Assignment>) -> Answer<Assignment> {
    call.change(async |tx, actor| agents::assign(tx, actor, wanted).await).await
}

/// List the roles in the projects that the caller may see
#[utoipa::path(get, path = "/api/roles", responses((status = OK, body = Vec<Assignment>)))]
async fn list_roles(call: Call) -> Answer<Vec<Assignment>> {
    call.read(async |db, actor| {
        let mut all = Vec::new();
        for project in projects::list(db, actor).await? {
            all.extend(agents::assignments(db, &project.id).await?);
        }
        Ok(all)
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TemplateFile {
    /// YAML or JSON.
    source: String,
}

/// Add or replace a workflow template
#[utoipa::path(post, path = "/api/templates", request_body = TemplateFile, responses((status = OK, body = Summary)))]
async fn add_template(call: Call, Body(file): Body<TemplateFile>) -> Answer<Summary> {
    call.change(async |tx, actor| templates::put(tx, actor, &file.source).await).await
}

/// List workflow templates
#[utoipa::path(get, path = "/api/templates", responses((status = OK, body = Vec<Summary>)))]
async fn list_templates(call: Call) -> Answer<Vec<Summary>> {
    call.read(async |db, _| templates::list(db).await).await
}

/// Replace or restore what a role is told about how to work
#[utoipa::path(post, path = "/api/prompts", request_body = RolePrompt, responses((status = OK, body = RolePrompt)))]
async fn set_prompt(call: Call, Body(prompt): Body<RolePrompt>) -> Answer<RolePrompt> {
    call.change(async |tx, actor| role_prompts::put(tx, actor, prompt).await).await
}

/// List the roles' prompts
#[utoipa::path(get, path = "/api/prompts", responses((status = OK, body = Vec<RolePrompt>)))]
async fn list_prompts(call: Call) -> Answer<Vec<RolePrompt>> {
    call.read(async |db, actor| role_prompts::list(db, actor).await).await
}

impl Call {
    fn components(&self) -> Components<'_> {
        Components { config: &self.app.config, sandbox: &self.app.sandbox }
    }
}

/// List the agents and tools, with their installed and available versions
#[utoipa::path(get, path = "/api/components", responses((status = OK, body = Vec<Component>)))]
async fn list_components(call: Call) -> Answer<Vec<Component>> {
    Ok(Json(call.components().list(&call.actor).await?))
}

/// Install or update an agent, or build the container image. It can take minutes
#[utoipa::path(post, path = "/api/components/{name}", params(("name" = String, Path)), request_body = Wanted, responses((status = OK, body = Installation)))]
async fn install_component(
    call: Call,
    Path(name): Path<String>,
    Body(wanted): Body<Wanted>,
) -> Answer<Installation> {
    Ok(Json(call.components().install(&call.app.store, &call.actor, &name, wanted).await?))
}
