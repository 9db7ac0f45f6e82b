//! Asks on the terminal. Where there is none, a question becomes an error that names its flag.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use dialoguer::{Input, Password, Select};

pub struct Questions {
    pub can_ask: bool,
}

impl Questions {
    pub fn new(never_ask: bool) -> Self {
        Self {
            can_ask: !never_ask
                && std::io::stdin().is_terminal()
                && std::io::stderr().is_terminal(),
        }
    }

    pub fn text(&self, question: &str, otherwise: &str) -> Result<String> {
        ensure!(self.can_ask, "{otherwise}");
        Ok(Input::<String>::new()
            .with_prompt(question)
            .allow_empty(true)
            .interact_text()?
            .trim()
            .to_owned())
    }

    pub fn secret(&self, question: &str, otherwise: &str) -> Result<String> {
        ensure!(self.can_ask, "{otherwise}");
        Ok(Password::new().with_prompt(question).interact()?)
    }

    /// The first option is the default, and is taken without asking if it is alone or nobody can be asked.
    pub fn pick(&self, question: &str, options: &[String]) -> Result<usize> {
        if !self.can_ask || options.len() < 2 {
            return Ok(0);
        }
        Ok(Select::new()
            .with_prompt(question)
            .items(options)
            .default(0)
            .max_length(15)
            .interact()?)
    }
}
