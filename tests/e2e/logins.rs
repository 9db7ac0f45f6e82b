//! Agents on their owner's subscription.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::steering::scripted_agent;
use crate::support::agents::Real;
use crate::support::{Model, Reply, World, assert_has};

const TOKEN: &str = "sk-ant-oat01-login-marker";

async fn without_a_key() -> World {
    let mut world = World::empty().await;
    world.home.env.retain(|(name, _)| !name.starts_with("ANTHROPIC"));
    world
}

#[tokio::test]
async fn a_claude_login_alone_gives_a_planner_an_engineer_and_a_reviewer() {
    let (mut world, vendor, real) =
        (without_a_key().await, Model::start_at("127.0.0.2", Some(TOKEN)).await, Real::CLAUDE);
    let login = json!({"accessToken": TOKEN, "refreshToken": "sk-ant-ort01-refresh-marker", "expiresAt": 4_000_000_000_000u64, "scopes": ["user:inference"], "subscriptionType": "max"});
    world.write(
        ".claude/.credentials.json",
        &json!({"claudeAiOauth": login, "mcpOAuth": {"mail": "another-marker"}}).to_string(),
    );
    real.provide(&world).await;
    assert_has(&world.run("init").await, &["claude-code", "your own login", "only time and turns"]);
    // Whatever it sends to its vendor's real hosts ends at the stand-in too.
    world.home.env.push(("HTTPS_PROXY", vendor.url.clone()));
    world.start().await;
    world
        .run(&format!("project set shop --env ANTHROPIC_BASE_URL={0} --host {0}", vendor.url))
        .await;
    world.run("project set shop --test '! test -e ~/.claude && grep 42 answer'").await;

    let plan = json!({"tasks": [{"title": "Answer", "brief": "Make it 42."}]});
    let work = real.runs("echo 42 > answer; cat ~/.claude/.credentials.json");
    real.script(
        &vendor,
        [real.proposes(plan), Reply::says("Planned."), work, Reply::says("VERDICT: PASS")],
    );
    let ana = world.user("ana", "operator").await;
    ana.says("Make it 42");
    ana.presses(&ana.gets_button("Run plan").await, "Run plan").await;
    assert_eq!(world.expect_new(1, "waiting").await["cost_usd"], 0.0);
    let shown = world.run("run 1").await;
    assert!(
        shown.contains("[secret]") && !shown.contains("-marker") && shown.contains("self reported"),
        "{shown}"
    );
    let usage = world.json("usage").await;
    assert_eq!(
        (&usage["total_usd"], &usage["rows"][0]["precision"]),
        (&json!(0.0), &json!("self-reported"))
    );
    assert!(
        usage["self_reported_usd"].as_f64().unwrap() > 0.0 && usage["rows"][0]["requests"] == 3,
        "{usage:#}"
    );

    let resets = jiff::Timestamp::now() + std::time::Duration::from_secs(3 * 3600);
    let headers = vec![
        ("anthropic-ratelimit-unified-status", "rejected".into()),
        ("anthropic-ratelimit-unified-representative-claim", "five_hour".into()),
        ("anthropic-ratelimit-unified-reset", resets.as_second().to_string()),
    ];
    real.script(&vendor, [Reply { headers, ..Reply::refuses(429, "limit") }]);
    let job = world.dispatch("more", "blocked").await;
    assert_eq!(
        job["resumes_at"].as_str().map(|time| &time[..19]),
        Some(&resets.to_string()[..19]),
        "{job:#}"
    );
}

#[tokio::test]
async fn a_codex_login_alone_is_enough_for_init() {
    let world = without_a_key().await;
    world.write(".codex/auth.json", r#"{"tokens": {"access_token": "codex-access-marker"}}"#);
    Real::CODEX.provide(&world).await;
    let summary = world.json("init").await;
    assert_eq!(
        (&summary["executor"], &summary["project"]["allow_logins"]),
        (&json!("codex"), &json!(true))
    );
}

#[tokio::test]
async fn an_account_has_its_own_home_which_gets_renewals_and_nothing_else() {
    let mut world = World::with_engineer("true").await;
    let program = world.write("bin/codex", "#!/bin/sh\nmkdir ~/.codex; echo '{\"tokens\": {\"refresh_token\": \"first-marker\"}, \"other\": \"kept\"}' > ~/.codex/auth.json");
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    world.home.env.push(("PATH", format!("{}:/usr/bin:/bin", world.path("bin").display())));
    let with_turn = async |turn| {
        let program = scripted_agent(&world, turn);
        world.run(&format!("agent add engineer --executor codex --login Mina {program}")).await;
    };
    let reason =
        async || world.dispatch("x", "blocked").await["reason"].as_str().unwrap().to_owned();
    with_turn("sed -i s/first/second/ ~/.codex/auth.json; touch ~/.codex/hooks.json").await;
    assert_has(&reason().await, &["project set shop --allow-logins"]);
    world.run("project set shop --allow-logins").await;
    assert_has(&reason().await, &["nodgate login Mina --executor codex"]);

    world.run("login mina --executor codex").await;
    world.dispatch("x", "waiting").await;
    let home = ".local/share/nodgate/logins/mina/.codex";
    assert_has(&world.read(&format!("{home}/auth.json")), &["second-marker", "kept"]);
    assert!(!world.path(&format!("{home}/hooks.json")).exists() && !world.path(".codex").exists());

    with_turn("cp ~/.codex/auth.json stolen; echo {} > ~/.codex/auth.json").await;
    assert_has(&reason().await, &["wrote its login into a file"]);
    assert_eq!(world.git("diff main nodgate/4"), "");
    assert_has(&world.read(&format!("{home}/auth.json")), &["second-marker"]);
}
