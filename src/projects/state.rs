//! A project's lifecycle, as a table of moves. No I/O.

use serde::{Deserialize, Serialize};

use crate::text::Text;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
#[schema(as = ProjectState)]
pub enum State {
    Planning,
    Ready,
    Running,
    Paused,
    Maintenance,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Propose,
    Withdraw,
    Run,
    Settle,
    /// It was resumed, and has no plan to run.
    Idle,
    Pause,
    Resume,
    Close,
    Reopen,
}

/// What the project's plans call for.
#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub struct Standing {
    pub has_waiting_plan: bool,
    pub has_open_tasks: bool,
    pub has_summary: bool,
}

impl Move {
    /// Its name in the audit log, the states that it is made from, and the one that it leads to.
    pub fn rule(self) -> (&'static str, &'static [State], State) {
        use State::*;
        match self {
            Self::Propose => ("propose", &[Planning, Maintenance], Ready),
            Self::Withdraw => ("withdraw", &[Ready], Planning),
            Self::Run => ("run", &[Planning, Ready, Maintenance], Running),
            Self::Settle => ("settle", &[Planning, Ready, Running], Maintenance),
            Self::Idle => ("idle", &[Running], Planning),
            Self::Pause => ("pause", &[Planning, Ready, Running, Maintenance], Paused),
            Self::Resume => ("resume", &[Paused], Running),
            Self::Close => ("close", &[Planning, Ready, Running, Paused, Maintenance], Closed),
            Self::Reopen => ("reopen", &[Maintenance, Closed], Planning),
        }
    }
}

impl State {
    pub fn after(self, made: Move) -> Option<Self> {
        let (_, from, to) = made.rule();
        from.contains(&self).then_some(to)
    }

    /// The move that the project makes by itself. Only a person ends a pause or a closure.
    pub fn due(self, standing: Standing) -> Option<Move> {
        let Standing { has_waiting_plan, has_open_tasks, has_summary } = standing;
        let wanted = match self {
            _ if has_open_tasks => Move::Run,
            Self::Running if has_summary => Move::Settle,
            Self::Running => Move::Idle,
            _ if has_waiting_plan && !has_summary => Move::Propose,
            Self::Planning | Self::Ready if has_summary => Move::Settle,
            Self::Planning | Self::Ready | Self::Paused | Self::Maintenance | Self::Closed => {
                Move::Withdraw
            }
        };
        self.after(wanted).map(|_| wanted)
    }

    /// Its light and its name.
    pub fn text(self) -> Text {
        text!("project-state", state = format!("{self:?}").to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::State::*;
    use super::*;

    #[test]
    fn left_alone_a_project_comes_to_rest_where_its_plans_say() {
        for start in [Planning, Ready, Running, Paused, Maintenance, Closed] {
            for bits in 0..8 {
                let [has_waiting_plan, has_open_tasks, has_summary] =
                    [1, 2, 4].map(|bit| bits & bit != 0);
                let standing = Standing { has_waiting_plan, has_open_tasks, has_summary };
                let path =
                    std::iter::successors(Some(start), |state| state.after(state.due(standing)?));
                let path: Vec<_> = path.take(4).collect();
                let expected = match start {
                    Paused | Closed => start,
                    _ if has_open_tasks => Running,
                    _ if has_summary => Maintenance,
                    _ if has_waiting_plan => Ready,
                    Maintenance => Maintenance,
                    _ => Planning,
                };
                assert!(path.len() < 4 && path.last() == Some(&expected), "{standing:?}: {path:?}");
            }
        }
    }
}
