//! Reads a template from YAML or JSON.
//!
//! What this version cannot enforce is refused. Ignoring a gate would let work through unchecked.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::metric::Operator;
use super::{Approval, Delivery, Gate, Isolation, Metric, OnFail, Stage, Template};
use crate::spelling;

const MAX_BYTES: usize = 256 * 1024;
const MAX_STAGES: usize = 50;
const MAX_REPEATS: u32 = 100;
const MOST_RERUNS: u32 = 10;
const REMIND_AFTER_S: u32 = 4 * 3600;
const ESCALATE_AFTER_S: u32 = 24 * 3600;

pub struct Parsed {
    pub template: Template,
    pub no_effect: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    stages: Vec<Written>,
    id: Option<IgnoredAny>,
    family: Option<IgnoredAny>,
    description: Option<IgnoredAny>,
    required_evidence: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    desc: Option<String>,
    role: Option<String>,
    read_only: Option<bool>,
    gate: Option<Gate>,
    gate_config: Option<GateConfig>,
    on_fail: Option<OnFail>,
    rework_target: Option<String>,
    max_cycles: Option<u32>,
    max_retries: Option<u32>,
    timeout_s: Option<u32>,
    isolation: Option<Isolation>,
    deliver: Option<Delivery>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    produces: Vec<String>,
    #[serde(default)]
    consumes: Vec<String>,
    evidence: Option<IgnoredAny>,
    requires: Option<IgnoredAny>,
    workspace: Option<IgnoredAny>,
    challenge: Option<IgnoredAny>,
    max_challenge_exchanges: Option<IgnoredAny>,
    delivery_modes: Option<IgnoredAny>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct GateConfig {
    approvals: Option<usize>,
    approvers: Option<Vec<String>>,
    not_requester: Option<bool>,
    remind_after_s: Option<u32>,
    escalate_after_s: Option<u32>,
    command: Option<String>,
    precheck_command: Option<String>,
    operator: Option<Operator>,
    threshold: Option<f64>,
    reruns: Option<u32>,
    cases: Option<IgnoredAny>,
}

pub fn parse(source: &str) -> Result<Parsed, String> {
    if source.len() > MAX_BYTES {
        return Err(format!("it is larger than {} KB", MAX_BYTES / 1024));
    }
    // YAML would keep them as part of the value, and a quoted test command would never run.
    let curly = |line: &str| line.contains(": “") || line.contains(": ‘");
    if let Some(index) =
        source.lines().position(|line| curly(line) && !line.trim_start().starts_with("desc"))
    {
        return Err(format!(
            "line {} has curly quotes. Replace them with straight ones.",
            index + 1
        ));
    }
    let file: File = serde_saphyr::from_str(source).map_err(|error| mistake(&error))?;
    if !(1..=MAX_STAGES).contains(&file.stages.len()) {
        return Err(format!("it needs from 1 to {MAX_STAGES} stages"));
    }
    let no_effect = without_effect(&file);
    let written = in_order(file.stages)?;
    let stages =
        (0..written.len()).map(|index| check(&written, index)).collect::<Result<_, _>>()?;
    Ok(Parsed { template: Template { name: file.name, stages }, no_effect })
}

fn mistake(error: &serde_saphyr::Error) -> String {
    let message = error.without_snippet().to_string();
    let Some((start, known)) = message.split_once(", expected one of ") else { return message };
    let typed = start.split('`').nth(1).unwrap_or_default();
    let (known, place) = known
        .split_once(" at line")
        .map_or((known, String::new()), |(known, at)| (known, format!(" at line{at}")));
    let nearest = spelling::nearest(typed, known.split(", ").map(|word| word.trim_matches('`')))
        .unwrap_or_default();
    format!("{start}{place}. The nearest is `{nearest}`. This version knows: {known}")
}

fn without_effect(file: &File) -> Vec<String> {
    let top = [
        ("id", file.id),
        ("family", file.family),
        ("description", file.description),
        ("required_evidence", file.required_evidence),
    ];
    let in_stages = file.stages.iter().flat_map(|stage| {
        [
            ("evidence", stage.evidence),
            ("requires", stage.requires),
            ("workspace", stage.workspace),
            ("challenge", stage.challenge),
            ("max_challenge_exchanges", stage.max_challenge_exchanges),
            ("delivery_modes", stage.delivery_modes),
            ("gate_config.cases", stage.gate_config.as_ref().and_then(|config| config.cases)),
        ]
    });
    let present =
        top.into_iter().chain(in_stages).filter_map(|(key, value)| value.map(|_| key.to_owned()));
    present.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The written order, except that a stage waits for those it `needs`.
fn in_order(mut waiting: Vec<Written>) -> Result<Vec<Written>, String> {
    let mut ordered: Vec<Written> = Vec::new();
    while let Some(stuck) = waiting.first() {
        let is_placed = |name: &String| ordered.iter().any(|stage| stage.name == *name);
        let Some(next) = waiting.iter().position(|stage| stage.needs.iter().all(is_placed)) else {
            return Err(format!(
                "stage `{}` needs a stage that does not exist, or that needs it in turn",
                stuck.name
            ));
        };
        if is_placed(&waiting[next].name) {
            return Err(format!("two stages are called `{}`", waiting[next].name));
        }
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

fn check(all: &[Written], index: usize) -> Result<Stage, String> {
    let (written, earlier) = (&all[index], &all[..index]);
    let fault = |what: &str| format!("stage `{}` {what}", written.name);
    let writes = |stage: &Written| stage.read_only != Some(true) && stage.deliver.is_none();
    let rework_target = (written.rework_target.as_ref())
        .map(|name| {
            let target =
                all[..=index].iter().position(|stage| stage.name == *name && writes(stage));
            target.ok_or_else(|| {
                fault("must name itself or an earlier stage that can write as its rework_target")
            })
        })
        .transpose()?;
    let producer = |item: &String| {
        let found = earlier.iter().rposition(|stage| stage.produces.contains(item));
        found.ok_or_else(|| fault(&format!("consumes `{item}`, which no earlier stage produces")))
    };
    let mut inputs = written.consumes.iter().map(producer).collect::<Result<Vec<_>, _>>()?;
    inputs.sort_unstable();
    inputs.dedup();
    let config = written.gate_config.clone().unwrap_or_default();
    let has_rule =
        config.approvals.is_some() || config.approvers.is_some() || config.not_requester.is_some();
    let remind_after_s = config
        .remind_after_s
        .unwrap_or(REMIND_AFTER_S.min(config.escalate_after_s.unwrap_or(u32::MAX)));
    let approval = Approval {
        needed: config.approvals.unwrap_or(1),
        approvers: config
            .approvers
            .iter()
            .flatten()
            .map(|name| name.trim_start_matches('@').to_owned())
            .collect(),
        not_requester: config.not_requester.unwrap_or(false),
        remind_after_s,
        escalate_after_s: config.escalate_after_s.unwrap_or(ESCALATE_AFTER_S.max(remind_after_s)),
    };
    let stage = Stage {
        approval,
        name: written.name.clone(),
        desc: written.desc.clone(),
        role: written.role.clone(),
        read_only: written.read_only.unwrap_or(false),
        gate: written.gate.unwrap_or_default(),
        command: config.command.clone(),
        inherits_command: written.gate == Some(Gate::TestsPass) && config.command.is_none(),
        metric: config
            .operator
            .zip(config.threshold)
            .map(|(operator, threshold)| Metric { operator, threshold }),
        reruns: config.reruns.unwrap_or(0),
        precheck: config.precheck_command.clone().filter(|command| !command.trim().is_empty()),
        on_fail: written.on_fail.unwrap_or_default(),
        rework_target,
        max_cycles: written.max_cycles.unwrap_or(3),
        max_retries: written.max_retries.unwrap_or(0),
        timeout_s: written.timeout_s.filter(|seconds| *seconds > 0).unwrap_or(3600),
        isolation: written.isolation,
        inputs,
        deliver: written.deliver,
    };
    let Approval { needed, approvers, remind_after_s, escalate_after_s, .. } = &stage.approval;
    let (is_metric, has_command) = (
        stage.gate == Gate::MetricThreshold,
        matches!(stage.gate, Gate::TestsPass | Gate::MetricThreshold),
    );
    let faults = [
        (
            is_metric
                && (stage.command.is_none()
                    || stage.metric.is_none_or(|metric| !metric.threshold.is_finite())),
            "needs a command, an operator such as \">=\", and a threshold in its gate_config",
        ),
        (
            !is_metric && (config.operator.is_some() || config.threshold.is_some()),
            "has a threshold that nothing would check. Add `gate: metric-threshold`.",
        ),
        (
            stage.precheck.is_some() && stage.delivers(),
            "delivers, so it runs no agent to precheck for",
        ),
        (stage.reruns > MOST_RERUNS, "may rerun its command at most 10 times"),
        (stage.reruns > 0 && !has_command && stage.precheck.is_none(), "has no command to rerun"),
        (
            has_rule && stage.gate != Gate::HumanApprove,
            "says who approves, but asks nobody. Add `gate: human-approve`.",
        ),
        (
            *needed == 0 || config.approvers.is_some() && *needed > approvers.len(),
            "needs at least one approval, and no more than it has approvers",
        ),
        (escalate_after_s < remind_after_s, "must remind before it escalates"),
        (
            stage.name.trim().is_empty() || stage.name.chars().count() > 40,
            "needs a name of 1 to 40 characters",
        ),
        (stage.delivers() && index + 1 < all.len(), "delivers, so it must be the last"),
        (
            stage.delivers() && stage.gate == Gate::AgentReview,
            "delivers, so it runs no agent to review with",
        ),
        (
            stage.command.is_some() && !has_command,
            "has a command that nothing would run. Add `gate: tests-pass`.",
        ),
        (
            stage.command.as_ref().is_some_and(|command| command.trim().is_empty()),
            "has an empty command",
        ),
        (stage.max_cycles.max(stage.max_retries) > MAX_REPEATS, "may repeat at most 100 times"),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(stage), |(_, what)| Err(fault(what)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_names_its_place_and_its_fix() {
        for (stages, expected) in [
            ("  - name: a\n    gates: human-approve", &["line 4", "nearest is `gate`"][..]),
            ("  - name: a\n    gate: human-aprove", &["line 4", "nearest is `human-approve`"]),
            ("  - name: a\n    isolation: jail", &["line 4", "worktree"]),
            ("  - name: a\n    gate: “auto”", &["line 4", "curly"]),
            ("  - name: a\n    gate_config: {approvals: 2}", &["gate: human-approve"]),
            (
                "  - name: a\n    gate: human-approve\n    gate_config: {approvers: []}",
                &["at least one"],
            ),
            (
                "  - name: a\n    gate: metric-threshold\n    gate_config: {command: x, threshold: 1}",
                &["an operator"],
            ),
            ("  - name: a\n    gate_config: {operator: '=>'}", &["line 4", ">="]),
            ("  - name: a\n    needs: [b]", &["`a` needs a stage"]),
            ("  - name: a\n  - name: a", &["two stages"]),
            ("  - name: a\n    deliver: merge\n  - name: b", &["must be the last"]),
            ("  - name: a\n    gate_config: {command: make}", &["gate: tests-pass"]),
            ("  - name: a\n    read_only: true\n    rework_target: a", &["can write"]),
        ] {
            let error = parse(&format!("name: t\nstages:\n{stages}\n")).err().unwrap();
            assert!(expected.iter().all(|part| error.contains(part)), "{error}");
        }
    }

    #[test]
    fn reads_json_and_orders_stages_by_need() {
        let source = "\u{feff}{\"name\": \"t\", \"family\": \"dev\", \"stages\": [\r\n\
            {\"name\": \"build\", \"needs\": [\"design\"], \"consumes\": [\"spec\"], \"evidence\": [\"x\"]},\r\n\
            {\"name\": \"design\", \"produces\": [\"spec\"]}]}";
        let parsed = parse(source).unwrap();
        let [design, build] = &parsed.template.stages[..] else { panic!("two stages") };
        assert_eq!((design.name.as_str(), &build.inputs[..]), ("design", &[0][..]));
        assert_eq!(parsed.no_effect, ["evidence", "family"]);
    }
}
