//! An answer as JSON.

use serde_json::{Value, json};

use crate::protocol::{Answer, Hit, Precedent, Span};

/// The documented form of `find --json` and `next --json`. Fields may be added, and never removed.
pub fn json(answer: &Answer) -> Value {
    let mut object = json!({});
    if let Some(tier) = answer.tier {
        object["tier"] = tier.name().into();
    }
    object["confidence"] = rounded(answer.confidence).into();
    object["complete"] = answer.note.is_none().into();
    if let Some(note) = &answer.note {
        object["note"] = note.as_str().into();
    }
    object["more"] = answer.more.into();
    if answer.tier.is_some() {
        object["absent"] = json!(answer.absent);
    }
    object["results"] = answer.hits.iter().map(hit_json).collect();
    if answer.tier.is_some() {
        object["commits"] = answer.commits.iter().map(commit_json).collect();
    }
    object
}

fn commit_json(commit: &Precedent) -> Value {
    let files = commit.files.iter().map(|file| String::from_utf8_lossy(&file.to_bytes()).into_owned());
    json!({"id": commit.id, "subject": commit.subject, "files": files.collect::<Value>()})
}

fn hit_json(hit: &Hit) -> Value {
    let bytes = hit.path.to_bytes();
    let mut object = json!({
        "path": String::from_utf8_lossy(&bytes),
        "line": hit.lines().map(|lines| lines.first),
        "end_line": hit.lines().map(|lines| lines.last),
        "symbol": hit.symbol(),
        "confidence": rounded(hit.confidence),
        "generated": hit.generated,
        "why": hit.why,
        "preview": hit.preview(),
        "spans": hit.spans.iter().map(span_json).collect::<Value>(),
    });
    if std::str::from_utf8(&bytes).is_err() {
        object["path_bytes"] = bytes.to_vec().into();
    }
    if let Some(explanation) = &hit.explanation {
        let features = explanation.features.iter();
        let features = features.map(|f| json!({"name": f.name, "value": rounded(f.value), "share": rounded(f.share)}));
        object["explain"] = json!({
            "score": rounded(explanation.score),
            "features": features.collect::<Value>(),
            "activation": explanation.activation,
        });
    }
    object
}

fn span_json(span: &Span) -> Value {
    json!({
        "line": span.lines.first,
        "end_line": span.lines.last,
        "symbol": span.symbol,
        "confidence": rounded(span.confidence),
    })
}

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0
}
