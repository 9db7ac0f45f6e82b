//! How each role is told to work: the shipped words, or a team's own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::people::{Actor, Role};
use crate::store::{Db, Tx, audit};
use crate::{ids, projects};

const MAX_BYTES: usize = 32 * 1024;

static SHIPPED: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../prompts/roles.yaml")).expect("roles.yaml")
});

#[derive(Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RolePrompt {
    pub role: String,
    /// None for every project.
    pub project: Option<String>,
    /// None restores what applied before.
    pub text: Option<String>,
}

pub async fn put(tx: &mut Tx, actor: &Actor, prompt: RolePrompt) -> Result<RolePrompt> {
    actor.require(Role::Admin)?;
    ids::check_name(&prompt.role)?;
    let text =
        prompt.text.map(|text| text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"));
    if text.as_ref().is_some_and(|text| text.len() > MAX_BYTES) {
        refuse!(Invalid, "prompt-size", kilobytes = MAX_BYTES / 1024);
    }
    let project = match prompt.project {
        Some(name) => Some(projects::named(tx.db(), actor, &name).await?.id),
        None => None,
    };
    let saved = RolePrompt { role: prompt.role.to_lowercase(), project, text };
    let replace = sqlx::query(
        "DELETE FROM role_prompts WHERE role = ?1 AND project IS ?2; INSERT INTO role_prompts SELECT ?1, ?2, ?3 WHERE ?3 IS NOT NULL",
    );
    replace.bind(&saved.role).bind(&saved.project).bind(&saved.text).execute(tx.db()).await?;
    audit::record(
        tx,
        actor.by(),
        "prompt.set",
        format!("role:{}", saved.role),
        saved.project.as_deref(),
        &saved,
    )
    .await?;
    Ok(saved)
}

/// Those in force.
pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<RolePrompt>> {
    actor.require(Role::Admin)?;
    let mut all: Vec<RolePrompt> =
        sqlx::query_as("SELECT * FROM role_prompts").fetch_all(db).await?;
    for (role, text) in SHIPPED.iter() {
        if !all.iter().any(|own| own.role == *role && own.project.is_none()) {
            all.push(RolePrompt {
                role: role.clone(),
                project: None,
                text: Some(text.trim().to_owned()),
            });
        }
    }
    all.sort_by(|one, other| (&one.role, &one.project).cmp(&(&other.role, &other.project)));
    Ok(all)
}

/// The project's, else the one for all projects, else the shipped one.
pub async fn of(db: &mut Db, project: &str, role: &str) -> Result<String> {
    let role = role.to_lowercase();
    let query = sqlx::query_scalar(
        "SELECT text FROM role_prompts WHERE role = ?1 AND coalesce(project, ?2) = ?2 ORDER BY project DESC",
    );
    let own: Option<String> = query.bind(&role).bind(project).fetch_optional(db).await?;
    Ok(own.or_else(|| Some(SHIPPED.get(&role)?.trim().to_owned())).unwrap_or_default())
}
