//! What a list or a search looked at.

use baton_history::{Catalog, Filter};

use crate::App;

/// Explains a short result where neither the filter nor the query does. The default explains nothing.
#[derive(Debug, Default)]
pub struct Coverage {
    /// This machine has no session at all.
    pub is_history_empty: bool,
    /// The caller is an agent that may read only its own project.
    pub is_own_project_only: bool,
    /// Freeing it is a twentieth of the time of `list`, so that is left to whoever holds the result.
    _catalog: Option<Catalog>,
}

impl App {
    pub(super) fn coverage(&self, found_nothing: bool, catalog: Option<Catalog>) -> Coverage {
        let has_no_session =
            || Catalog::discover(&self.env, &[]).list(&Filter::default(), Some(1)).is_empty();
        Coverage {
            is_history_empty: found_nothing && has_no_session(),
            is_own_project_only: self.is_inside_agent() && !self.settings.agents_read_all_projects(),
            _catalog: catalog,
        }
    }
}
