//! Tries a resource by listing its models, which proves the address and the key and costs nothing.

use anyhow::Result;
use serde::Serialize;

use super::forward;
use super::upstream::{Clients, Upstream};
use crate::catalog::resources::{Flavor, Resource};
use crate::text::Text;
use crate::{clip, refusal};

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Trial {
    pub verdict: Outcome,
    pub request: String,
    pub detail: String,
    pub models: Vec<String>,
    #[serde(skip)]
    pub is_unreachable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// It answered, but not as hoped.
    Warn,
    Failed,
}

/// `None` if it is no list of models. Ollama sends null when it has none.
fn models(flavor: Flavor, body: &[u8]) -> Option<Vec<String>> {
    let (list, name) = if flavor == Flavor::Gemini { ("models", "name") } else { ("data", "id") };
    let body: serde_json::Value = serde_json::from_slice(body).ok()?;
    let listed = body.get(list)?.as_array().into_iter().flatten();
    listed
        .map(|model| Some(model[name].as_str()?.trim_start_matches("models/").to_owned()))
        .collect()
}

pub async fn run(resource: &Resource) -> Trial {
    let listed = list(resource).await;
    let (verdict, detail, models) =
        listed.unwrap_or_else(|error| (Outcome::Failed, refusal::explain(&error), Vec::new()));
    let request = resource.base().map(|base| format!("GET {base}models")).unwrap_or_default();
    Trial {
        verdict,
        request,
        is_unreachable: detail.key() == "provider-unreachable",
        detail: detail.to_string(),
        models,
    }
}

async fn list(resource: &Resource) -> Result<(Outcome, Text, Vec<String>)> {
    let upstream = Upstream::new(resource, &Clients::default())?;
    let query = match resource.flavor {
        Flavor::Anthropic => Some("limit=1000"),
        Flavor::Gemini => Some("pageSize=1000"),
        Flavor::Openai => None,
    };
    let (head, body) =
        forward::free_call(&upstream, upstream.get("models", query)).await?.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await?;
    let said = clip::line(&String::from_utf8_lossy(&body), 300);
    let is_key_wrong = head.status == 401 || said.contains("API key not valid");
    Ok(match models(resource.flavor, &body).filter(|_| head.status == 200) {
        Some(models) => (Outcome::Ok, text!("provider-models", count = models.len()), models),
        None if is_key_wrong => refuse!(
            Denied,
            "provider-key-refused",
            reference = resource.secret_ref.as_deref().unwrap_or("none"),
            said = said
        ),
        None => (
            Outcome::Warn,
            text!("provider-no-models", status = &head.status, said = said),
            Vec::new(),
        ),
    })
}
