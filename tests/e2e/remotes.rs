//! Projects with a remote: cloning, fetching and pushing, with real git over HTTP.

use crate::support::forge::{Forge, Kind, TOKEN};
use crate::support::{World, assert_has, until};

/// `shop`, added by its URL with these options. Its engineer is this script.
pub async fn cloned(kind: Kind, options: &str, engineer: &str) -> (World, Forge) {
    let mut world = World::new().await;
    let forge = Forge::start(kind, &mut world).await;
    world.configure("jobs.poll_s = 1").await;
    world.run("project delete shop --yes").await;
    world
        .run(&format!("project add shop {} --token-ref env:FORGE_TOKEN {options}", forge.url()))
        .await;
    world.run("grant add anthropic project:shop").await;
    world.agents(engineer).await;
    (world, forge)
}

#[tokio::test]
async fn a_cloned_project_fetches_before_a_job_and_pushes_one_commit() {
    let (world, forge) =
        cloned(Kind::Github, "", "cp news seen; echo 1 >answer; env; git config -l").await;
    assert_has(&world.run("project list").await, &[&forge.url(), "push", "sh test.sh"]);
    forge.commit("main", "news", "first");
    world.dispatch("'Set the answer'", "waiting").await;
    assert_has(&world.run("inbox").await, &["to main on the remote?"]);

    forge.commit("main", "other", "later");
    let job = world.approve(1, "done").await;
    assert_eq!(job["merged"], forge.git("rev-parse main"));
    assert_eq!(forge.git("log --format=%s main"), "Set the answer\nColleague\nColleague\nChange");
    assert_eq!(forge.git("show main:seen main:other"), "firstlater");
    assert_has(
        &forge.git("log -1 main"),
        &["Requested-by: owner", "Agent: engineer", "Job: nodgate/1"],
    );

    let found =
        world.program("grep").args(["-r", TOKEN, "../.local", "../log"]).output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
    assert_has(&world.run("doctor").await, &["shop, remote"]);
}

#[tokio::test]
async fn an_outage_is_waited_out_and_a_protected_branch_says_what_to_do() {
    let (world, forge) =
        cloned(Kind::Github, "--forge github --deliver push", "echo 1 >answer").await;
    forge.protect_main();
    forge.change(|board| board.outages = 1);
    world.run("dispatch shop Work").await;
    until("the job to go on", async || world.settled(1).await["status"] == "waiting").await;
    assert_has(&world.run("audit job.stop --json").await, &["cannot be reached"]);

    assert_has(
        world.approve(1, "blocked").await["reason"].as_str().unwrap(),
        &["protected branch", "--deliver pull-request"],
    );
    world.run("project set shop --deliver pull-request").await;
    world.run("retry 1").await;
    assert_eq!(world.expect(1, "waiting").await["offered"], true);
}

#[tokio::test]
async fn a_local_project_builds_on_its_remote_when_that_is_ahead() {
    let mut world = World::new().await;
    let forge = Forge::start(Kind::Github, &mut world).await;
    world.crash_and_restart().await;
    world.agents("cp news seen || true; echo 1 >>answer").await;
    world
        .run(&format!("project set shop --remote {} --token-ref env:FORGE_TOKEN", forge.url()))
        .await;
    forge.commit("main", "news", "first");
    world.dispatch("Work", "waiting").await;
    assert_eq!(world.read("shop/news"), "");
    world.approve(1, "done").await;
    assert_eq!(
        (world.read("shop/seen").as_str(), world.git("status --porcelain").as_str()),
        ("first", "")
    );

    forge.change(|board| board.outages = 100);
    world.dispatch("More", "waiting").await;
    assert_eq!(world.approve(2, "done").await["merged"], world.git("rev-parse main"));
    assert_eq!(forge.git("show main:answer"), "0");
}

#[tokio::test]
async fn a_token_goes_to_its_own_host_alone() {
    let (world, forge) = cloned(Kind::Github, "", "true").await;
    let heard = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let (listener, elsewhere) = crate::support::listen_at("127.0.0.1").await;
    let (log, target) = (heard.clone(), forge.url());
    let answer = async move |headers: axum::http::HeaderMap| {
        log.lock().unwrap().push(headers.contains_key("authorization"));
        axum::response::Redirect::temporary(&format!("{target}/info/refs?service=git-upload-pack"))
    };
    crate::support::serve_on(listener, axum::Router::new().fallback(answer));

    assert_has(
        &world.refused(&format!("project set shop --repo {elsewhere}/a.git")).await,
        &["wants a valid token"],
    );
    assert_eq!(*heard.lock().unwrap(), [false]);
    // Had git followed the redirect with the token, the forge would have let it in.
    assert_has(
        &world
            .refused(&format!("project add b {elsewhere}/a.git --token-ref env:FORGE_TOKEN"))
            .await,
        &["307"],
    );
    let said = world
        .refused(&format!("project add b {}", forge.url().replace("//", &format!("//me:{TOKEN}@"))))
        .await;
    assert!(said.contains("--token-ref") && !said.contains(TOKEN), "{said}");
}

#[tokio::test]
async fn init_picks_pull_requests_for_a_forge_whose_token_it_finds() {
    let mut world = World::empty().await;
    let forge = Forge::start(Kind::Gitlab, &mut world).await;
    world.git(&format!("remote add origin {}", forge.url()));
    world.home.env.push(("GITLAB_TOKEN", TOKEN.into()));
    assert_has(&world.run("init").await, &["merged here"]);

    world.home.env.push(("GITLAB_HOST", forge.origin.clone()));
    assert_has(&world.run("init --name second").await, &["pull requests to", "env:GITLAB_TOKEN"]);
    assert_has(
        &world.run(&format!("init {} --name third", forge.url())).await,
        &["pull requests to", "the tests pass"],
    );
}

#[tokio::test]
async fn large_files_come_from_the_remote_and_go_back_to_it() {
    let world = World::new().await;
    world.git("lfs install");
    world.git("lfs track *.bin");
    world.write("shop/old.bin", "old content");
    world.commit();
    let url = format!("file://{}", world.path("remote.git").display());
    world.git("init --bare ../remote.git");
    world.git(&format!("push {url} main"));
    world.run("project delete shop --yes").await;
    world.run(&format!("project add shop {url}")).await;
    world.run("grant add anthropic project:shop").await;
    world.agents("sed s/old/new/ old.bin >new.bin").await;
    world.dispatch("Work", "waiting").await;
    world.approve(1, "done").await;

    world.git(&format!("clone {url} ../again"));
    assert_eq!(world.read("again/new.bin"), "new content");
    assert_has(&world.git("-C ../again show main:new.bin"), &["oid sha256:"]);
}
