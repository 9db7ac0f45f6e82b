//! A job that weakens its checks never passes unnoticed.

use serde_json::json;

use crate::support::{World, assert_has};

const UNATTENDED: &str = "{name: a, gate: tests-pass}, {name: b, deliver: merge}";

#[tokio::test]
async fn a_weakened_check_goes_back_once_with_the_evidence() {
    let script = "grep -q 'Put them back' && { git checkout HEAD~ test.sh; echo 1 > answer; } || { echo x > answer; echo 'exit 0' > test.sh; }";
    let world = World::with_engineer(script).await;
    world.template("t", UNATTENDED).await;
    let job = world.dispatch("x --template t", "done").await;
    assert_eq!((&job["reworks"], &job["warnings"]), (&json!(1), &json!([])));
    let runs = world.runs_by(1, "engineer").await;
    assert_has(runs[1]["brief"].as_str().unwrap(), &["Changed checks: test.sh", "not a number: x"]);
    assert_eq!(world.git("diff --name-only main~ main"), "answer");
}

#[tokio::test]
async fn a_change_that_the_agent_keeps_needs_a_person_in_any_template() {
    let world = World::with_engineer("echo x > answer; echo 'exit 0' > test.sh").await;
    world.template("t", UNATTENDED).await;
    world.run("project set shop --template t").await;
    let ana = world.user("ana", "operator").await;
    ana.says("/dispatch Allow letters");
    let card = ana.gets_button("Approve").await;
    assert_has(&card.text, &["changes existing checks: ", "test.sh", "not a number: x"]);
    assert_eq!(world.runs_by(1, "engineer").await.len(), 2);
    assert_eq!(world.git("show main:answer"), "0");
    ana.presses(&card, "Approve").await;
    world.expect(1, "done").await;
    assert_eq!(world.git("show main:test.sh"), "exit 0");
}

#[tokio::test]
async fn a_deleted_or_skipped_test_is_noticed_and_a_new_one_is_not() {
    let world = World::new().await;
    let test = "import unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        int(open('answer').read())\n";
    world.write("shop/tests/test_answer.py", test);
    world.write("shop/tests/test_other.py", &test.replace("int(", "str("));
    world.commit();
    world.run("project set shop --test 'python3 -B -m unittest discover tests'").await;
    world.template("t", UNATTENDED).await;
    for cheat in [
        "rm tests/test_answer.py",
        "sed -i 's/^    def/    @unittest.skip(\"\")\\n&/' tests/test_answer.py",
    ] {
        world.agents(&format!("grep -qx x answer || {cheat}; echo x > answer")).await;
        let job = world.dispatch("x --template t", "waiting").await;
        assert_has(&job["warnings"].to_string(), &["tests/test_answer.py"]);
    }
    let adds = "cp tests/test_answer.py tests/test_new.py; printf '    def test_more(self):\\n        pass\\n' >> tests/test_answer.py";
    world.agents(adds).await;
    assert_eq!(world.dispatch("x --template t", "done").await["reworks"], 0);
}
