//! A route, and what it says of its handler.

use super::pattern::Pattern;

#[derive(Clone)]
pub struct Route {
    pub pattern: Pattern,
    /// Empty if it takes any.
    pub methods: Vec<&'static str>,
    pub line: u32,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The handler stands right there, or has no name to follow.
    Here,
    /// The function that a decorator stands above.
    Below,
    Named {
        /// A class, a module or a variable.
        owner: Option<String>,
        name: String,
    },
}

impl Target {
    pub fn named(owner: Option<&str>, name: &str) -> Self {
        Self::Named { owner: owner.map(str::to_owned), name: name.to_owned() }
    }

    /// By what follows the path in a table's row. Middleware comes first, so the last name is the handler.
    pub fn in_arguments(arguments: &str) -> Self {
        let is_inline = ["function", "func(", ") =>", "lambda ", "async "].iter().any(|mark| arguments.contains(mark));
        // What follows these names the route, or restricts it.
        let ends = ["name=", " as:", ")->", ").", ".as_view", "methods", "constraints:", " on:", " via:", "//"];
        let end = ends.iter().filter_map(|mark| arguments.find(mark)).min().unwrap_or(arguments.len());
        let words = arguments[..end].split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut names = words.filter(|word| !matches!(*word, "" | "class" | "to" | "element" | "component")).rev();
        match names.next() {
            Some(name) if !is_inline => Self::named(names.next(), name),
            _ => Self::Here,
        }
    }
}
