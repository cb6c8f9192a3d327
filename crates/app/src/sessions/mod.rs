//! Finding, reading and keeping sessions, on this machine or on a linked host.

mod all_hosts;
mod archive;
mod blame;
mod brief;
mod browse;
mod coverage;
mod list;
mod locate;
mod overview;
mod prune;
mod remote;
mod remote_events;
mod search;
mod show;
mod shown_event;
mod tasks;
mod viewer;

pub use archive::{ArchiveRequest, ForgetReport};
pub use blame::{BlameMatch, BlameReport, BlamedCommit, Evidence, WrittenLines};
pub use brief::BriefReport;
pub use browse::{BrowseQuery, Browser, RowGroup, TaskRow, TaskRows};
pub use coverage::Coverage;
pub use list::{ListRequest, SessionList};
pub(crate) use locate::Location;
pub use locate::{LocatedSession, NativeSession, SessionName};
pub use overview::{SessionOverview, TaskStop};
pub use prune::{PrunePlan, PruneResult};
pub use remote::HostOrigin;
pub(crate) use remote::{Remote, no_such_session};
pub use search::{SearchHit, SearchMatch, SearchQuery, SearchResults};
pub use show::{EventSelection, SessionDetails, ShowRequest, ShownKinds, ShownSession};
pub use shown_event::{ShownCall, ShownEvent, ShownImage, ShownResult};
pub use tasks::{by_task, project_of};
pub use viewer::{ViewedSession, Viewer, WholeSession};
