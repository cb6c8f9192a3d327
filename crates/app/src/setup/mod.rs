//! Adding baton to the agents, checking the installation, and running baton's service.

use baton_agents::install::Launch;

use crate::{App, AppError};

impl App {
    /// How agents and the service manager are to start this baton.
    pub fn launch(&self) -> Result<Launch, AppError> {
        Ok(Launch::new(&self.env, &crate::live::own_program()?)?)
    }
}
