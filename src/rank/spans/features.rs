//! Gathers the features of a file's pieces, and works out those that come from a piece's shape and place.

use rustc_hash::FxHashMap;

use super::cut::{Piece, Shape};
use super::file::CutFile;
use super::lines::LineKind;
use super::wanted::Wanted;
use super::{names, words};
use crate::index::Role;
use crate::index::outline::Kind;
use crate::rank::features::{Place, Table};
use crate::rank::{Scope, flag, saturate};

const CONSTRUCTORS: [&str; 6] = ["__init__", "__new__", "new", "constructor", "init", "initialize"];
/// A trace is often from a version in which the lines stood a little elsewhere.
const FRAME_DRIFT_LINES: f32 = 15.0;

/// `frames` are the lines of this file that the query points to, the innermost first.
pub fn describe(scope: &Scope, file: &CutFile, wanted: &Wanted, frames: &[u32]) -> Table<Place, usize> {
    let mut table = Table::new((0..file.pieces.len()).collect());
    words::describe(file, wanted, &mut table);
    names::describe(file, wanted, &mut table);
    let key = scope.network.key(scope.path(file.id).as_str());
    let used: FxHashMap<&str, f32> =
        key.into_iter().flat_map(|key| scope.network.symbols(key)).map(|(name, used)| (name.as_str(), used)).collect();
    for (row, piece) in file.pieces.iter().enumerate() {
        let set = &mut |feature: Place, value: f32| table[(row, feature)] = value;
        describe_lines(file, piece, set);
        describe_definition(file, piece, set);
        let name = piece.definition.and_then(|position| file.name(position));
        set(Place::UsedBefore, name.and_then(|name| used.get(name)).map_or(0.0, |&used| saturate(used, 1.0)));
        let nearness = |&line: &u32| {
            let distance = piece.lines.first.saturating_sub(line).max(line.saturating_sub(piece.lines.last));
            (-(distance as f32) / FRAME_DRIFT_LINES).exp()
        };
        set(Place::Frame, frames.iter().map(nearness).fold(0.0, f32::max));
        set(Place::InnermostFrame, frames.first().map_or(0.0, nearness));
        set(Place::IsLast, flag(row + 1 == file.pieces.len()));
    }
    let role = scope.index.role(file.id);
    let facts = [
        (Place::PieceCount, (file.pieces.len() as f32).ln_1p() / 5.0),
        (Place::FileIsCode, flag(role.is(Role::CODE))),
        (Place::FileIsTest, flag(role.is(Role::TEST))),
        (Place::QueryIsOneLine, flag(wanted.query.is_one_line())),
    ];
    for (feature, value) in facts {
        table.fill(feature, |_| value);
    }
    table
}

fn describe_lines(file: &CutFile, piece: &Piece, set: &mut impl FnMut(Place, f32)) {
    let (mut code, mut comments, mut branches, mut imports) = (0.0f32, 0.0f32, 0.0f32, 0.0f32);
    for line in piece.lines.first..=piece.lines.last {
        match file.layout.kind(line) {
            LineKind::Blank | LineKind::Closing => {}
            LineKind::Comment => comments += 1.0,
            LineKind::Import => imports += 1.0,
            LineKind::Branch => branches += 1.0,
            LineKind::Annotation | LineKind::Other => code += 1.0,
        }
    }
    code += branches + imports;
    set(Place::CodeLines, code.ln_1p() / 3.0);
    set(Place::Branches, branches.ln_1p() / 2.0);
    set(Place::CommentShare, comments / (comments + code).max(1.0));
    set(Place::IsImports, flag(piece.shape == Shape::Stretch && imports > 0.0));
}

fn describe_definition(file: &CutFile, piece: &Piece, set: &mut impl FnMut(Place, f32)) {
    let Some(position) = piece.definition else { return };
    let definition = &file.definitions[position];
    let name = file.name(position).unwrap_or("");
    let owner = definition.parent.and_then(|parent| file.name(parent));
    let is_test = |name: &str| name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"));
    set(Place::IsFunction, flag(definition.kind == Kind::Function));
    set(Place::IsType, flag(matches!(definition.kind, Kind::Type | Kind::Block)));
    set(Place::IsValue, flag(definition.kind == Kind::Value));
    set(Place::IsBlock, flag(piece.shape == Shape::Block));
    set(Place::IsFirstBlock, flag(piece.shape == Shape::Block && piece.lines.holds(definition.line)));
    set(Place::IsConstructor, flag(CONSTRUCTORS.contains(&name) || owner == Some(name)));
    set(Place::IsPrivate, flag(name.starts_with('_') && !name.ends_with("__")));
    set(Place::IsTest, flag(is_test(name) || owner.is_some_and(is_test)));
    set(Place::IsNested, flag(definition.parent.is_some()));
}
