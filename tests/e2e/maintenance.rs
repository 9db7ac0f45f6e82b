//! `doctor` and `components`.

use serde_json::{Value, json};

use crate::support::agents::Real;
use crate::support::{World, assert_has, listen_at, serve_on};

fn row<'a>(rows: &'a Value, key: &str, name: &str) -> &'a Value {
    rows.as_array()
        .unwrap()
        .iter()
        .find(|row| row[key] == name)
        .unwrap_or_else(|| panic!("no {name} in {rows:#}"))
}

#[tokio::test]
async fn doctor_starts_each_agent_and_finds_each_gates_programs_as_the_sandbox_sees_them() {
    let mut world = Real::CODEX.world().await;
    let healthy = world.json("doctor").await;
    assert_has(row(&healthy, "check", "agent real")["detail"].as_str().unwrap(), &["codex 2."]);
    assert_eq!(row(&healthy, "check", "shop, template standard-dev")["detail"], "has sh");
    assert!(world.model.prompts().is_empty());

    // The host has it, but in the owner's home.
    let linter = world.path("bin/lint");
    std::fs::create_dir(world.path("bin")).unwrap();
    std::fs::copy("/usr/bin/true", &linter).unwrap();
    world.home.env.push(("PATH", format!("{}:/usr/bin:/bin", world.path("bin").display())));
    world
        .template(
            "linted",
            "{name: check, gate: tests-pass, gate_config: {command: 'sh test.sh && lint'}}",
        )
        .await;
    world.run("agent add away --executor claude-code --login mina").await;
    let (status, report, _) = world.attempt("doctor").await;
    assert_eq!(status, 1);
    assert_has(
        &report,
        &[
            "template linted",
            "the stage check needs lint,",
            "nodgate login mina --executor claude-code",
        ],
    );

    world.run(&format!("project set shop --setup 'mkdir -p ~/.local/bin && cp /mnt/lint ~/.local/bin' --mount {}:/mnt/lint", linter.display())).await;
    assert_has(&world.attempt("doctor").await.1, &["has lint, sh"]);

    world.stop().await;
    world.write(
        ".local/share/nodgate/nodgate.db",
        "not a database, though long enough to be read as one",
    );
    assert_has(&world.attempt("doctor").await.1, &["failed  database"]);
}

#[tokio::test]
async fn components_are_installed_and_updated_only_on_request() {
    let mut world = World::new().await;
    // A registry with a `grok` of its own, whose latest version is 9.0.0, and a `node` that does nothing.
    let (listener, registry) = listen_at("127.0.0.1").await;
    let mut router = axum::Router::new();
    for (name, program, versions) in
        [("@xai-official%2fgrok", "grok", &["1.0.41", "9.0.0"][..]), ("node", "node", &["22.0.0"])]
    {
        let (package, mut listed) = (name.replace("%2f", "/"), json!({}));
        for version in versions {
            let manifest = json!({"name": package, "version": version, "bin": {program: "run"}, "dist": {"tarball": format!("{registry}/{version}.tgz")}});
            world.write("package/package.json", &manifest.to_string());
            world.write("package/run", &format!("#!/bin/sh\necho {version}"));
            let packed =
                world.program("tar").args(["-czC", "..", "package"]).output().await.unwrap().stdout;
            router =
                router.route(&format!("/{version}.tgz"), axum::routing::get(async move || packed));
            listed[version] = manifest;
        }
        let listing =
            json!({"name": package, "dist-tags": {"latest": versions.last()}, "versions": listed});
        router = router
            .route(&format!("/{name}"), axum::routing::get(async move || axum::Json(listing)));
    }
    serve_on(listener, router);
    world.home.env.extend([("npm_config_registry", registry.clone()), ("PIP_INDEX_URL", registry)]);
    world.crash_and_restart().await;

    let result = async |line: &str| {
        let done: Value =
            serde_json::from_str(&world.attempt(&format!("--json components {line}")).await.1)
                .unwrap();
        format!("{} {}", done[0]["result"].as_str().unwrap(), done[0]["after"].as_str().unwrap())
    };
    assert_eq!(result("install Grok").await, "installed 1.0.41");
    let listed = world.json("components").await;
    assert_eq!(
        [&row(&listed, "name", "grok")["installed"], &row(&listed, "name", "grok")["available"]],
        ["1.0.41", "9.0.0"]
    );
    assert_eq!(row(&listed, "name", "codex")["available"], "unknown");
    assert!(row(&listed, "name", "git")["installed"].as_str().unwrap().starts_with("2."));
    assert_eq!(result("update --all").await, "updated 9.0.0");
    assert_eq!(result("update grok").await, "unchanged 9.0.0");
    assert_eq!(result("install grok --version 5.5.5").await, "failed 9.0.0");
    assert_eq!(world.json("audit component.install").await.as_array().unwrap().len(), 4);
    assert_has(&world.refused("components install git").await, &["package manager"]);
}
