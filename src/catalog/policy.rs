//! What a resource lets through, and where its calls go when it is down.

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct Policy {
    /// Only these models may be used. A closing * stands for any ending
    #[arg(long = "model", value_name = "NAME", value_delimiter = ',')]
    pub models: Vec<String>,
    /// Lets through what no budget can bound: a provider's tool or feature such as web_search, or a path such as /v1/files
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// The resource that takes a call when this one is down
    #[arg(long, value_name = "RESOURCE")]
    pub fallback: Option<String>,
    /// The model to ask for there, if not the same
    #[arg(long, value_name = "NAME", requires = "fallback")]
    pub fallback_model: Option<String>,
}

impl Policy {
    pub fn require_model(&self, resource: &str, model: &str) -> Result<()> {
        let model_name = model.to_lowercase();
        let fits = |pattern: &String| {
            let pattern = pattern.to_lowercase();
            pattern
                .strip_suffix('*')
                .map_or(pattern == model_name, |start| model_name.starts_with(start))
        };
        if !self.models.is_empty() && !self.models.iter().any(fits) {
            refuse!(
                Denied,
                "gateway-model-refused",
                resource = resource,
                model = model,
                known = self.models.join(", ")
            );
        }
        Ok(())
    }

    /// `web_search` covers `web_search_20250305` too, and `google_search` its other spelling.
    pub fn allows_feature(&self, feature: &str) -> bool {
        let plain = |name: &str| name.trim().replace('_', "").to_lowercase();
        let is_version = |rest: &str| {
            rest.trim_start_matches("preview").bytes().all(|byte| byte.is_ascii_digit())
        };
        self.allow
            .iter()
            .any(|allowed| plain(feature).strip_prefix(&plain(allowed)).is_some_and(is_version))
    }

    /// It covers the paths below. One that the provider might read as another is never allowed.
    pub fn allows_path(&self, path: &str) -> bool {
        let is_plain = |part: &str| {
            !["", ".", ".."].contains(&part)
                && part.chars().all(|c| crate::ids::is_name_char(c) || c == ':')
        };
        let covers = |allowed: &String| {
            let allowed = allowed.trim().trim_end_matches('/');
            allowed.matches('/').count() > 1
                && path
                    .strip_prefix(allowed)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        path.split('/').skip(1).all(is_plain) && self.allow.iter().any(covers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_covers_no_more_than_it_names() {
        let policy = Policy {
            allow: ["web_search", "google_search", "n", "/v1/files/", "/v1"]
                .map(String::from)
                .into(),
            ..Policy::default()
        };
        assert!(
            ["web_search_20250305", "web_search_preview", "googleSearch"]
                .iter()
                .all(|name| policy.allows_feature(name))
        );
        assert!(
            !["web_fetch_20250910", "namespace", "googleSearchRetrieval", ""]
                .iter()
                .any(|name| policy.allows_feature(name))
        );
        assert!(policy.allows_path("/v1/files") && policy.allows_path("/v1/files/a-1/content"));
        assert!(
            !["/v1/files2", "/v1/batches", "/v1/files/../messages", "/v1/files/%2e%2e/messages"]
                .iter()
                .any(|path| policy.allows_path(path))
        );
    }
}
