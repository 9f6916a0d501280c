//! Says under which kind a listing folds a file.

use crate::index::Role;
use crate::protocol::Bulk;

/// A file of several kinds goes under the first.
const KINDS: [(Role, Bulk); 8] = [
    (Role::VENDORED, Bulk::Vendored),
    (Role::SOURCE_LANGUAGE, Bulk::SourceLanguage),
    (Role::TRANSLATION, Bulk::Translation),
    (Role::GENERATED, Bulk::Generated),
    (Role::SNAPSHOT, Bulk::Snapshot),
    (Role::LOG, Bulk::Log),
    (Role::DATA, Bulk::Data),
    (Role::DRAWING, Bulk::Drawing),
];

/// None for a file that is not `Role::BULK`.
pub fn of(role: Role) -> Option<Bulk> {
    KINDS.iter().find(|(kind, _)| role.is(*kind)).map(|(_, bulk)| *bulk)
}
