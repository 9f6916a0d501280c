//! A graph as a page or as DOT. In both, a label stays text whatever it holds.

use std::fmt::Write;

use anyhow::Result;

use crate::protocol::insight::{EdgeKind, Graph, NodeKind};

/// In the order in which they need each other.
const MODULES: [&str; 5] = [
    include_str!("page/model.js"),
    include_str!("page/layout.js"),
    include_str!("page/painter.js"),
    include_str!("page/stage.js"),
    include_str!("page/main.js"),
];

/// One file that needs nothing else, and whose policy forbids it to load anything.
pub fn html(graph: &Graph) -> Result<String> {
    // The modules become one, in which their imports of each other have nothing left to do.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    // Inside a script element only `<` has a meaning to HTML. The data goes in last, so nothing in it is replaced.
    let data = serde_json::to_string(graph)?.replace('<', "\\u003c");
    let page = include_str!("page/page.html").replacen("/* STYLE */", include_str!("page/page.css"), 1);
    Ok(page.replacen("/* SCRIPT */", &script, 1).replacen("/* GRAPH */", &data, 1))
}

pub fn dot(graph: &Graph) -> Result<String> {
    let mut dot = "digraph brainbox {\n  overlap=false;\n  node [shape=box, style=rounded];\n".to_owned();
    for (cluster, name) in graph.clusters.iter().enumerate() {
        writeln!(dot, "  subgraph cluster_{cluster} {{\n    label={};", quoted(name))?;
        for (number, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.cluster == cluster) {
            let look = match node.kind {
                NodeKind::File => "",
                NodeKind::Query => ", shape=ellipse",
                NodeKind::Error => ", shape=ellipse, color=red",
            };
            writeln!(dot, "    n{number} [label={}{look}];", quoted(&node.label))?;
        }
        dot.push_str("  }\n");
    }
    for edge in &graph.edges {
        let look = match edge.kind {
            EdgeKind::Wormhole => "color=orange",
            EdgeKind::Lesson => "color=orange, style=dashed",
            EdgeKind::Partner => "dir=none",
            EdgeKind::Sequel => "style=dashed",
            EdgeKind::CoChange => "dir=none, color=gray",
        };
        writeln!(dot, "  n{} -> n{} [penwidth={:.2}, {look}];", edge.source, edge.target, 0.5 + 2.0 * edge.weight)?;
    }
    Ok(dot + "}\n")
}

/// Graphviz reads `\N` and `&lt;` even inside quotes.
fn quoted(label: &str) -> String {
    format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
