//! Hook tables, which have one shape on all hosts: events, then groups, then commands.

use super::settings::Setting;
use crate::source::Located;
use crate::syntax::Node;

pub struct Hook<'a> {
    pub event: &'a str,
    /// The tools that it is limited to, if any.
    pub matcher: Option<&'a str>,
    pub handler: &'a Node,
    pub command: Located<String>,
}

pub fn commands(hooks: Setting<'_>) -> Vec<Hook<'_>> {
    let mut found = Vec::new();
    for event in hooks.node().entries() {
        for group in event.node.items() {
            let matcher =
                group.get("matcher").and_then(Node::as_str).filter(|matcher| !matches!(*matcher, "" | "*" | ".*"));
            for handler in group.get("hooks").map_or(std::slice::from_ref(group), Node::items) {
                let Some(entry) = handler.entry("command").or_else(|| handler.entry("bash")) else { continue };
                let command = hooks.document.place(entry).holding(entry.node.display().into_owned());
                found.push(Hook { event: &event.key, matcher, handler, command });
            }
        }
    }
    found
}
