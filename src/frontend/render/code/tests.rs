//! How a budget is spent, on answers that are made up so that no change of ranking bears on them.

use serde_json::Value;
use tempfile::TempDir;

use super::*;
use crate::protocol::{Lines, Tier};

/// A folder with the files `0.py` to `9.py`, of 300 lines each.
fn workspace() -> (TempDir, Location) {
    let folder = tempfile::tempdir().unwrap();
    for file in 0..10 {
        let text: String = (1..=300).map(|line| format!("    step_{line}(of_file={file})\n")).collect();
        std::fs::write(folder.path().join(format!("{file}.py")), text).unwrap();
    }
    let location = Location::discover(Some(folder.path())).unwrap();
    (folder, location)
}

fn span(first: u32, last: u32, confidence: f32) -> Span {
    let (lines, focus, symbol) = (Lines { first, last }, first.midpoint(last), Some(format!("at_{first}")));
    Span { lines, symbol, confidence, focus, column: None, preview: None, within: None, is_exact: false }
}

fn exact(first: u32, last: u32, confidence: f32) -> Span {
    Span { is_exact: true, ..span(first, last, confidence) }
}

fn answer(files: Vec<Vec<Span>>) -> Answer {
    let hit = |(file, spans): (usize, Vec<Span>)| Hit {
        path: RelPath::new(&format!("{file}.py")).unwrap(),
        confidence: spans.iter().map(|span| span.confidence).sum(),
        spans,
        generated: false,
        why: Vec::new(),
        explanation: None,
    };
    Answer { tier: Some(Tier::Search), hits: files.into_iter().enumerate().map(hit).collect(), ..Answer::default() }
}

/// The reply's own lines.
fn outline(answer: &Answer, budget: usize) -> Vec<String> {
    let (_folder, location) = workspace();
    let reply = text(answer, None, &location, budget, Palette::Plain);
    reply.lines().filter(|line| !line.is_empty() && !line.contains('\t')).map(str::to_owned).collect()
}

#[test]
fn a_sure_answer_is_short_and_an_unsure_one_shows_more() {
    let with_best = |best| answer(vec![vec![span(50, 60, best), span(1, 9, 0.04)], vec![span(1, 9, 0.004)]]);
    assert_eq!(outline(&with_best(0.9), 2000), ["0.py:50-60 at_50 90%", "Other places:", "0.py:1-9 at_1 4%"]);
    assert_eq!(outline(&with_best(0.2), 2000), ["0.py:50-60 at_50 20%", "0.py:1-9 at_1 4%"]);
    assert_eq!(outline(&answer(vec![vec![span(1, 9, 0.001)], vec![span(1, 9, 0.0)]]), 2000), ["0.py:1-9 at_1 0%"]);
}

#[test]
fn the_likeliest_block_comes_first_unless_it_continues_another() {
    let block = |span| Span { within: Some(Lines { first: 47, last: 200 }), ..span };
    let answer = answer(vec![
        vec![block(span(50, 52, 0.5)), span(44, 46, 0.1), block(span(47, 49, 0.08))],
        vec![span(1, 3, 0.2)],
    ]);
    let headings = outline(&answer, 2000);
    let shares: Vec<&str> =
        headings.iter().filter_map(|line| line.split(' ').find(|word| word.ends_with('%'))).collect();
    assert_eq!(shares, ["8%", "50%", "20%", "10%"]);
}

#[test]
fn exact_places_come_first_and_are_all_named() {
    let found = answer(vec![vec![span(1, 9, 0.6)], vec![exact(1, 41, 0.001)]]);
    assert_eq!(outline(&found, 2000), ["1.py:19-23 at_1 0% (exact, cut from 1-41)", "0.py:1-9 at_1 60%"]);
    let crowd = answer((0..10).map(|_| (0..4).map(|n| exact(n * 70 + 1, n * 70 + 60, 0.02)).collect()).collect());
    assert_eq!(outline(&crowd, 700).iter().filter(|line| line.contains("(exact")).count(), 40);
}

#[test]
fn it_says_what_is_cut_what_is_a_part_and_what_no_file_holds() {
    let block = Span { within: Some(Lines { first: 1, last: 300 }), ..span(101, 180, 0.9) };
    let found = Answer { absent: vec!["redis".into()], ..answer(vec![vec![block]]) };
    let lines = outline(&found, 100);
    assert_eq!(lines[0], "(no file holds: redis)");
    assert!(lines[1].starts_with("0.py:13") && lines[1].ends_with("(cut from 101-180, part of 1-300)"), "{lines:?}");
    assert_eq!(outline(&found, 30)[1..], ["0.py:101-180 at_101 90%", "(no room for code in 30 tokens)"]);
}

#[test]
fn every_budget_is_kept_and_mostly_used() {
    let (_folder, location) = workspace();
    let found = answer((0..10).map(|_| vec![span(1, 80, 0.05), exact(90, 120, 0.03), span(200, 204, 0.02)]).collect());
    for budget in (120..4000).step_by(193) {
        let (text, json) =
            (text(&found, None, &location, budget, Palette::Plain), json(&found, &location.root, budget));
        for size in [text.len(), json.len()] {
            assert!(size <= 3 * budget && (budget < 500 || size > 2 * budget), "{size} bytes for {budget} tokens");
        }
        for result in serde_json::from_str::<Value>(&json).unwrap()["results"].as_array().unwrap() {
            let file = std::fs::read_to_string(location.root.join(result["path"].as_str().unwrap())).unwrap();
            let file: Vec<&str> = file.split_inclusive('\n').collect();
            assert_eq!(result["end_line"], result["spans"][0]["end_line"]);
            for span in result["spans"].as_array().unwrap().iter().filter(|span| span.get("text").is_some()) {
                let [first, last] = ["line", "end_line"].map(|key| span[key].as_u64().unwrap() as usize);
                assert_eq!(span["text"], file[first - 1..last].concat());
            }
        }
    }
}
