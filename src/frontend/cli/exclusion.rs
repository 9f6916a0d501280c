//! The agents that `export`, `import` and `sync` leave out.

use anyhow::Result;

use crate::engine::config::Config;
use crate::frontend::share::exchange::Excluded;
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Exclusion {
    /// Leave out this agent's events, as well as those that config.toml names
    #[arg(long, value_name = "NAME")]
    exclude_agent: Vec<String>,
}

impl Exclusion {
    /// Fails on a faulty configuration, which may have been meant to keep something private.
    pub fn resolve(self, location: &Location) -> Result<Excluded> {
        let configured = Config::load(&location.state_dir).checked()?.exclude_agents;
        Ok(Excluded::new(configured.into_iter().chain(self.exclude_agent)))
    }
}
