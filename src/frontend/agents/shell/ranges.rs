//! Which lines `sed`, `awk`, `head` and `tail` select.

use crate::frontend::agents::tool_event::Portion;

/// The lines that the commands of a `sed` script address by number. None if any is addressed otherwise.
pub fn sed_addresses(script: &str) -> Option<Vec<Portion>> {
    let mut portions = Vec::new();
    for command in script.split([';', '\n']).map(str::trim).filter(|command| !command.is_empty()) {
        let (first, rest) = leading_number(command)?;
        let (portion, rest) = match rest.strip_prefix(',').map(str::trim_start) {
            None => (Portion::Lines(first, first), rest),
            Some(end) if end.starts_with('$') => (Portion::From(first), &end[1..]),
            Some(end) => {
                let (number, rest) = leading_number(end.trim_start_matches('+'))?;
                let last = if end.starts_with('+') { first.saturating_add(number) } else { number };
                (Portion::Lines(first, last.max(first)), rest)
            }
        };
        match rest.trim_start().chars().next()? {
            'q' => {}
            'p' | 'd' => portions.push(portion),
            // What follows is the command's own text, in which a `;` or a line end separates nothing.
            'a' | 'c' | 'i' | 'r' | 's' | '{' => {
                portions.push(portion);
                break;
            }
            _ => return None,
        }
    }
    Some(portions).filter(|portions| !portions.is_empty())
}

/// The lines of `NR>=a && NR<=b`, `NR==a,NR==b` and their like.
pub fn awk_condition(program: &str) -> Option<Portion> {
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
    Some(last.map_or(Portion::From(first), |last| Portion::Lines(first, last)))
}

pub fn head(count: &str) -> Portion {
    count.parse().map_or(Portion::Unknown, |count| Portion::Lines(1, count))
}

pub fn tail(count: &str) -> Portion {
    let portion = if count.starts_with('+') { Portion::From } else { Portion::Last };
    count.trim_start_matches('-').parse().map_or(Portion::Unknown, portion)
}

/// The lines of the file that are left when a filter selects `inner` from a stream that holds `outer`.
pub fn within(outer: &Portion, inner: &Portion) -> Portion {
    let shifted = |start: u32, line: u32| start.saturating_add(line.saturating_sub(1));
    match (outer, inner) {
        (Portion::Whole, portion) | (portion, Portion::Whole) => portion.clone(),
        (&Portion::From(start), &Portion::From(first)) => Portion::From(shifted(start, first)),
        (&Portion::From(start), &Portion::Lines(first, last)) => {
            Portion::Lines(shifted(start, first), shifted(start, last))
        }
        (&Portion::Lines(start, end), &Portion::From(first)) => Portion::Lines(shifted(start, first), end),
        (&Portion::Lines(start, end), &Portion::Lines(first, last)) => {
            Portion::Lines(shifted(start, first), shifted(start, last).min(end))
        }
        (&Portion::Lines(start, end), &Portion::Last(count)) => {
            Portion::Lines(end.saturating_sub(count.saturating_sub(1)).max(start), end)
        }
        _ => Portion::Unknown,
    }
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}
