//! `init`, `serve`, and what they say about bad input.

use serde_json::json;

use crate::support::{Home, World, assert_has, http};

#[tokio::test]
async fn init_names_what_is_wrong_and_the_fix() {
    let mut world = World::empty().await;
    world.git("init ../empty");
    world.write("plain/file", "");
    world.write("untested/file", "");
    for line in ["init", "add .", "commit -m x"] {
        world.git(&format!("-C ../untested {line}"));
    }
    for (line, expected) in [
        ("init ../missing", &["no git repository at", "git init"][..]),
        ("init ../plain", &["no git repository at"]),
        ("init ../empty", &["has no commits", "git commit"]),
        ("init --branch dev", &["no branch `dev`"]),
        ("init ../untested", &["--test COMMAND", "--no-tests"]),
        ("init --model mystery", &["no published price", "--input-price"]),
        ("init --model claude-sonnet-4-5-typo", &["Did you mean --model claude-sonnet-4-5?"]),
        ("init --secret-ref sk-pasted-key", &["not the secret itself"]),
    ] {
        let error = world.refused(line).await;
        assert_has(&error, expected);
        assert!(!error.contains("sk-pasted"));
    }
    world.home.env.push(("ANTHROPIC_API_KEY", "a-wrong-key".into()));
    let error = world.refused("init").await;
    assert_has(&error, &["refused the key (env:ANTHROPIC_API_KEY)"]);
    assert!(!error.contains("a-wrong-key"));
    assert_has(
        &Home::new().refused("init").await,
        &["found no model", "ANTHROPIC_API_KEY", "nodgate demo"],
    );
}

#[tokio::test]
async fn init_writes_the_default_config_and_lists_installed_agents() {
    let (mut home, local) = (Home::new(), crate::support::Model::start(None).await);
    home.write("bin/.keep", "");
    std::os::unix::fs::symlink("/bin/true", home.path("bin/codex")).unwrap();
    home.env.extend([
        ("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display())),
        ("OLLAMA_HOST", local.url.replace("http://", "")),
    ]);
    let summary = home.json("init").await;
    assert!(summary["agents_found"].as_array().unwrap().contains(&json!("codex")));
    assert_eq!(summary["model"]["local_models"], json!(["tiny:latest", "tiny-embed"]));
    assert_eq!(home.read(".config/nodgate/config.toml"), include_str!("../../config.toml"));
}

#[tokio::test]
async fn init_can_be_repeated_and_works_beside_a_running_service() {
    let world = World::new().await;
    assert_has(&world.run("init").await, &["already the project shop"]);
    assert_has(&world.refused("init --model other").await, &["nothing was changed", "agent add"]);
    assert_has(
        &world.run("init --name red --test no-such-program").await,
        &["TESTS FAIL", "no-such-program: not found"],
    );
    assert_eq!(world.run("init --first-time").await, "");
    world.git("clone --depth 1 --no-local . '../My Shop'");
    assert_has(
        &world.run("init '../My Shop' --model claude-haiku-4-5 --budget-usd '$20'").await,
        &["project My-Shop", "$20.00 a month"],
    );
    let models: Vec<_> = world
        .json("agent list")
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| agent["model"].clone())
        .collect();
    assert_eq!(models, ["claude-sonnet-4-5", "claude-sonnet-4-5", "claude-haiku-4-5"]);
    world.user("ana", "operator").await.asks("Hello", "one of: My-Shop, red, shop").await;
}

#[tokio::test]
async fn serve_needs_no_init_and_names_what_stops_it() {
    let mut world = World::empty().await;
    assert_has(&world.refused("jobs").await, &["not running", "nodgate serve"]);
    assert_eq!(world.attempt("jbos").await.0, 2);

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    world.listen_on(&taken.local_addr().unwrap().to_string());
    assert_has(
        &world.refused("serve").await,
        &["another program is using that port", "[admin]", "config.toml"],
    );
    let file = world.write("bad.toml", "[admin]\nlisen = 'x'\n");
    assert_has(&world.refused(&format!("serve --config {file}")).await, &["line 2", "`listen`"]);

    world.listen_on("127.0.0.1:0");
    world.home.env.push(("TELEGRAM_BOT_TOKEN", "1:wrong".into()));
    world.launch().await;
    world.logs("Telegram refused the bot token").await;
    assert_eq!(http().get(world.url("admin", "/healthz")).send().await.unwrap().status(), 200);
    assert_has(&world.refused("serve").await, &["another nodgate is already using"]);
}

#[tokio::test]
async fn a_repository_that_has_gone_stops_its_job_with_the_cause() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.git("clone . ../moved");
    std::fs::remove_dir_all(world.path("shop/.git")).unwrap();
    assert_has(
        world.dispatch("x", "blocked").await["reason"].as_str().unwrap(),
        &["no git repository at"],
    );
    world.run("project set shop --repo ../moved").await;
    world.run("retry 1").await;
    world.expect(1, "waiting").await;
}

#[tokio::test]
async fn audit_verify_fails_on_an_edited_log() {
    let mut world = World::new().await;
    world.stop().await;
    let database = world.database().await;
    sqlx::query(
        "UPDATE audit SET detail = replace(detail, '100', '900') WHERE action = 'grant.add'",
    )
    .execute(&database)
    .await
    .unwrap();
    assert_has(&world.refused("audit verify").await, &["breaks at entry 3"]);
}
