//! The routes that a file declares, by decorators or in a table, with the prefixes that the same file gives them.

use rustc_hash::FxHashMap;

use super::address::{METHODS, method_named};
use super::pattern::Pattern;
use super::resources;
use super::statement::{Argument, Statement, statements};
use super::target::{Route, Target};
use crate::base::rel_path::RelPath;
use crate::rank::lookup::seen::literals::is_name;

/// Calls that declare a route for any method.
const ROUTING: &str = "route path re_path url handle handlefunc all any match request api_route websocket add_url_rule";
/// Calls and options that put a prefix before other routes.
const PREFIXING: &str = "prefix url_prefix pathprefix basepath group mapgroup scope namespace use mount nest";
const CLIENTS: [&str; 6] = ["axios", "client", "http", "request", "fetch", "session"];

#[derive(Default)]
pub struct Declared {
    pub routes: Vec<Route>,
    /// The prefixes under which it puts other files' routes, each with the statement that names them.
    pub mounts: Vec<(Pattern, String)>,
}

#[derive(Default)]
struct Reader<'a> {
    declared: Declared,
    /// It has no code but routes, and so needs no brackets or slashes to mark them.
    is_table: bool,
    /// The prefixes of the blocks that are open, each with its indentation.
    blocks: Vec<(usize, Pattern)>,
    routers: FxHashMap<&'a str, Pattern>,
    class: Pattern,
    /// The remote procedure whose options are being read.
    procedure: Option<&'a str>,
    service: &'a str,
}

pub fn declared(path: &RelPath, text: &str) -> Declared {
    let is_table = path.as_str().contains("route") && matches!(path.extension(), "rb" | "ex" | "php");
    let mut reader = Reader { is_table, ..Reader::default() };
    for statement in statements(text) {
        reader.blocks.retain(|&(depth, _)| depth < statement.depth);
        if statement.is_decorator() {
            reader.read_decorator(&statement);
        } else {
            reader.read(&statement);
        }
    }
    reader.declared
}

impl<'a> Reader<'a> {
    fn read_decorator(&mut self, statement: &Statement<'a>) {
        let (receiver, name) = statement.callee();
        let name = name.to_ascii_lowercase();
        let verb = name.trim_start_matches("http").trim_end_matches("mapping");
        if method_named(verb).is_none() && !is_listed(ROUTING, verb) && verb != "controller" {
            return;
        }
        let argument =
            statement.arguments().find(|argument| is_listed("value path", argument.label) || argument.is_first);
        let path = argument.map_or("", |argument| argument.text);
        if let Some(class) = statement.decorated_class() {
            self.class = Pattern::parse(&path.replace("[controller]", &class.replace("Controller", "").to_lowercase()));
            return;
        }
        // `@patch("module.name")` is a mock.
        if receiver.is_empty() && path.contains('.') && !path.contains('/') {
            return;
        }
        let prefix = self.routers.get(receiver).unwrap_or(&self.class);
        let methods = method_named(verb).map_or_else(|| methods_in(statement.text), |method| vec![method]);
        let pattern = prefix.join(&Pattern::parse(path));
        self.declared.routes.push(Route { pattern, methods, line: statement.line, target: Target::Below });
    }

    fn read(&mut self, statement: &Statement<'a>) {
        self.read_procedure(statement);
        let outer = self.blocks.last().map(|(_, prefix)| prefix.clone()).unwrap_or_default();
        if self.is_table
            && let Some((routes, inner)) = resources::expand(statement, &outer)
        {
            self.declared.routes.extend(routes);
            self.blocks.push((statement.depth, inner));
            return;
        }
        for argument in statement.arguments() {
            let verb = argument.label.to_ascii_lowercase();
            let verb = verb.strip_prefix("map").filter(|rest| method_named(rest).is_some()).unwrap_or(&verb);
            if method_named(verb).is_none() && !is_listed(ROUTING, verb) && !is_listed(PREFIXING, verb) {
                continue;
            }
            // Go's `"GET /users"`.
            let (method, path) = match argument.text.split_once(' ') {
                Some((method, path)) => (method_named(method), path),
                None => (method_named(verb), argument.text),
            };
            let pattern = self.routers.get(argument.receiver).unwrap_or(&outer).join(&Pattern::parse(path));
            let has_children = argument.after.contains("include(") || argument.after.contains(".Router)");
            if is_listed(PREFIXING, verb) || has_children {
                self.add_prefix(statement, pattern);
                return;
            }
            let is_page = verb == "path" && statement.names_component();
            let is_django = is_listed("path re_path url", verb) && statement.callee() == ("", verb);
            let is_handed = argument.after.starts_with([',', ')']) && statement.callee().0 == argument.receiver;

            let is_call = path.starts_with('/') && is_handed && (!is_request(&argument) || verb.starts_with("handle"));
            let target = match self.procedure {
                Some(procedure) => Target::named(None, procedure),
                None if is_page => statement.component(),
                None if self.is_table || is_django || is_call => Target::in_arguments(argument.after),
                None => continue,
            };
            if method.is_none() && statement.opens_block() {
                self.blocks.push((statement.depth, pattern.clone()));
            }
            let route = Route { pattern, methods: Vec::from_iter(method), line: statement.line, target };
            self.add_route(route, argument.after);
            return;
        }
    }

    /// gRPC and Connect serve every procedure at `/package.Service/Procedure`.
    fn read_procedure(&mut self, statement: &Statement<'a>) {
        let mut words = statement.text.split(|c| !is_name(c));
        match (words.next(), words.next()) {
            (Some("service"), Some(name)) => self.service = name,
            (Some("rpc"), Some(name)) if !self.service.is_empty() => {
                self.procedure = Some(name);
                let (pattern, target) =
                    (Pattern::parse(&format!("*{}/{name}", self.service)), Target::named(None, name));
                self.declared.routes.push(Route { pattern, methods: Vec::new(), line: statement.line, target });
            }
            _ => {}
        }
    }

    fn add_prefix(&mut self, statement: &Statement<'a>, prefix: Pattern) {
        match statement.assigned() {
            Some(router) => {
                self.routers.insert(router, prefix);
            }
            None => {
                self.declared.mounts.push((prefix.clone(), statement.text.to_owned()));
                self.blocks.push((statement.depth, prefix));
            }
        }
    }

    /// A route without a method may be followed by a handler for each: `route("/a", get(show).post(save))`.
    fn add_route(&mut self, route: Route, after: &str) {
        if !route.methods.is_empty() {
            return self.declared.routes.push(route);
        }
        let before = self.declared.routes.len();
        for method in METHODS {
            let call = format!("{}(", method.to_ascii_lowercase());
            if let Some((_, rest)) = after.split_once(&call).filter(|(start, _)| !start.ends_with(is_name)) {
                let target = Target::in_arguments(rest.split_inclusive(')').next().unwrap_or(rest));
                self.declared.routes.push(Route { methods: vec![method], target, ..route.clone() });
            }
        }
        if self.declared.routes.len() == before {
            self.declared.routes.push(Route { methods: methods_in(after), ..route });
        }
    }
}

/// `client.get("/users")` and `api.post("/users", { name })` ask for a route, and declare none.
fn is_request(argument: &Argument) -> bool {
    let receiver = argument.receiver.to_ascii_lowercase();
    let next = argument.after.trim_start_matches([',', ' ']);
    let is_data = next.starts_with(['&', '{']) && !next.contains("=>") && !next.contains("function");
    is_data || CLIENTS.iter().any(|client| receiver.contains(client))
}

/// As in `methods=["GET", "POST"]`, `RequestMethod.PUT` or `http.MethodPut`.
fn methods_in(text: &str) -> Vec<&'static str> {
    let options = text.find("ethod").map_or("", |at| &text[at..]);
    options.split(|c| !is_name(c)).filter_map(|word| method_named(word.trim_start_matches("Method"))).collect()
}

fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}
