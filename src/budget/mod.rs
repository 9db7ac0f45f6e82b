//! Money: what calls cost, who may spend how much, and what was spent.
//!
//! A call's worst case is held against every limit that applies before the call is made,
//! so spent plus held never passes a cap, however many calls run at once.

mod bank;
mod book;
pub mod grants;
pub mod ledger;
pub mod prices;
pub mod reported;
mod table;

pub use bank::{Bank, Hold, Shortfall};
pub use book::{Limit, Period, Want};
pub use grants::{Payer, Scope};
pub use ledger::{Bill, Charge, Precision};
pub use prices::{Price, Usage};
