//! What a person can do with a job that waits, has stopped or has ended.

use crate::support::{Reply, World, assert_has};

#[tokio::test]
async fn a_stopped_job_can_go_to_another_agent_with_a_hint() {
    let world = World::with_engineer("echo x > answer").await;
    world.agent("helper", "grep -o 'Use [0-9]' | tr -dc 0-9 > answer; echo 1 >> answer").await;
    let ana = world.user("ana", "operator").await;
    ana.says("/dispatch x");
    let card = ana.gets_button("Hand to helper").await;
    assert_has(&card.text, &["also after 3 reworks", "not a number: x"]);
    ana.presses(&card, "Hand to helper").await;
    world.expect(1, "waiting").await;

    world.dispatch("y", "blocked").await;
    ana.asks("/retry 2 agent:nobody", "nobody").await;
    world.expect(2, "blocked").await;
    ana.asks("/retry #2 Agent:helper Use 7", "#2").await;
    world.expect(2, "waiting").await;
    assert_eq!(world.git("show nodgate/2:answer"), "71");

    world.dispatch("z", "blocked").await;
    world.run("retry 3 --agent helper Use 8").await;
    world.expect(3, "waiting").await;
    assert_eq!(world.git("show nodgate/3:answer"), "81");
}

#[tokio::test]
async fn a_persons_commit_goes_through_the_gates_at_a_retry() {
    let world = World::with_engineer("echo x > answer").await;
    world.dispatch("x", "blocked").await;
    world.git("checkout nodgate/1");
    world.write("shop/answer", "42\n");
    world.commit();
    world.git("checkout main");
    world.run("retry 1").await;
    assert_has(&world.expect(1, "waiting").await.to_string(), &["3 tests passed"]);
    assert_eq!(world.runs_by(1, "engineer").await.len(), 4);
    assert_has(world.runs_by(1, "reviewer").await[0]["brief"].as_str().unwrap(), &["+42"]);
    world.approve(1, "done").await;
    assert_eq!(world.read("shop/answer"), "42\n");
}

#[tokio::test]
async fn a_persons_commit_is_merged_with_work_that_the_agent_did_meanwhile() {
    let world = World::with_engineer("echo $(($(cat answer) + 1)) > answer").await;
    world.dispatch("x", "waiting").await;
    world.git("checkout nodgate/1");
    world.write("shop/mine", "x");
    world.commit();
    world.git("checkout main");
    world.run("reject 1 More").await;
    world.expect(1, "blocked").await;
    world.run("retry 1").await;
    world.expect(1, "waiting").await;
    world.approve(1, "done").await;
    assert_eq!([world.read("shop/answer"), world.read("shop/mine")], ["2\n", "x"]);
}

#[tokio::test]
async fn a_reply_sends_back_follows_up_or_is_answered() {
    let world =
        World::with_engineer("grep -o 'Make it [0-9]' | tail -n 1 | tr -dc 0-9 > answer").await;
    world.model.script(|prompt| {
        Reply::says(if prompt.has("+2") { "Because you asked for two." } else { "No idea." })
    });
    let ana = world.user("ana", "operator").await;
    ana.says("/dispatch Make it 1");
    let card = ana.gets_button("Approve").await;
    ana.replies(&card, "Make it 2");
    let offer = ana.gets_button("Send back with this note").await;
    ana.presses(&offer, "Send back with this note").await;
    assert_eq!(world.expect(1, "waiting").await["reworks"], 1);
    ana.is_refused(&offer, "Send back with this note", "ana").await;

    ana.replies(&card, "Why two?");
    ana.hears("Because you asked for two.").await;
    world.approve(1, "done").await;
    assert_eq!(world.read("shop/answer"), "2");

    world.agent("engineer", "cat answer > before").await;
    ana.replies(&card, "Keep a copy");
    let offer = ana.gets_button("Start a follow-up job").await;
    ana.presses(&offer, "Start a follow-up job").await;
    assert_eq!(world.expect_new(2, "waiting").await["title"], "Keep a copy");
    let runs = world.runs_by(2, "engineer").await;
    assert_has(runs[0]["brief"].as_str().unwrap(), &["follows up an earlier job", "Make it 1"]);
    assert_eq!(world.git("show nodgate/2:before"), "2");
    ana.is_refused(&offer, "Start a follow-up job", "already, as #2").await;
}
