//! Tries a resource by listing its models, which proves the address and the key and costs nothing.

use anyhow::Result;
use serde::{Deserialize, Serialize};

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

#[derive(Deserialize)]
struct Listing {
    /// Ollama sends null when it has none.
    #[serde(deserialize_with = "Option::deserialize")]
    data: Option<Vec<Model>>,
}

#[derive(Deserialize)]
struct Model {
    id: String,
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
    let query = (resource.flavor == Flavor::Anthropic).then_some("limit=1000");
    let (head, body) =
        forward::free_call(&upstream, upstream.list_models(query)).await?.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await?;
    let said = clip::line(&String::from_utf8_lossy(&body), 300);
    Ok(match (head.status.as_u16(), serde_json::from_slice::<Listing>(&body)) {
        (200, Ok(listing)) => {
            let models: Vec<_> = listing.data.into_iter().flatten().map(|model| model.id).collect();
            (Outcome::Ok, text!("provider-models", count = models.len()), models)
        }
        (401, _) => refuse!(
            Denied,
            "provider-key-refused",
            reference = resource.secret_ref.as_deref().unwrap_or("none"),
            said = said
        ),
        _ => (
            Outcome::Warn,
            text!("provider-no-models", status = &head.status, said = said),
            Vec::new(),
        ),
    })
}
