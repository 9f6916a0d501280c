//! Reads the clients' JSON, in which any field may be missing or of another type than it was in the last release.

use serde_json::Value;

/// The first of these fields that holds some text.
pub fn text<'a>(object: &'a Value, fields: &[&str]) -> Option<&'a str> {
    fields.iter().filter_map(|field| object[field].as_str()).find(|text| !text.is_empty())
}

/// The items of a list. Anything else has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a message: a string, or a list of parts, of which those that a program added are left out.
pub fn message_text(content: &Value) -> String {
    let parts = items(content).iter().filter(|part| part["synthetic"] != true);
    let texts = content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str()));
    texts.collect::<Vec<_>>().join("\n")
}
