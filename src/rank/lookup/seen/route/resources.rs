//! The rows of Rails's, Phoenix's and Laravel's tables that stand for several routes, or name them by a symbol.

use super::address::method_named;
use super::pattern::Pattern;
use super::statement::Statement;
use super::target::{Route, Target};
use crate::rank::lookup::seen::literals::is_name;

/// The methods and the path of each action, with its name in Rails and in Laravel.
const ACTIONS: [(&[&str], &str, &str, &str); 7] = [
    (&["GET"], "", "index", "index"),
    (&["POST"], "", "create", "store"),
    (&["GET"], "new", "new", "create"),
    (&["GET"], "*", "show", "show"),
    (&["GET"], "*/edit", "edit", "edit"),
    (&["PUT", "PATCH"], "*", "update", "update"),
    (&["DELETE"], "*", "destroy", "destroy"),
];

/// The routes of such a row, and the prefix of those in its block.
pub fn expand(statement: &Statement, outer: &Pattern) -> Option<(Vec<Route>, Pattern)> {
    let (receiver, call) = statement.callee();
    let (_, rest) = statement.text.split_once(call)?;
    let name = rest.split(|c| !is_name(c) && c != '-').find(|word| !word.is_empty())?;
    let own = outer.join(&Pattern::parse(name));
    let route = |pattern, methods: &[&'static str], target| Route {
        pattern,
        methods: methods.to_vec(),
        line: statement.line,
        target,
    };
    match call {
        "namespace" => Some((Vec::new(), own)),
        "collection" => Some((Vec::new(), outer.without_last())),
        "resources" | "resource" | "apiResource" => {
            let is_laravel = !receiver.is_empty();
            let is_single = call == "resource" && !is_laravel;
            let controller = rest.split(|c| !is_name(c)).find(|word| word.ends_with("Controller")).unwrap_or(name);
            let actions = ACTIONS.iter().filter(|(_, _, action, _)| !is_single || *action != "index");
            let routes = actions.map(|&(methods, path, in_rails, in_laravel)| {
                let action = if is_laravel { in_laravel } else { in_rails };
                let path = if path == "new" { action } else { path };
                let path = if is_single { path.trim_start_matches('*') } else { path };
                route(own.join(&Pattern::parse(path)), methods, Target::named(Some(controller), action))
            });
            Some((routes.collect(), own.join(&Pattern::parse(if is_single { "" } else { "*" }))))
        }
        // `get :preview`, an action of the resource around it.
        _ if rest.starts_with(" :") => {
            let pattern =
                if rest.contains(":collection") { outer.without_last().join(&Pattern::parse(name)) } else { own };
            let target = Target::named(outer.last_literal(), name);
            Some((vec![route(pattern, &[method_named(call)?], target)], outer.clone()))
        }
        _ => None,
    }
}
