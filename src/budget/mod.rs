//! Money: what calls cost, who may spend how much, and what was spent.
//!
//! A call's worst case is held against every limit that applies before the call is made,
//! so spent plus held never passes a cap, however many calls run at once.

mod alerts;
pub mod amount;
mod bank;
mod book;
pub mod budgets;
pub mod grants;
pub mod ledger;
pub mod limits;
pub mod prices;
pub mod report;
pub mod reported;
mod scope;
pub mod scorecard;
pub mod table;
#[cfg(test)]
mod tests;

pub use amount::{Amount, Period};
pub use bank::{Bank, Hold, Shortfall};
pub use book::Want;
pub use ledger::{Bill, Charge, Precision};
pub use limits::Limit;
pub use prices::{Price, Usage};
pub use scope::{Payer, Scope};
