//! Which lines `sed`, `awk`, `head` and `tail` select.

use crate::frontend::agents::tool_event::Span;

/// The lines that the commands of a `sed` script address by number. None if any is addressed otherwise.
pub fn sed_addresses(script: &str) -> Option<Vec<Span>> {
    let mut spans = Vec::new();
    for command in script.split([';', '\n']).map(str::trim).filter(|command| !command.is_empty()) {
        let (first, rest) = leading_number(command)?;
        let (span, rest) = match rest.strip_prefix(',').map(str::trim_start) {
            None => (Span::Lines(first, first), rest),
            Some(end) if end.starts_with('$') => (Span::From(first), &end[1..]),
            Some(end) => {
                let (number, rest) = leading_number(end.trim_start_matches('+'))?;
                let last = if end.starts_with('+') { first.saturating_add(number) } else { number };
                (Span::Lines(first, last.max(first)), rest)
            }
        };
        match rest.trim_start().chars().next()? {
            'q' => {}
            'p' | 'd' => spans.push(span),
            // What follows is the command's own text, in which a `;` or a line end separates nothing.
            'a' | 'c' | 'i' | 'r' | 's' | '{' => {
                spans.push(span);
                break;
            }
            _ => return None,
        }
    }
    Some(spans).filter(|spans| !spans.is_empty())
}

/// The lines of `NR>=a && NR<=b`, `NR==a,NR==b` and their like.
pub fn awk_condition(program: &str) -> Option<Span> {
    let condition: String = program.split('{').next()?.chars().filter(|c| !" ()".contains(*c)).collect();
    let (mut first, mut last) = (None, None);
    for test in condition.replace("&&", ",").split(',') {
        let test = test.trim_start_matches('F').strip_prefix("NR")?;
        let (operator, number) = test.split_at(test.find(|c: char| c.is_ascii_digit())?);
        let number: u32 = number.parse().ok()?;
        match operator {
            "==" => (first, last) = (first.or(Some(number)), Some(number)),
            ">=" => first = Some(number),
            ">" => first = Some(number.checked_add(1)?),
            "<=" => last = Some(number),
            "<" => last = Some(number.checked_sub(1)?),
            _ => return None,
        }
    }
    let first = first.unwrap_or(1).max(1);
    Some(last.map_or(Span::From(first), |last| Span::Lines(first, last)))
}

pub fn head(count: &str) -> Span {
    count.parse().map_or(Span::Unknown, |count| Span::Lines(1, count))
}

pub fn tail(count: &str) -> Span {
    let span = if count.starts_with('+') { Span::From } else { Span::Last };
    count.trim_start_matches('-').parse().map_or(Span::Unknown, span)
}

/// The lines of the file that are left when a filter selects `inner` from a stream that holds `outer`.
pub fn within(outer: &Span, inner: &Span) -> Span {
    let shifted = |start: u32, line: u32| start.saturating_add(line.saturating_sub(1));
    match (outer, inner) {
        (Span::Whole, span) | (span, Span::Whole) => span.clone(),
        (&Span::From(start), &Span::From(first)) => Span::From(shifted(start, first)),
        (&Span::From(start), &Span::Lines(first, last)) => Span::Lines(shifted(start, first), shifted(start, last)),
        (&Span::Lines(start, end), &Span::From(first)) => Span::Lines(shifted(start, first), end),
        (&Span::Lines(start, end), &Span::Lines(first, last)) => {
            Span::Lines(shifted(start, first), shifted(start, last).min(end))
        }
        (&Span::Lines(start, end), &Span::Last(count)) => {
            Span::Lines(end.saturating_sub(count.saturating_sub(1)).max(start), end)
        }
        _ => Span::Unknown,
    }
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}
