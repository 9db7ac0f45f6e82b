//! `doctor --profile hipaa`: the technical safeguards that a configuration can show.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use channels::Finding;
use url::{Host, Url};

use super::{Findings, outcome};
use crate::admin;
use crate::catalog::{agents, resources};
use crate::config::{Config, Platform};
use crate::people::Actor;
use crate::sign_in::SignUp;
use crate::store::checkpoint::Signer;
use crate::store::{Db, Store, audit};

const LEAST_KEY: u64 = 32;

pub async fn check(config: &Config) -> Result<Findings> {
    let store = Store::read_only(&config.data.database());
    let (db, sign_in) = (&mut *store.read().await?, &config.sign_in);
    let holds = |holds: bool, well: &str, ill: &str| {
        if holds { Ok(well.to_owned()) } else { Err(anyhow::anyhow!("{ill}")) }
    };
    let has_start = audit::hash_at(db, 1).await?.is_some();
    let checks = [
        ("TLS", tls(config)),
        ("key strength", keys(config)),
        ("local models only", models(db).await),
        (
            "single sign-on",
            sign_in.check().and(holds(
                sign_in.has_provider(),
                "it is set up",
                "there is none. Add [sign_in.oidc], [sign_in.ldap] or [sign_in.proxy].",
            )),
        ),
        (
            "closed sign-up",
            holds(
                sign_in.sign_up == SignUp::Closed,
                "it is closed",
                "it is by invitation. Set sign_up = \"closed\" under [sign_in].",
            ),
        ),
        (
            "six years of audit",
            holds(
                has_start,
                "the log has its first entry, and no setting deletes any. Keep its backups for six years",
                "the log's first entry is gone. Restore it from a backup.",
            ),
        ),
        (
            "intact chain",
            async {
                Ok(format!("{} entries", Signer::existing(&config.data)?.verify(db).await?.0))
            }
            .await,
        ),
    ];
    let mut findings: Findings = checks
        .into_iter()
        .map(|(name, checked)| (format!("hipaa, {name}"), outcome(checked.map(Finding::Ok))))
        .collect();
    for platform in
        config.platforms.iter().filter(|platform| !matches!(platform, Platform::Mattermost { .. }))
    {
        findings.push((
            format!("hipaa, {}", platform.name()),
            Finding::Warn("chat, diffs and test output go to this outside service.".to_owned()),
        ));
    }
    findings.push(("hipaa".to_owned(), Finding::Warn("this is no certification. It sees neither disk encryption nor any administrative or physical safeguard.".to_owned())));
    Ok(findings)
}

fn tls(config: &Config) -> Result<String> {
    ensure!(
        config.gateway.ip().is_loopback(),
        "the gateway has no TLS, and listens beyond this machine. Set its `listen` to a loopback address."
    );
    let is_behind_proxy = config.admin.ip().is_loopback() && config.origin().starts_with("https:");
    ensure!(
        config.tls.is_some() || is_behind_proxy,
        "the admin listener has none. Set tls_cert and tls_key under [admin], or an https public_url for a proxy on this machine."
    );
    Ok(format!("at {}", config.origin()))
}

fn keys(config: &Config) -> Result<String> {
    if let Some((certificate, key)) = &config.tls {
        admin::load_tls(certificate, key)?;
    }
    let path = config.data.key("audit");
    let key = std::fs::metadata(&path)?;
    ensure!(
        key.len() >= LEAST_KEY,
        "{} has fewer than 256 bits. Restore it from a backup.",
        path.display()
    );
    ensure!(
        key.permissions().mode() & 0o077 == 0,
        "others can read {0}. Run chmod 600 {0}",
        path.display()
    );
    Ok("the audit key, and the TLS key if there is one, are strong enough".to_owned())
}

async fn models(db: &mut Db) -> Result<String> {
    for resource in resources::list(db, &Actor::owner()).await? {
        ensure!(
            is_local(&resource.base()?).await,
            "the resource {} is at {}, outside your network. Point it at a local server.",
            resource.id,
            resource.endpoint
        );
    }
    for agent in agents::list(db, &Actor::owner()).await? {
        ensure!(
            agent.login.is_none(),
            "the agent {} calls its vendor on a subscription. Give it a local resource.",
            agent.id
        );
    }
    Ok("every resource has a private address".to_owned())
}

async fn is_local(url: &Url) -> bool {
    let is_private = |address: std::net::IpAddr| match address.to_canonical() {
        std::net::IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        std::net::IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    match url.host() {
        Some(Host::Domain(name)) => tokio::net::lookup_host((name, 0))
            .await
            .is_ok_and(|mut found| found.all(|place| is_private(place.ip()))),
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        None => false,
    }
}
