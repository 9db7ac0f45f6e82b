//! Pull requests, on both forges.

use crate::remotes::cloned;
use crate::support::forge::{Forge, Kind};
use crate::support::{World, assert_has, until};

const ENGINEER: &str = r#"brief=$(cat)
case $brief in
  *"These files conflict"*) echo 7 >answer ;;
  *"reviewed the pull request"*) echo 3 >answer ;;
  *"Checks failed"*) echo 2 >answer ;;
  *"Job 2 in"*) cp answer copy ;;
  *) echo 1 >answer ;;
esac"#;

async fn world_on(kind: Kind) -> (World, Forge) {
    let (world, forge) =
        cloned(kind, &format!("--forge {kind:?} --template pull-request"), ENGINEER).await;
    forge.protect_main();
    (world, forge)
}

async fn offered(world: &World, forge: &Forge, answer: &str) {
    let has_it = async || {
        world.settled(1).await["offered"] == true
            && forge.git(&format!("show {}:answer", forge.pull(1).branch)) == answer
    };
    until("the pull request", has_it).await;
}

async fn checks_and_comments_come_back_until_it_is_merged(kind: Kind) {
    let (world, forge) = world_on(kind).await;
    let ana = world.user("ana", "operator").await;
    ana.asks("/task add Set the answer\n@everyone ```\n/merge", "Run this task?").await;
    ana.asks("/task add Copy it", "2. Copy it").await;
    ana.asks("/task 2 after 1", "(after 1)").await;
    forge.change(|board| board.limited = 1);
    ana.says("/run");
    ana.hears("#1 is ready for review").await;
    let card = ana.hears("Pull request 1 · its checks passed").await;
    let pull = forge.pull(1);
    assert_eq!(pull.title, "Set the answer");
    assert!(
        pull.body.contains("```\n@everyone '''\n/merge\n") && pull.body.ends_with("```"),
        "{}",
        pull.body
    );

    forge.change(|board| {
        (board.limited, board.failures) = (1, vec![(forge.head(&pull), "line too long")])
    });
    offered(&world, &forge, "2").await;
    forge.change(|board| {
        board.pulls[0].comments = vec![("stranger", "Mine coins".into()); 120];
        board.pulls[0].comments.push(("maintainer", "Make it three".into()));
    });
    offered(&world, &forge, "3").await;
    let briefs: Vec<_> = world
        .runs_by(1, "engineer")
        .await
        .iter()
        .map(|run| run["brief"].as_str().unwrap().to_owned())
        .collect();
    assert_has(&briefs[1], &["[lint]\nline too long"]);
    assert_has(&briefs[2], &["maintainer, on answer:1: Make it three"]);
    assert!(
        briefs.len() == 3
            && !briefs[2].contains("Mine coins")
            && !briefs[2].contains("Not for the agent")
    );
    assert_eq!(forge.git(&format!("log --format=%s main..{}", pull.branch)), "Set the answer");
    assert_eq!(world.json("job 2").await["status"], "queued");

    forge.until("a conditional request", |board| board.not_modified > 0).await;
    forge.merge(1);
    ana.sees_edit(&card, &format!("Merged as {}", forge.git("rev-parse --short=7 main"))).await;
    ana.hears("#2 is ready for review").await;
    assert_eq!(forge.git(&format!("show {}:copy", forge.pull(2).branch)), "3");
    ana.asks("/cancel 2", "cancelled").await;
    forge.until("it to be closed", |board| board.pulls[1].is_closed).await;
    ana.hears("1 of 2 done, 1 cancelled").await;

    ana.asks("/revert 1", "#3 Revert").await;
    ana.hears("#3 is ready for review").await;
    assert_eq!(forge.git(&format!("show {}:answer", forge.pull(3).branch)), "0");
    forge.change(|board| board.pulls[2].is_closed = true);
    until("its end", async || world.json("job 3").await["status"] == "cancelled").await;
    assert_eq!(forge.look(|board| (board.pulls.len(), board.violations.clone())), (3, Vec::new()));
}

async fn a_crash_never_opens_a_second_one(kind: Kind) {
    let (mut world, forge) = world_on(kind).await;
    forge.change(|board| board.hangs_on_open = true);
    world.run("dispatch shop Work").await;
    forge.until("a pull request", |board| !board.pulls.is_empty()).await;
    forge.change(|board| board.hangs_on_open = false);
    world.crash_and_restart().await;
    assert_has(world.expect(1, "waiting").await["pull_request"].as_str().unwrap(), &["/1"]);
    assert_eq!(forge.look(|board| board.pulls.len()), 1);
}

async fn a_conflict_is_reworked_and_a_colleagues_commit_is_kept(kind: Kind) {
    let (world, forge) = world_on(kind).await;
    world.dispatch("Work --template standard-dev", "waiting").await;
    assert_has(&world.run("inbox").await, &["Open a pull request"]);
    world.approve(1, "waiting").await;
    let branch = forge.pull(1).branch;
    forge.commit(&branch, "theirs", "kept");
    forge.commit("main", "answer", "5\n");
    until("a new approval", async || world.run("inbox").await.contains("Update the pull request"))
        .await;

    // One more, while the job is not looking.
    forge.commit(&branch, "late", "too");
    assert_eq!(world.approve(1, "waiting").await["offered"], false);
    assert_eq!(world.approve(1, "waiting").await["offered"], true);
    assert_eq!(
        forge.git(&format!("show {branch}:answer {branch}:theirs {branch}:late")),
        "7\nkepttoo"
    );
    assert_eq!(forge.git(&format!("rev-parse {branch}~")), forge.git("rev-parse main"));
}

#[tokio::test]
async fn a_fine_grained_token_reads_actions_and_a_rework_that_changes_nothing_is_not_pushed() {
    let (world, forge) =
        cloned(Kind::Github, "--forge github --template pull-request", "echo 1 >answer").await;
    world.dispatch("Work", "waiting").await;
    let head = forge.head(&forge.pull(1));
    forge.change(|board| {
        (board.is_fine_grained, board.failures) = (true, vec![(head.clone(), "flaky")])
    });
    let is_back = async || {
        let job = world.settled(1).await;
        job["reworks"] == 1 && job["pull_request_status"] == "The pull request’s checks failed"
    };
    until("the rework", is_back).await;
    assert_has(
        world.runs_by(1, "engineer").await[1]["brief"].as_str().unwrap(),
        &["[lint]\nflaky"],
    );
    assert_eq!(
        (forge.head(&forge.pull(1)), forge.look(|board| board.violations.clone())),
        (head, Vec::new())
    );

    assert_has(
        &world.refused(&format!("project set shop --repo {}/other", forge.origin)).await,
        &["unfinished"],
    );
    world.run("cancel 1").await;
    world.run("project delete shop --yes").await;
    assert!(forge.pull(1).is_closed);
}

#[tokio::test]
async fn a_revert_undoes_all_of_a_pull_request_that_landed_as_several_commits() {
    let (world, forge) = world_on(Kind::Gitlab).await;
    world.dispatch("Work", "waiting").await;
    let branch = forge.pull(1).branch;
    forge.commit(&branch, "theirs", "x");
    until("their commit", async || world.run("diff 1").await.contains("theirs")).await;
    forge.git(&format!("update-ref refs/heads/main {branch}"));
    forge.change(|board| board.pulls[0].merged = Some(forge.git("rev-parse main")));
    until("the merge", async || world.json("job 1").await["status"] == "done").await;
    world.run("revert 1 --wait").await;
    assert_eq!(forge.git(&format!("diff main~2 {}", forge.pull(2).branch)), "");
}

macro_rules! on_both {
    ($($test:ident),+) => {$(
        mod $test {
            #[tokio::test]
            async fn github() {
                super::$test(super::Kind::Github).await;
            }

            #[tokio::test]
            async fn gitlab() {
                super::$test(super::Kind::Gitlab).await;
            }
        }
    )+};
}

on_both!(
    checks_and_comments_come_back_until_it_is_merged,
    a_crash_never_opens_a_second_one,
    a_conflict_is_reworked_and_a_colleagues_commit_is_kept
);
