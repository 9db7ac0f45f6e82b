//! Stored workflow templates. One with a preset's name takes that preset's place.

use std::sync::LazyLock;

use anyhow::Result;
use serde::Serialize;
use sqlx::types::Json;

use crate::people::{Actor, Role};
use crate::store::{Db, Tx, audit};
use crate::workflow::{self, Delivery, Gate, Template};
use crate::{ids, spelling};

pub const STANDARD: &str = "standard-dev";
pub const UNTESTED: &str = "no-tests";

static PRESETS: LazyLock<Vec<Template>> = LazyLock::new(|| {
    [
        include_str!("../workflow/presets/standard-dev.yaml"),
        include_str!("../workflow/presets/no-tests.yaml"),
        include_str!("../workflow/presets/quick-fix.yaml"),
        include_str!("../workflow/presets/pull-request.yaml"),
        include_str!("../workflow/presets/web-frontend.yaml"),
        include_str!("../workflow/presets/research-writing.yaml"),
        include_str!("../workflow/presets/incident-response.yaml"),
        include_str!("../workflow/presets/dependency-upkeep.yaml"),
    ]
    .map(|source| workflow::parse(source).expect("presets are tested").template)
    .into()
});

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Summary {
    pub name: String,
    pub stages: Vec<String>,
    /// Keys in the file that were accepted but change nothing.
    pub no_effect: Vec<String>,
    /// What is allowed, but may be a slip.
    pub warnings: Vec<String>,
}

fn summary(template: Template, no_effect: Vec<String>) -> Summary {
    let stages = template.stages.into_iter().map(|stage| stage.name).collect();
    Summary { name: template.name, stages, no_effect, warnings: Vec::new() }
}

/// Jobs keep the template that they started with, so replacing one is safe.
pub async fn put(tx: &mut Tx, actor: &Actor, source: &str) -> Result<Summary> {
    actor.require(Role::Admin)?;
    let parsed = workflow::parse(source)
        .map_err(|cause| refusal!(Invalid, "template-invalid", cause = cause))?;
    let template = parsed.template;
    ids::check_name(&template.name)?;
    let insert = sqlx::query("INSERT OR REPLACE INTO templates VALUES (?, ?)");
    insert.bind(&template.name).bind(Json(&template)).execute(tx.db()).await?;
    audit::record(
        tx,
        actor.by(),
        "template.add",
        format!("template:{}", template.name),
        None,
        &template,
    )
    .await?;
    let has_approval = template.stages.iter().any(|stage| stage.gate == Gate::HumanApprove);
    let merges_unasked =
        !has_approval && matches!(template.delivery(), Some(Delivery::Merge | Delivery::Push));
    let mut warnings =
        Vec::from_iter(merges_unasked.then(|| text!("template-unattended").to_string()));
    for role in template.stages.iter().filter_map(|stage| stage.role.as_ref()) {
        if sqlx::query("SELECT 1 FROM roles WHERE role = ?")
            .bind(role)
            .fetch_optional(tx.db())
            .await?
            .is_none()
        {
            warnings.push(text!("template-role-empty", role = role).to_string());
        }
    }
    Ok(Summary { warnings, ..summary(template, parsed.no_effect) })
}

pub async fn list(db: &mut Db) -> Result<Vec<Summary>> {
    Ok(all(db).await?.into_iter().map(|template| summary(template, Vec::new())).collect())
}

pub async fn named(db: &mut Db, name: &str) -> Result<Template> {
    spelling::pick(
        all(db).await?,
        |template| &template.name,
        name,
        text!("noun-template"),
        text!("how-template"),
    )
}

pub async fn stored(db: &mut Db) -> Result<Vec<Template>> {
    let query =
        sqlx::query_scalar::<_, Json<Template>>("SELECT definition FROM templates ORDER BY name");
    Ok(query.fetch_all(db).await?.into_iter().map(|json| json.0).collect())
}

async fn all(db: &mut Db) -> Result<Vec<Template>> {
    let mut templates = stored(db).await?;
    for preset in PRESETS.iter() {
        if !templates.iter().any(|template| template.name.eq_ignore_ascii_case(&preset.name)) {
            templates.push(preset.clone());
        }
    }
    Ok(templates)
}
