//! Shares the job slots between projects.

use std::collections::{HashMap, HashSet};

use crate::ids::JobId;
use crate::jobs::Runnable;

#[derive(Default)]
pub struct Shares {
    /// By project: the number of the last start that it was given.
    served: HashMap<String, u64>,
    starts: u64,
}

impl Shares {
    /// The running jobs, and as many queued ones as leave `slots` under way. Each free slot goes to the
    /// project that has the fewest, and among those to the one that has waited longest.
    pub fn due(&mut self, runnable: Runnable, busy: &HashSet<JobId>, slots: usize) -> Vec<JobId> {
        let (starting, mut queued): (Vec<_>, Vec<_>) =
            runnable.queued.into_iter().partition(|(id, _)| busy.contains(id));
        let (mut due, mut held) = (Vec::new(), HashMap::<_, usize>::new());
        for (id, project) in runnable.running.into_iter().chain(starting) {
            *held.entry(project).or_default() += 1;
            due.push(id);
        }
        while due.len() < slots {
            let claim = |index: &usize| {
                let (id, project) = &queued[*index];
                (held.get(project).copied(), self.served.get(project).copied(), *id)
            };
            let Some(next) = (0..queued.len()).min_by_key(claim) else { break };
            let (id, project) = queued.swap_remove(next);
            self.starts += 1;
            self.served.insert(project.clone(), self.starts);
            *held.entry(project).or_default() += 1;
            due.push(id);
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs(jobs: &[(i64, &str)]) -> Vec<(JobId, String)> {
        jobs.iter().map(|(id, project)| (JobId(*id), (*project).to_owned())).collect()
    }

    #[test]
    fn a_long_queue_does_not_keep_other_projects_out() {
        let runnable = Runnable {
            running: jobs(&[(1, "a")]),
            queued: jobs(&[(2, "a"), (3, "a"), (8, "b"), (9, "b")]),
        };
        assert_eq!(Shares::default().due(runnable, &HashSet::new(), 2), [JobId(1), JobId(8)]);
    }

    #[test]
    fn projects_take_turns_at_a_single_slot() {
        let (mut shares, mut order) = (Shares::default(), Vec::new());
        let mut queued = jobs(&[(1, "a"), (2, "a"), (3, "b"), (4, "b"), (5, "c")]);
        while let [next] =
            shares.due(Runnable { running: Vec::new(), queued: queued.clone() }, &HashSet::new(), 1)
                [..]
        {
            queued.retain(|(id, _)| *id != next);
            order.push(next.0);
        }
        assert_eq!(order, [1, 3, 5, 2, 4]);
    }
}
