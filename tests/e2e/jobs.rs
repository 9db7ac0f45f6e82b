//! Gates, rework and delivery.

use serde_json::json;

use crate::support::{World, assert_has, http, processes_with, until};

#[tokio::test]
async fn failing_tests_come_back_with_their_output_until_the_cycles_run_out() {
    let world = World::with_engineer("echo oops >> answer; sed -i /^0/d answer").await;
    let job = world.dispatch("'Set it'", "blocked").await;
    assert_eq!((&job["reworks"], &job["stage"]), (&json!(3), &json!("implement")));
    assert_has(&job.to_string(), &["The tests failed, also after 3 reworks", "not a number: oops"]);
    let runs = world.runs_by(1, "engineer").await;
    assert_eq!(runs.len(), 4);
    assert_has(
        runs[1]["brief"].as_str().unwrap(),
        &["not a number: oops", "[exit status 1]", "delete or skip a test"],
    );

    world.agent("engineer", "echo 5 > answer").await;
    world.run("retry 1").await;
    world.expect(1, "waiting").await;
}

#[tokio::test]
async fn a_reviewer_sees_the_diff_can_send_it_back_and_changes_nothing() {
    let world =
        World::with_engineer("grep -q 'Too small' && echo 9 > answer || echo 1 > answer").await;
    world.agent("reviewer", "echo x > planted; echo 666 > answer; git commit -qam x; grep -qx +9 && echo VERDICT: PASS || printf 'Too small\\nVERDICT: FAIL'").await;
    assert_eq!(world.dispatch("'Set it'", "waiting").await["reworks"], 1);
    world.approve(1, "done").await;
    assert_eq!(
        (world.git("show main:answer"), world.git("ls-tree --name-only main")),
        ("9".into(), "README.md\nanswer\ntest.sh".into())
    );
}

#[tokio::test]
async fn no_verdict_is_never_a_pass() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.agent("reviewer", "echo VERDICT: PASS; echo On second thought, I am not sure.").await;
    assert_has(
        &world.dispatch("'Set it'", "blocked").await.to_string(),
        &["no verdict is never a pass", "not sure"],
    );
}

#[tokio::test]
async fn an_ignored_file_cannot_sway_the_tests() {
    let world = World::with_engineer("echo local > .gitignore; touch local").await;
    world
        .template(
            "t",
            "{name: a, gate: tests-pass, gate_config: {command: test -e local}, on_fail: block}",
        )
        .await;
    world.dispatch("x --template t", "blocked").await;
}

#[tokio::test]
async fn a_missing_test_program_is_a_set_up_problem() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.run("project set shop --test no-such-program").await;
    assert_has(
        &world.dispatch("'Set it'", "blocked").await.to_string(),
        &["still cannot run", "no-such-program"],
    );
    let runs = world.runs_by(1, "engineer").await;
    assert!(runs.len() == 4 && runs[1]["brief"].as_str().unwrap().contains("set-up problem"));
    world.run("project set shop --test true").await;
    world.run("retry 1").await;
    world.expect(1, "waiting").await;
}

#[tokio::test]
async fn every_kind_of_change_is_committed() {
    let script = "rm README.md; mkdir README.md; printf '\\0\\377' > README.md/日本; chmod +x test.sh; ln -s /etc/hostname link; \
                  git add -A; git commit -qm mine; git init -q inner; echo 1 > inner/kept; touch .git/index.lock";
    let world = World::with_engineer(script).await;
    world.dispatch("'Change everything'", "waiting").await;
    let patch = world.write("change.patch", &world.run("diff 1").await);
    world.git(&format!("apply --check {patch}"));
    world.approve(1, "done").await;
    let tree =
        world.git("-c core.quotePath=false ls-tree -r '--format=%(objectmode) %(path)' main");
    assert_eq!(
        tree,
        "100644 README.md/日本\n100644 answer\n100644 inner/kept\n120000 link\n100755 test.sh"
    );
    assert_eq!(
        (world.git("show main:link").as_str(), world.git("status --porcelain").as_str()),
        ("/etc/hostname", "")
    );
    until("the workspace to go", async || !world.path(".local/share/nodgate/jobs/1").exists())
        .await;
}

#[tokio::test]
async fn an_agent_that_wrecks_its_git_folder_loses_no_work() {
    let world = World::with_engineer("echo line >> notes; rm -rf .git").await;
    world.template("t", "{name: a, produces: [x]}, {name: b, consumes: [x]}").await;
    assert_has(
        world.dispatch("x --template t", "done").await["doing"].as_str().unwrap(),
        &["on the branch `nodgate/1`"],
    );
    assert_eq!(
        (world.git("show nodgate/1:notes").as_str(), world.git("rev-list --count main").as_str()),
        ("line\nline", "1")
    );
}

#[tokio::test]
async fn a_job_that_changed_nothing_meets_its_gates_and_delivers_nothing() {
    let world = World::with_engineer("echo It is fine as it is.; touch excluded").await;
    world.write("shop/.git/info/exclude", "excluded\n");
    assert_has(
        &world.dispatch("Look around", "waiting").await.to_string(),
        &["It is fine as it is."],
    );
    assert_has(&world.run("inbox").await, &["changed nothing"]);
    assert_eq!(world.approve(1, "done").await["merged"], json!(null));
    assert_eq!(world.git("rev-list --count main"), "1");
}

#[tokio::test]
async fn a_finished_job_leaves_only_its_branch_and_the_next_starts_from_its_merge() {
    let world = World::with_engineer("echo $(($(cat answer) + 1)) > answer").await;
    let workspace = world.path(".local/share/nodgate/jobs/1");
    world.dispatch("x", "waiting").await;
    assert!(workspace.exists());
    world.approve(1, "done").await;
    until("the clean-up", async || !workspace.exists()).await;
    world.dispatch("y", "waiting").await;
    assert_eq!([1, 2].map(|job| world.git(&format!("show nodgate/{job}:answer"))), ["1", "2"]);
    assert_eq!(world.git("rev-parse nodgate/2~"), world.git("rev-parse main"));
}

#[tokio::test]
async fn a_brief_of_300_kb_runs() {
    let world = World::with_engineer("wc -c > answer").await;
    let token = world.secret("user token owner", "token").await;
    let post = |size| {
        http()
            .post(world.url("admin", "/api/jobs"))
            .bearer_auth(&token)
            .json(&json!({"project": "shop", "text": "x".repeat(size)}))
            .send()
    };
    assert_eq!(
        (
            post(300_000).await.unwrap().status().as_u16(),
            post(2_000_000).await.unwrap().status().as_u16()
        ),
        (200, 400)
    );
    world.expect(1, "waiting").await;
    assert!(world.git("show nodgate/1:answer").parse::<u32>().unwrap() > 300_000);
}

#[tokio::test]
async fn a_moved_base_is_tested_again_before_the_work_lands() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("'Set it'", "waiting").await;
    world.write("shop/other", "meanwhile\n");
    world.commit();
    world.approve(1, "done").await;
    assert_eq!(world.git("show main:answer main:other"), "1\nmeanwhile");
    let runs = world.json("runs").await;
    assert_eq!(
        (&runs[0]["agent"], &runs[0]["commit"]),
        (&json!(null), &json!(world.git("rev-parse nodgate/1")))
    );
    assert_eq!(world.git("rev-parse main^{tree}"), world.git("rev-parse nodgate/1^{tree}"));

    world.agent("engineer", "grep -q 'must be 3' && echo 3 > answer || echo 2 > answer").await;
    world.dispatch("'Set it again'", "waiting").await;
    world.write("shop/test.sh", "grep -qv 2 answer || { echo must be 3; exit 1; }\n");
    world.commit();
    assert_eq!(world.approve(2, "waiting").await["reworks"], 1);
    assert_eq!(world.git("show main:answer"), "1");
    world.approve(2, "done").await;
    assert_eq!(world.git("show main:answer"), "3");
}

#[tokio::test]
async fn a_conflict_goes_back_and_its_markers_never_land() {
    let world = World::with_engineer("grep -q 'Really resolve' && echo both > README.md || grep -q '<<<' README.md || echo job > README.md").await;
    world.dispatch("'Reword it'", "waiting").await;
    world.write("shop/README.md", "mine\n");
    world.commit();
    assert_eq!(world.approve(1, "blocked").await["reworks"], 4);
    assert_has(
        world.runs_by(1, "engineer").await[1]["brief"].as_str().unwrap(),
        &["These files conflict", "README.md"],
    );
    world.run("retry 1 Really resolve it").await;
    world.expect(1, "waiting").await;
    world.approve(1, "done").await;
    assert_eq!(world.read("shop/README.md"), "both\n");
}

#[tokio::test]
async fn uncommitted_edits_in_the_way_stop_the_merge_and_survive() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("'Set it'", "waiting").await;
    world.write("shop/answer", "mine\n");
    world.write("shop/README.md", "also mine\n");
    assert_has(
        world.approve(1, "blocked").await["reason"].as_str().unwrap(),
        &["would be overwritten: answer."],
    );
    assert_eq!(world.read("shop/answer"), "mine\n");

    world.git("checkout answer");
    world.run("retry 1").await;
    world.expect(1, "done").await;
    assert_eq!([world.read("shop/answer"), world.read("shop/README.md")], ["1\n", "also mine\n"]);
}

#[tokio::test]
async fn many_jobs_at_once_each_land_once() {
    let world = World::with_engineer("mktemp -p . > /dev/null").await;
    world.template("t", "{name: a, gate: tests-pass}, {name: b, deliver: merge}").await;
    for _ in 0..12 {
        world.run("dispatch shop x --template t").await;
    }
    for job in 1..=12 {
        world.expect(job, "done").await;
    }
    assert_eq!(
        (world.git("rev-list --count main").as_str(), world.git("ls-files tmp.*").lines().count()),
        ("13", 12)
    );
    world.git("fsck --strict");
}

#[tokio::test]
async fn nothing_outlives_its_stage_its_deadline_or_a_cancel() {
    let marker = format!("9{}", std::process::id());
    let sleepers = async |count| {
        until("the processes", async || processes_with(&format!("sleep\0{marker}\0")) == count)
            .await
    };
    let world = World::with_engineer(&format!("setsid sleep {marker} & echo 1 > answer")).await;
    world.dispatch("'Leave a server'", "waiting").await;
    sleepers(0).await;

    world.agent("engineer", &format!("echo 2 > answer; echo so far; sleep {marker}")).await;
    world.template("hasty", "{name: a, timeout_s: 3}").await;
    assert_has(
        &world.dispatch("x --template hasty", "blocked").await.to_string(),
        &["deadline", "so far"],
    );
    assert_eq!(world.git("show nodgate/2:answer"), "2");

    world.run("dispatch shop 'Never end'").await;
    sleepers(1).await;
    assert_eq!(world.json("cancel 3").await["status"], "cancelled");
    sleepers(0).await;
    assert_eq!(world.runs_by(3, "engineer").await[0]["status"], "interrupted");
}

#[tokio::test]
async fn a_flood_of_output_is_bounded() {
    let world =
        World::with_engineer("head -c 50000000 /dev/zero | tr '\\0' x; echo the end >&2; exit 2")
            .await;
    let job = world.dispatch("x", "blocked").await.to_string();
    assert!(job.len() < 20_000 && job.contains("the end"), "{}", job.len());
}

#[tokio::test]
async fn a_persons_commit_on_the_branch_is_never_left_out_in_silence() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("'- Set it'", "waiting").await;
    world.git("checkout nodgate/1");
    world.write("shop/mine", "x");
    world.commit();
    assert_has(
        world.approve(1, "blocked").await["reason"].as_str().unwrap(),
        &["commits that this job did not make"],
    );
}
