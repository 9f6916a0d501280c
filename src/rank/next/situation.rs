//! The session and the files that a request for `next` refers to.

use rustc_hash::FxHashSet;

use crate::index::FileId;
use crate::memory::Session;
use crate::memory::event::Cue;
use crate::protocol::NextRequest;
use crate::rank::Scope;

/// How many of the task's files count, most recent first.
pub const MAX_ANCHORS: usize = 8;

/// What the prediction starts from.
pub struct Situation<'a> {
    pub session: Option<&'a Session>,
    /// The task's files, most recent first.
    pub anchors: Vec<FileId>,
    pub used: FxHashSet<FileId>,
    pub task: Option<&'a Cue>,
}

impl<'a> Situation<'a> {
    pub fn of(scope: &Scope<'a>, request: &NextRequest) -> Self {
        let session = match &request.asker.session {
            None if request.paths.is_empty() => scope.network.latest_session(scope.tree),
            name => scope.session(name.as_deref()),
        };
        let named = request.paths.iter().filter_map(|path| scope.index.id_of(path.as_str()));
        let task = session.and_then(|session| Some(&session.task.query.as_ref()?.cue));
        // A file that the session has only read may be the very one that its change lacks.
        let session = if request.is_change { None } else { session };
        let visited = session.into_iter().flat_map(Session::task_visits).filter_map(|visit| scope.resolve(visit.file));
        let mut used = FxHashSet::default();
        let anchors = named.chain(visited).filter(|&file| used.insert(file)).collect();
        used.extend(session.iter().flat_map(|session| &session.visits).filter_map(|visit| scope.resolve(visit.file)));
        Self { session, anchors, used, task }
    }
}
