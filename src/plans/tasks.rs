//! A plan's tasks, the order that they can start in, and the edits that people type. No I/O.

use serde::{Deserialize, Serialize};

use crate::text::Text;
use crate::{clip, spelling};

const MAX_TASKS: usize = 30;
const MAX_TITLE: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub title: String,
    pub brief: String,
    /// The tasks that must be done first, by index, counting from 0.
    #[serde(default, deserialize_with = "none_if_null")]
    pub after: Vec<usize>,
    /// In place of the project's template.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// In place of the project's engineer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

fn none_if_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<usize>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Tidies `tasks`, and refuses what could not run.
pub fn check(tasks: &mut [Task]) -> Result<(), Text> {
    let count = tasks.len();
    if !(1..=MAX_TASKS).contains(&count) {
        return Err(text!("plan-size", most = MAX_TASKS));
    }
    for task in &mut *tasks {
        (task.title, task.brief) =
            (clip::line(&task.title, MAX_TITLE), task.brief.trim().to_owned());
        if task.title.is_empty() || task.brief.is_empty() {
            return Err(text!("plan-task-empty"));
        }
        if task.after.iter().any(|other| *other >= count) {
            return Err(text!("plan-after-unknown", title = &task.title));
        }
        task.after.sort_unstable();
        task.after.dedup();
        for name in [&mut task.workflow, &mut task.agent] {
            name.take_if(|name| name.trim().is_empty());
        }
    }
    let order = order(tasks);
    match (0..count).find(|index| !order.contains(index)) {
        Some(stuck) => Err(text!("plan-circle", title = &tasks[stuck].title)),
        None => Ok(()),
    }
}

/// As written, except that each comes after those that it waits for. Tasks in a circle are left out.
pub fn order(tasks: &[Task]) -> Vec<usize> {
    let mut order = Vec::new();
    let is_next = |order: &[usize], index: usize| {
        !order.contains(&index) && tasks[index].after.iter().all(|other| order.contains(other))
    };
    while let Some(next) = (0..tasks.len()).find(|index| is_next(&order, *index)) {
        order.push(next);
    }
    order
}

/// Tasks go by the numbers on the card, which count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Its first line is the title.
    Add(String),
    Drop(usize),
    After(usize, Vec<usize>),
    Title(usize, String),
    Brief(usize, String),
    /// With no name, the project's.
    Workflow(usize, Option<String>),
    Agent(usize, Option<String>),
}

impl Edit {
    /// `add TEXT`, `drop 3`, `3 after 1, 2`, `3 title TEXT`, `3 agent NAME` and so on.
    pub fn parse(typed: &str) -> Option<Self> {
        let number = |word: &str| spelling::bare(word).trim_start_matches(['#', '＃']).parse().ok();
        let (first, rest) = spelling::first_word(typed);
        let (second, more) = spelling::first_word(rest);
        let is_none = ["none", "default"].contains(&&*spelling::bare(more).to_lowercase());
        let name = (!is_none).then(|| spelling::bare(more).to_owned());
        Some(match (&*first.to_lowercase(), &*spelling::bare(second).to_lowercase()) {
            ("add", _) if !rest.is_empty() => Self::Add(rest.to_owned()),
            ("drop" | "remove" | "delete", _) => Self::Drop(number(rest)?),
            (_, "drop" | "remove" | "delete") if more.is_empty() => Self::Drop(number(first)?),
            _ if more.is_empty() => return None,
            (_, "after") => {
                let others = more
                    .split([' ', ',', '、', '，'])
                    .filter(|word| !is_none && !["", "and"].contains(word));
                Self::After(number(first)?, others.map(number).collect::<Option<_>>()?)
            }
            (_, "title") => Self::Title(number(first)?, more.to_owned()),
            (_, "brief") => Self::Brief(number(first)?, more.to_owned()),
            (_, "workflow" | "template") => Self::Workflow(number(first)?, name),
            (_, "agent") => Self::Agent(number(first)?, name),
            _ => return None,
        })
    }

    pub fn apply(self, tasks: &mut Vec<Task>) -> Result<(), Text> {
        let count = tasks.len();
        let index = |number: usize| {
            number.checked_sub(1).filter(|index| *index < count).ok_or(text!(
                "plan-task-unknown",
                task = number,
                count = count
            ))
        };
        match self {
            Self::Add(brief) => tasks.push(Task {
                title: brief.lines().next().unwrap_or_default().to_owned(),
                brief,
                ..Task::default()
            }),
            Self::Drop(number) => {
                let (gone, dropped) = (index(number)?, tasks.remove(index(number)?));
                // What waited for it now waits for what it waited for.
                for task in tasks {
                    if task.after.contains(&gone) {
                        task.after.extend(&dropped.after);
                    }
                    task.after.retain(|other| *other != gone);
                    task.after.iter_mut().for_each(|other| *other -= usize::from(*other > gone));
                }
            }
            Self::After(number, others) => {
                tasks[index(number)?].after =
                    others.into_iter().map(index).collect::<Result<_, _>>()?
            }
            Self::Title(number, title) => tasks[index(number)?].title = title,
            Self::Brief(number, brief) => tasks[index(number)?].brief = brief,
            Self::Workflow(number, name) => tasks[index(number)?].workflow = name,
            Self::Agent(number, name) => tasks[index(number)?].agent = name,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edited(mut tasks: Vec<Task>, typed: &str) -> Result<Vec<Task>, Text> {
        Edit::parse(typed).unwrap().apply(&mut tasks)?;
        check(&mut tasks).map(|()| tasks)
    }

    fn waits(tasks: &[Task], task: &Task, other: &str) -> bool {
        task.after
            .iter()
            .any(|index| tasks[*index].title == other || waits(tasks, &tasks[*index], other))
    }

    #[test]
    fn reads_edits_as_people_type_them() {
        for typed in ["3 after 1 2", "#3 AFTER #1, #2.", "3\u{a0}after: 1 and 2\r\n"] {
            assert_eq!(Edit::parse(typed), Some(Edit::After(3, vec![1, 2])), "{typed}");
        }
        assert_eq!(Edit::parse("2 agent “Codex”"), Some(Edit::Agent(2, Some("Codex".into()))));
        assert_eq!(Edit::parse("2 after none"), Some(Edit::After(2, Vec::new())));
        assert_eq!(
            ["drop 1 2", "2 after lunch", "add", "2 title", "list"].map(Edit::parse),
            [const { None }; 5]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn edits_leave_a_plan_that_can_run_and_a_drop_keeps_its_order(edits in prop::collection::vec((0..7usize, 0..7usize, 0..7usize), 20), gone in 1..7usize) {
            let mut tasks = (1..7).fold(Vec::new(), |tasks, n| edited(tasks, &format!("add t{n}")).unwrap());
            for (task, one, other) in edits {
                tasks = edited(tasks.clone(), &format!("{task} after {one} {other}")).unwrap_or(tasks);
                let order = order(&tasks);
                prop_assert_eq!(order.len(), tasks.len());
                prop_assert!(order.iter().enumerate().all(|(at, task)| tasks[*task].after.iter().all(|other| order[..at].contains(other))));
            }
            let fewer = edited(tasks.clone(), &format!("drop {gone}")).unwrap();
            for task in &fewer {
                let before = tasks.iter().find(|other| other.title == task.title).unwrap();
                prop_assert!(fewer.iter().all(|other| waits(&fewer, task, &other.title) == waits(&tasks, before, &other.title)));
            }
        }
    }
}
