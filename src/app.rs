//! What a running service's parts share.

use std::sync::Arc;

use crate::budget::Bank;
use crate::config::Config;
use crate::gateway::Gateway;
use crate::runner::Sandbox;
use crate::store::Store;
use crate::throttle::Throttle;

pub struct App {
    pub config: Config,
    pub store: Store,
    pub bank: Bank,
    pub gateway: Arc<Gateway>,
    pub sandbox: Sandbox,
    pub throttle: Throttle,
}
