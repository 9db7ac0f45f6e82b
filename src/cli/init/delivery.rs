//! Picks pull requests when the remote is on a forge whose token is in the environment.

use crate::projects::{Project, RemoteChange};
use crate::repo::{ForgeKind, Remote};
use crate::secrets::SecretRef;
use crate::workflow::Delivery;

/// Fills in what `wanted` leaves open. A token counts only for the host that `gh` or `glab` would send it to.
pub fn choose(wanted: &mut RemoteChange, remote: Option<&Remote>) {
    let Some((remote, web)) = remote.and_then(|remote| Some((remote, remote.web()?))) else {
        return;
    };
    let host = |variable: &str| {
        let named = std::env::var(variable).ok().filter(|named| !named.is_empty())?;
        Some(named.rsplit("://").next()?.trim_end_matches('/').to_lowercase())
    };
    let usual = [
        (Some("github.com".to_owned()), ForgeKind::Github, &["GH_TOKEN", "GITHUB_TOKEN"][..]),
        (host("GH_HOST"), ForgeKind::Github, &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]),
        (
            host("GITLAB_HOST").or(Some("gitlab.com".to_owned())),
            ForgeKind::Gitlab,
            &["GITLAB_TOKEN"],
        ),
    ];
    let known = usual.into_iter().find(|(host, ..)| host.as_deref() == Some(web.authority()));
    let found = known
        .iter()
        .flat_map(|(.., names)| *names)
        .map(|name| SecretRef::Env((*name).to_owned()))
        .find(|token| token.read().is_ok());
    if wanted.deliver != Some(Delivery::Merge) {
        wanted.token_ref = wanted.token_ref.take().or(found);
    }
    wanted.forge = wanted.forge.or(remote.forge).or(known.map(|(_, kind, _)| kind));
    if wanted.token_ref.is_some() && wanted.forge.is_some() {
        wanted.deliver.get_or_insert(Delivery::PullRequest);
    }
}

pub fn describe(project: &Project) -> String {
    match (project.deliver, &project.remote) {
        (Delivery::PullRequest, Some(Remote { url, token_ref: Some(token), .. })) => {
            format!("pull requests to {url}, with the token in {token}")
        }
        (Delivery::Push, Some(remote)) => format!("pushed to {}", remote.url),
        (_, Some(Remote { forge: Some(_), .. })) => {
            "merged here. With a token it could open pull requests: see docs/delivery.md".to_owned()
        }
        _ => "merged here".to_owned(),
    }
}
