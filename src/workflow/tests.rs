use std::collections::{HashMap, HashSet};

use proptest::prelude::*;

use super::*;

fn template(stages: &str) -> Template {
    parse(&format!("{{name: t, stages: [{stages}]}}")).unwrap().template
}

fn standard() -> Template {
    parse(include_str!("presets/standard-dev.yaml")).unwrap().template
}

fn id(name: impl ToString) -> CommitId {
    CommitId(name.to_string())
}

fn failure(kind: FailureKind) -> Failure {
    Failure::new(kind, "why".into())
}

fn started() -> Event {
    Event::Started { base: id("base"), head: id("base"), conflict: None }
}

fn worked(name: &str) -> Event {
    Event::Worked { commit: id(name) }
}

/// Applies `events` to a started job, saving whenever it asks.
fn after(template: &Template, events: impl IntoIterator<Item = Event>) -> Progress {
    let mut job = Progress::new(template);
    for event in [started()].into_iter().chain(events) {
        job = decide(template, &job, event).unwrap().0;
        for routine in [Event::NothingToAdopt, Event::Saved] {
            job = decide(template, &job, routine).map_or(job, |(next, _)| next);
        }
    }
    job
}

fn up_to_approval() -> Vec<Event> {
    vec![worked("a"), Event::Passed, worked("reviewer's edit"), Event::Passed]
}

#[test]
fn a_read_only_stage_changes_nothing() {
    let job = after(&standard(), up_to_approval());
    assert_eq!((job.step, job.head), (Step::Ask(2), id("a")));
}

#[test]
fn a_rejection_goes_back_past_the_reviewer() {
    let rejected = Event::Rejected { by: "ana".into(), reason: "no".into() };
    let job = after(&standard(), [up_to_approval(), vec![rejected]].concat());
    assert_eq!((job.stage, job.step, job.reworks), (0, Step::Work, 1));
}

#[test]
fn only_a_person_refills_the_cycles() {
    let round = [worked("a"), Event::Failed { failure: failure(FailureKind::Tests) }];
    let used_up: Vec<_> = round.iter().cycle().take(8).cloned().collect();
    let job = after(&standard(), used_up.clone());
    assert_eq!((job.status(), job.reworks), (Status::Blocked, 3));
    let job = after(&standard(), [used_up, vec![Event::Retried], round.into()].concat());
    assert_eq!(job.step, Step::Work);
}

#[test]
fn delivery_repeats_the_gates_that_its_commit_lacks() {
    let template = template(
        "{name: a, gate: tests-pass}, {name: b, gate: human-approve}, {name: c}, {name: d, deliver: merge}",
    );
    let mut events = vec![worked("1"), Event::Passed, worked("1"), Event::Approved, worked("2")];
    for (step, event) in [(Step::Check(0), Event::Passed), (Step::Ask(1), Event::Approved)] {
        assert_eq!(after(&template, events.clone()).step, step);
        events.push(event);
    }
    assert_eq!(after(&template, events).step, Step::Deliver);
}

#[test]
fn a_moved_base_needs_new_tests_and_a_conflict_needs_a_new_approval() {
    let combined = |conflict| {
        [
            up_to_approval(),
            vec![Event::Approved, Event::Combined { base: id("b"), commit: id("c"), conflict }],
        ]
        .concat()
    };
    assert_eq!(after(&standard(), combined(None)).step, Step::Check(0));
    assert_eq!(
        after(&standard(), [combined(None), vec![Event::Passed]].concat()).step,
        Step::Deliver
    );
    let conflict = combined(Some(failure(FailureKind::Conflict)));
    assert_eq!(after(&standard(), [conflict, up_to_approval()].concat()).step, Step::Ask(2));
}

#[test]
fn conflicts_with_a_base_that_keeps_moving_use_no_cycles() {
    let conflict = Event::Combined {
        base: id("b"),
        commit: id("c"),
        conflict: Some(failure(FailureKind::Conflict)),
    };
    let round = [up_to_approval(), vec![Event::Approved, conflict]].concat();
    let job = after(&standard(), vec![round; 9].concat());
    assert_eq!((job.step, job.reworks), (Step::Work, 9));
}

#[test]
fn a_gate_that_fails_again_sends_the_work_further_back() {
    let template =
        template("{name: design}, {name: notes, read_only: true}, {name: build, gate: tests-pass}");
    let (failed, mut events) =
        (Event::Failed { failure: failure(FailureKind::Tests) }, vec![worked("a"); 3]);
    for (stage, stages_to_run) in [(2, 1), (0, 3), (0, 3)] {
        events.push(failed.clone());
        assert_eq!(after(&template, events.clone()).stage, stage);
        events.extend(vec![worked("b"); stages_to_run]);
    }
}

#[test]
fn the_guard_hands_back_once_and_then_one_approval_covers_it() {
    let weakened = Event::Weakened { failure: failure(FailureKind::Guard) };
    let twice = vec![worked("a"), weakened.clone(), worked("a"), weakened.clone()];
    assert_eq!(after(&standard(), twice[..2].to_vec()).step, Step::Work);
    assert_eq!(after(&template("{name: a, gate: tests-pass}"), twice.clone()).step, Step::Vouch);
    let moved = Event::Combined { base: id("b"), commit: id("c"), conflict: None };
    let approved =
        [twice, vec![worked("a"), Event::Passed, Event::Approved, moved, weakened]].concat();
    assert_eq!(after(&standard(), approved).step, Step::Deliver);
}

fn any_template() -> impl Strategy<Value = Template> {
    let gates = |gates: &'static [&str]| prop::sample::select(gates);
    let on_fail = || gates(&["rework", "rework", "block"]);
    let stage = (
        gates(&["auto", "tests-pass", "agent-review", "human-approve"]),
        prop::bool::weighted(0.3),
        on_fail(),
        0..3u8,
        0..2u8,
    );
    let last = (gates(&["auto", "tests-pass", "human-approve"]), on_fail());
    (prop::collection::vec(stage, 0..5), last).prop_map(|(stages, (gate, on_fail))| {
        let stages = stages.iter().enumerate().map(|(n, (gate, read_only, on_fail, cycles, retries))| {
            format!("{{name: s{n}, gate: {gate}, read_only: {read_only}, on_fail: {on_fail}, max_cycles: {cycles}, max_retries: {retries}}},")
        });
        template(&format!("{}{{name: last, gate: {gate}, on_fail: {on_fail}, deliver: merge}}", stages.collect::<String>()))
    })
}

/// The events that the machine accepts now, with `fresh` as any new commit.
fn accepted(template: &Template, job: &Progress, fresh: usize) -> Vec<(Event, Progress)> {
    let stop = Stop::new(text!("internal-error"), "");
    let combined = |conflict| Event::Combined {
        base: id(format!("base{fresh}")),
        commit: id(fresh),
        conflict,
    };
    let all = [
        started(),
        Event::Worked { commit: id(fresh) },
        Event::Worked { commit: job.head.clone() },
        Event::RunFailed { commit: id(fresh), stop: stop.clone() },
        Event::LeftMarkers { commit: id(fresh), failure: failure(FailureKind::Conflict) },
        Event::Limited { commit: id(fresh) },
        Event::Halted { stop: Stop { remedy: Remedy::Wait { until: 0 }, ..stop.clone() } },
        Event::Resumed,
        Event::Saved,
        Event::Passed,
        Event::Passed,
        Event::Failed { failure: failure(FailureKind::Tests) },
        Event::Failed { failure: Failure { on_base: Some(true), ..failure(FailureKind::Tests) } },
        Event::Weakened {
            failure: Failure {
                changed_checks: vec![fresh.to_string()],
                ..failure(FailureKind::Guard)
            },
        },
        Event::Unfit { failure: failure(FailureKind::Tests) },
        Event::Accepted,
        Event::Adopted { base: id("base"), commit: id(fresh) },
        Event::NothingToAdopt,
        Event::Approved,
        Event::Approved,
        Event::Rejected { by: "ana".into(), reason: "no".into() },
        combined(None),
        combined(Some(failure(FailureKind::Conflict))),
        Event::Landing { commit: id("landing") },
        Event::Overtaken,
        Event::Landed,
        Event::Offered,
        Event::Reviewed { failure: failure(FailureKind::Checks) },
        Event::Reviewed { failure: failure(FailureKind::Comments { by: "ana".into() }) },
        Event::Amended {
            theirs: id("theirs"),
            base: id("base"),
            commit: id(fresh),
            conflict: None,
        },
        Event::Halted { stop },
        Event::Retried,
    ];
    let has_command =
        matches!(job.step, Step::Check(gate) if template.stages[gate].gate != Gate::AgentReview);
    let needs_one = |event: &Event| {
        matches!(
            event,
            Event::Weakened { .. } | Event::Failed { failure: Failure { on_base: Some(_), .. } }
        )
    };
    all.into_iter()
        .filter(|event| has_command || !needs_one(event))
        .filter_map(|event| Some((event.clone(), decide(template, job, event).ok()?.0)))
        .collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// The test keeps its own record of what passed, apart from the machine's.
    #[test]
    fn nothing_lands_without_its_gates(template in any_template(), picks in prop::collection::vec(any::<prop::sample::Index>(), 150)) {
        let mut job = Progress::new(&template);
        let (mut checked, mut approved) = (HashSet::new(), HashSet::new());
        // By gate: the commit on which it last passed only with changed checks, unless a person has approved since.
        let mut doubted = HashMap::new();
        for (fresh, pick) in picks.into_iter().enumerate() {
            let options = accepted(&template, &job, fresh);
            if options.is_empty() {
                prop_assert_eq!(job.status(), Status::Done);
                break;
            }
            let (event, next) = pick.get(&options).clone();
            let head = job.head.0.clone();
            match (&job.step, &event) {
                (Step::Check(gate), Event::Weakened { .. }) => drop(doubted.insert(*gate, head.clone())),
                (Step::Check(gate), Event::Passed) => drop(doubted.remove(gate)),
                (_, Event::Approved) => doubted.clear(),
                _ => {}
            }
            if matches!(next.step, Step::Land(_) | Step::Done { .. }) {
                prop_assert!(!doubted.values().any(|commit| *commit == head), "changed checks went unseen");
            }
            match (&job.step, event) {
                (Step::Check(gate), Event::Weakened { .. }) if next.reworks == job.reworks => drop(checked.insert((*gate, head))),
                (_, Event::Accepted) => {
                    let (gate, failure) = job.fixing.clone().unwrap();
                    prop_assert_eq!(failure.on_base, Some(true));
                    checked.insert((gate, head));
                }
                (Step::Check(gate), Event::Passed) => drop(checked.insert((*gate, head))),
                (_, Event::Approved) => drop(approved.insert(head)),
                (_, Event::Rejected { .. }) => drop(approved.remove(&head)),
                (_, Event::Combined { commit, conflict: None, .. }) if approved.contains(&head) => drop(approved.insert(commit.0)),
                (_, Event::Landing { .. } | Event::Landed | Event::Offered) if matches!(next.step, Step::Land(_) | Step::Offered | Step::Done { .. }) => {
                    for (gate, stage) in template.stages.iter().enumerate() {
                        prop_assert!(match stage.gate {
                            Gate::Auto => true,
                            Gate::TestsPass | Gate::MetricThreshold => checked.contains(&(gate, head.clone())),
                            Gate::AgentReview => checked.iter().any(|(passed, _)| *passed == gate),
                            Gate::HumanApprove => approved.contains(&head),
                        }, "gate {gate} was skipped");
                    }
                }
                _ => {}
            }
            job = next;
        }
    }

    #[test]
    fn a_job_left_alone_ends_or_waits(template in any_template(), picks in prop::collection::vec(any::<prop::sample::Index>(), 1..20)) {
        let mut job = Progress::new(&template);
        for (fresh, pick) in picks.iter().cycle().take(2000).enumerate() {
            let mut options = accepted(&template, &job, fresh);
            // A base that never stops moving is other people's doing, and so are their answers and their limits.
            options.retain(|(event, _)| !matches!(event,
                Event::Overtaken | Event::Combined { .. } | Event::Amended { .. } | Event::Reviewed { .. } | Event::Limited { .. } | Event::Resumed | Event::Accepted | Event::Retried | Event::Approved | Event::Rejected { .. }));
            if !options.is_empty() {
                job = pick.get(&options).1.clone();
            }
        }
        prop_assert!(!matches!(job.status(), Status::Queued | Status::Running), "{job:?}");
    }
}
