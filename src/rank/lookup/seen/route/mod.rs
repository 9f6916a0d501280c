//! From an address to the handler of its route.
//!
//! A route's prefix is often declared far from it, so a route has to fit only the end of the address. The segments
//! before that count for it if its file's path or a mount accounts for them, and against it otherwise.

mod address;
mod declared;
mod folders;
mod handler;
mod pattern;
mod resources;
mod statement;
mod target;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::text;
use crate::index::gram_query::GramQuery;
use crate::index::{FileId, Marks, Role};
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::{Scope, flag};
use address::Address;
use handler::Wanted;
use pattern::Pattern;
use target::{Route, Target};

const MAX_READ_FILES: usize = 40;
const MAX_READ_BYTES: usize = 2 << 20;
const MAX_ROUTES: usize = 4;
/// What a skipped segment adds to a fit, in which a literal one is worth 1.
const ACCOUNTED_FOR: f32 = 0.8;
const UNACCOUNTED_FOR: f32 = -0.5;
/// The same path is often both a page and, in another table, a part of the API.
const SAME_SIDE: f32 = 0.3;
/// A folder of routes is often a prefix, so one that the address does not name may be the wrong one.
const IN_NAMED_FOLDER: f32 = 0.15;
const OTHER_METHOD: f32 = -1.0;
/// For the very method that was given, or for `GET` if none was.
const SAME_METHOD: f32 = 0.1;
const MIN_SCORE: f32 = 0.5;
/// A route that fits this much worse than the best is not offered.
const MAX_LAG: f32 = 0.25;
/// Of a table's row, beside the handler that it names.
const ROW_WEIGHT: f32 = 0.3;
const ROUTE_HOMES: [&str; 8] = ["rout", "urls", "controller", "handler", "endpoint", "server", "views", ".proto"];

pub fn look_up(scope: &Scope, text: &str) -> Option<Lead> {
    let address = Address::within(text)?;
    let Gathered { routes, mounts } = Gathered::near(scope, &address);
    let scored = routes
        .iter()
        .filter_map(|(file, route)| Some((score(&address, route, scope.path(*file).as_str(), &mounts)?, *file, route)));
    let mut scored: Vec<(f32, FileId, &Route)> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| scope.path(a.1).cmp(scope.path(b.1))));
    let best = scored.first()?.0;

    let mut members: Vec<Member> = Vec::new();
    for &(score, file, route) in scored.iter().take_while(|(score, ..)| best - score <= MAX_LAG).take(MAX_ROUTES) {
        for new in members_of(scope, &address, file, route) {
            match members.iter_mut().find(|member| member.file == new.file) {
                // Places of one file are ordered by the query's words, which cannot tell one method from another.
                Some(_) => {}
                None => members.push(Member { weight: new.weight * 0.01f32.powf(best - score), ..new }),
            }
        }
    }
    Lead::new(Claim::IsLiteral, members).map(Lead::in_own_order)
}

/// The handler, and after it the row that names it.
fn members_of(scope: &Scope, address: &Address, file: FileId, route: &Route) -> Vec<Member> {
    let method = route.methods.iter().copied().find(|&own| address.method.is_none_or(|given| given == own));
    let path = format!("/{}", address.segments.join("/"));
    let request = method.map_or(path.clone(), |method| format!("{method} {path}"));
    let place = if route.line > 0 { Some(Pointer::Line { line: route.line, column: None }) } else { None };
    let Target::Named { owner, name } = &route.target else {
        let function = if route.target == Target::Below { handler::decorated(scope, file, route.line) } else { None };
        let place = function.or(place);
        return vec![Member::new(file, 1.0, format!("handles {request}")).at(place)];
    };
    let method = address.method.unwrap_or("GET");
    let wanted = Wanted { table: file, owner: owner.as_deref(), name, method, segments: &address.segments };
    let handler = wanted.resolve(scope);
    let weight = if handler.is_some() { ROW_WEIGHT } else { 1.0 };
    let handler = handler.map(|(file, place)| Member::new(file, 1.0, format!("handles {request}")).at([place]));
    handler.into_iter().chain([Member::new(file, weight, format!("routes {request}")).at(place)]).collect()
}

fn score(address: &Address, route: &Route, path: &str, mounts: &[(Pattern, String)]) -> Option<f32> {
    let fit = route.pattern.fit(&address.segments)?;
    let own_words = text::terms(path.rsplit_once('.').map_or(path, |(start, _)| start));
    let is_accounted_for = |segment: &str| {
        let is_mounted = |(prefix, statement): &(Pattern, String)| {
            let is_own = |word: &String| {
                own_words.contains(word)
                    && !ROUTE_HOMES.iter().any(|home| home.contains(word.as_str()) || word.contains(home))
            };
            prefix.has(segment) && text::terms(statement).iter().any(is_own)
        };
        text::terms(segment).first().is_some_and(|word| own_words.contains(word)) || mounts.iter().any(is_mounted)
    };
    let skipped = &address.segments[..fit.skipped];
    let telling = skipped.iter().filter(|segment| is_telling(segment));
    let (accounted, unaccounted): (Vec<&str>, Vec<&str>) = telling.partition(|segment| is_accounted_for(segment));
    // `/{id}` fits every address, and is this one's only under the right prefix.
    let is_anchored = fit.literals > 0 || skipped.last().is_some_and(|last| accounted.contains(last));
    if !is_anchored || unaccounted.len() > 1 {
        return None;
    }
    let is_api = own_words.iter().any(|word| word == "api") && !route.pattern.has("api");
    let by_api = match (skipped.contains(&"api"), is_api) {
        (true, true) => SAME_SIDE,
        (false, true) => -SAME_SIDE,
        (true, false) if route.line == 0 => return None,
        (false, false) if skipped.is_empty() => SAME_SIDE,
        _ => 0.0,
    };
    let by_method = match address.method {
        _ if route.methods.contains(&address.method.unwrap_or("GET")) => SAME_METHOD,
        Some(_) if !route.methods.is_empty() => OTHER_METHOD,
        None if route.methods.is_empty() => SAME_METHOD,
        _ => 0.0,
    };
    let by_path = fit.score + ACCOUNTED_FOR * accounted.len() as f32 + UNACCOUNTED_FOR * unaccounted.len() as f32;
    let folder = text::terms(path.rsplit('/').nth(1).unwrap_or(""));
    let is_in_named_folder =
        address.segments.iter().any(|segment| is_telling(segment) && text::terms(segment) == folder);
    Some(by_path + by_api + by_method + IN_NAMED_FOLDER * flag(is_in_named_folder)).filter(|&score| score >= MIN_SCORE)
}

/// Not an id, a version, a language or the usual prefix, any of which may stand before any route.
fn is_telling(segment: &str) -> bool {
    segment.len() > 2 && segment != "api" && !segment.contains(|c: char| c.is_ascii_digit() || "{:<[".contains(c))
}

/// The routes that may fit an address.
#[derive(Default)]
struct Gathered {
    routes: Vec<(FileId, Route)>,
    mounts: Vec<(Pattern, String)>,
}

impl Gathered {
    fn near(scope: &Scope, address: &Address) -> Self {
        let (mut gathered, mut read) = (Self::default(), 0);
        for file in likely_declarers(scope, address) {
            let Some(text) = scope.text(file) else { continue };
            let declared = declared::declared(scope.path(file), &text);
            gathered.routes.extend(declared.routes.into_iter().map(|route| (file, route)));
            gathered.mounts.extend(declared.mounts);
            read += text.len();
            if read > MAX_READ_BYTES {
                break;
            }
        }
        // A folder's route has no prefix from elsewhere, but for the application's own.
        let fits = |route: &Route| {
            route.pattern.fit(&address.segments).is_some_and(|fit| fit.skipped <= 1 && fit.literals > 0)
        };
        for file in folders::candidates(scope.index) {
            if let Some(route) = folders::route_of(scope.path(file)).filter(fits)
                && is_written(scope.index.role(file))
            {
                let routes = folders::by_method(route, &scope.text(file).unwrap_or_default());
                gathered.routes.extend(routes.into_iter().map(|route| (file, route)));
            }
        }
        gathered
    }
}

/// The files that have most of the address's segments, in the ways in which routes spell them.
fn likely_declarers(scope: &Scope, address: &Address) -> Vec<FileId> {
    static DECLARATION: LazyLock<[GramQuery; 10]> = LazyLock::new(|| {
        [
            "Route",
            "router.",
            "Mapping(",
            "@Controller",
            "HandleFunc(",
            "urlpatterns",
            "routes.draw",
            "api.http",
            "@app.",
            ".GET(\"",
        ]
        .map(|mark| GramQuery::literal(mark.as_bytes()))
    });
    let mut scores: FxHashMap<FileId, f32> = FxHashMap::default();
    for segment in &address.segments {
        let as_path = GramQuery::literal(format!("/{segment}").as_bytes());
        let Some(term) = text::terms(segment).into_iter().min_by_key(|term| scope.index.frequency(term)) else {
            continue;
        };
        let postings = scope.index.postings(&term);
        let rarity = scope.index.rarity(postings.len());
        let spellers: Vec<FileId> = scope.index.filtered(&as_path).map(|(file, _)| file).collect();
        for posting in postings {
            let is_named = posting.marks.has(Marks::IN_FILE_NAME) || posting.marks.has(Marks::IN_FOLDER);
            let is_spelled = spellers.binary_search(&posting.file).is_ok();
            *scores.entry(posting.file).or_default() += rarity * (1.0 + flag(is_named || is_spelled));
        }
    }
    let shortlist = scope.best_allowed(scores, 50 * MAX_READ_FILES, |file| {
        let role = scope.index.role(file);
        is_written(role) && (role.is(Role::CODE) || scope.path(file).extension() == "proto")
    });
    let raised = shortlist.into_iter().map(|(file, score)| {
        let path = scope.path(file).as_str().to_ascii_lowercase();
        let is_at_home = ROUTE_HOMES.iter().any(|home| path.contains(home));
        let declares = scope.index.filter(file).is_some_and(|held| DECLARATION.iter().any(|mark| held.passes(mark)));
        (file, score * (1.0 + flag(is_at_home)) * (1.0 + 2.0 * flag(declares)))
    });
    scope.best(raised, MAX_READ_FILES).into_iter().map(|(file, _)| file).collect()
}

fn is_written(role: Role) -> bool {
    !role.is(Role::TEST) && !role.is(Role::FOREIGN)
}
