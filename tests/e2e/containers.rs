//! `isolation: container`, under Podman.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::agents::Real;
use crate::support::{Reply, World, assert_has, model, processes_with, until};

const IMAGE: &str = "localhost/nodgate-test";

/// Gives the project an image that has BusyBox and no C library.
async fn contain(world: &mut World) {
    // crun refuses the hybrid cgroup layout that some machines still have.
    let settings = world.write("containers.conf", "[engine]\nruntime = 'runc'\n");
    world.home.env.push(("CONTAINERS_CONF", settings));
    world.crash_and_restart().await;
    let podman =
        async |line: &str| world.program("podman").args(line.split(' ')).output().await.unwrap();
    if !podman(&format!("image exists {IMAGE}")).await.status.success() {
        world.write("image/etc/passwd", "root:x:0:0::/:/bin/sh\n");
        std::fs::create_dir(world.path("image/bin")).unwrap();
        std::fs::copy(which::which("busybox").unwrap(), world.path("image/bin/busybox")).unwrap();
        let applets =
            String::from_utf8(Command::new("busybox").arg("--list").output().unwrap().stdout)
                .unwrap();
        applets
            .lines()
            .for_each(|name| drop(symlink("busybox", world.path("image/bin").join(name))));
        ["lib", "lib64"].iter().for_each(|name| {
            symlink(format!("usr/{name}"), world.path("image").join(name)).unwrap()
        });
        assert!(
            world
                .program("tar")
                .args(["-cf", "../image.tar", "-C", "../image", "."])
                .status()
                .await
                .unwrap()
                .success()
        );
        let imported = podman(&format!("import ../image.tar {IMAGE}")).await;
        assert!(imported.status.success(), "{}", String::from_utf8_lossy(&imported.stderr));
    }
    world.run(&format!("project set shop --image {IMAGE}")).await;
}

#[tokio::test]
async fn a_stage_and_its_gate_run_in_the_projects_image() {
    let call = r#"wget -Y off -qO- --header "x-api-key: $ANTHROPIC_API_KEY" --post-data '{"model": "claude-sonnet-4-5"}' $ANTHROPIC_BASE_URL/v1/messages"#;
    let mut world = World::with_engineer(&format!("echo 1 > answer; {call}; wget -q http://closed.test; env; ls /usr/bin/git; ip -o link; true")).await;
    contain(&mut world).await;
    let gate =
        "gate: tests-pass, gate_config: {command: 'grep 1 answer && ! test -e /usr/bin/git'}";
    world.template("boxed", &format!("{{name: a, isolation: container, {gate}}}")).await;
    let job = world.dispatch("x --template boxed", "done").await;
    assert_eq!(
        (&job["cost_usd"], &job["refused_hosts"][0]),
        (&model::USUAL_COST.into(), &"closed.test".into())
    );
    let run = world.runs_by(1, "engineer").await[0].to_string();
    assert_has(&run, &["/usr/bin/git: No such file", "1: lo:"]);
    assert!(!run.contains(model::KEY) && !run.contains("eth0"), "{run}");
}

#[tokio::test]
async fn a_container_ends_with_a_cancel_and_with_the_service() {
    let marker = format!("2000.{}", std::process::id());
    let mut world = World::with_engineer(&format!("exec sleep {marker}")).await;
    contain(&mut world).await;
    world.run("project set shop --isolation container").await;
    world.run("dispatch shop x").await;
    let count_becomes = async |count| {
        until("the agent to start or end", async || processes_with(&marker) == count).await
    };
    count_becomes(1).await;
    world.kill().await;
    count_becomes(0).await;
    world.start().await;
    count_becomes(1).await;
    world.run("cancel 1").await;
    count_becomes(0).await;
}

#[tokio::test]
async fn claude_code_works_in_a_container() {
    let mut world = Real::CLAUDE.world().await;
    contain(&mut world).await;
    world.run("project set shop --isolation container --mount /usr").await;
    Real::CLAUDE.script(
        &world.model,
        [
            Real::CLAUDE.runs("test -e /run/.containerenv && echo 42 > answer"),
            Reply::says("VERDICT: PASS"),
        ],
    );
    world.dispatch("x", "waiting").await;
    assert_eq!(world.git("show nodgate/1:answer"), "42");
}
