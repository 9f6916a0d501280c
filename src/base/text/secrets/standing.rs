//! Where each field stands: how close to a word or a flag that announces a secret, or in a URL's place for one.

use super::fields::Field;
use super::signals::{self, Signal};
use crate::base::text::filler::is_filler;

/// How many words from a signal each standing reaches. Words such as "the" are not counted.
const VALUE_REACH: usize = 2;
const BESIDE_REACH: usize = 2;
const INTRODUCED_REACH: usize = 8;
const AROUND_REACH: usize = 20;
const AROUND_REACH_BEFORE: usize = 8;
/// A password with punctuation, or a phrase in quotes, is at most this many fields.
const MAX_VALUE_FIELDS: usize = 8;

/// Programs take a password after these: `mysql -p`, `sqlcmd -P`, `redis-cli -a`, `ldapsearch -w`, `openssl -k`.
const FLAGS: [&str; 6] = ["p", "P", "a", "w", "k", "K"];
const QUOTES: [char; 6] = ['"', '\'', '`', '“', '‘', '«'];

/// The later ones are the closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Elsewhere,
    Around,
    Beside(Signal),
    /// Where the secret itself would be.
    Value(Signal),
}

pub fn of_each(fields: &[Field]) -> Vec<Standing> {
    let mut standings = vec![Standing::Elsewhere; fields.len()];
    let mut raise = |number: usize, standing: Standing| standings[number] = standings[number].max(standing);
    for (number, field) in fields.iter().enumerate() {
        if let Some(signal) = signals::of(fields, number) {
            mark_after(fields, number, signal, &mut raise);
            mark_before(fields, number, signal, &mut raise);
        }
        if is_flag(field) && FLAGS.contains(&field.text) && number + 1 < fields.len() {
            raise(number + 1, Standing::Value(Signal::Key));
        }
        if attached_value(field).is_some() {
            raise(number, Standing::Value(Signal::Key));
        }
        if ends_account(fields, number) {
            raise(number, Standing::Beside(Signal::Password));
        }
        if let Some(first) = start_of_login(fields, number) {
            (first..=number).for_each(|number| raise(number, Standing::Value(Signal::Password)));
        }
    }
    standings
}

/// The `X` of `-pX`.
pub fn attached_value<'a>(field: &Field<'a>) -> Option<&'a str> {
    if is_flag(field) { field.text.strip_prefix(['p', 'P']).filter(|value| !value.is_empty()) } else { None }
}

/// The number of the last field in the quotes that open just before this one.
pub fn end_of_quotation(fields: &[Field], first: usize) -> Option<usize> {
    let opener = fields[first].gap.chars().next_back().filter(|last| QUOTES.contains(last))?;
    if fields[first].gap == "'" {
        return None;
    }
    let closes = |gap: &str| gap.contains([opener, '”', '’', '»', '\n']);
    let reach = first..fields.len().min(first + MAX_VALUE_FIELDS);
    reach.into_iter().find(|&number| fields.get(number + 1).is_none_or(|next| closes(next.gap)))
}

fn mark_after(fields: &[Field], announcer: usize, signal: Signal, raise: &mut impl FnMut(usize, Standing)) {
    let mut distance = 0;
    for (number, field) in fields.iter().enumerate().skip(announcer + 1).take(2 * AROUND_REACH) {
        // A commit's subject opens with `fix(auth): `.
        let is_assigned = is_assigned(field) && !(signal == Signal::Account && field.gap.starts_with("): "));
        let is_introduced = is_assigned || is_said_to_be(&fields[number - 1], signal);
        let standing = match signal {
            _ if distance > AROUND_REACH => break,
            Signal::Account if is_assigned && distance <= BESIDE_REACH => Standing::Beside(signal),
            Signal::Account if distance == 0 && is_second_of_pair(fields, number) => Standing::Beside(signal),
            Signal::Account if distance <= INTRODUCED_REACH && is_string(fields, number) => Standing::Beside(signal),
            Signal::Account => Standing::Around,
            _ if is_introduced && distance <= VALUE_REACH => Standing::Value(signal),
            _ if distance <= BESIDE_REACH || is_introduced && distance <= INTRODUCED_REACH => Standing::Beside(signal),
            _ if is_string(fields, number) => Standing::Beside(signal),
            _ => Standing::Around,
        };
        raise(number, standing);
        distance += usize::from(!is_filler(field.text));
    }
}

fn mark_before(fields: &[Field], announcer: usize, signal: Signal, raise: &mut impl FnMut(usize, Standing)) {
    // "X is the password", "X (password)" and `echo X | sudo` name a secret, and "the staging password" does not.
    let mut is_linked = signal != Signal::Account && fields[announcer].gap.contains(['(', '#', '<', '/']);
    let mut distance = 0;
    for (number, field) in fields[..announcer].iter().enumerate().rev().take(2 * AROUND_REACH_BEFORE) {
        if distance > AROUND_REACH_BEFORE {
            break;
        }
        is_linked |= fields[number + 1].gap.contains('|');
        let is_beside = distance <= BESIDE_REACH && (is_linked || is_string(fields, number));
        raise(number, if is_beside { Standing::Beside(signal) } else { Standing::Around });
        is_linked |= signal != Signal::Account && field.is_any(&["is", "was", "as", "for", "s"]);
        distance += usize::from(!is_filler(field.text));
    }
}

/// Whether it is alone in the quotes of a program's string.
fn is_string(fields: &[Field], number: usize) -> bool {
    fields[number].gap.ends_with(['"', '\'']) && end_of_quotation(fields, number) == Some(number)
}

/// Whether it has a password's place in `-U user%X`, `user/X@host` or `host:port:database:user:X`.
fn ends_account(fields: &[Field], number: usize) -> bool {
    const COLONS: usize = 4;
    let (field, before) = (&fields[number], &fields[..number]);
    let is_users = before.last().is_some_and(|flag| is_flag(flag) && flag.is_any(&["u"]));
    is_users && field.text.contains('%')
        || field.gap == "/" && field.text.contains('@')
        || number >= COLONS && fields[number + 1 - COLONS..=number].iter().all(|field| field.gap == ":")
}

/// Whether punctuation makes it a value: `: X`, `= X`, `>X`, `"X`, `(X`.
fn is_assigned(field: &Field) -> bool {
    let is_quoted = field.gap.ends_with(QUOTES) && field.gap != "'";
    is_quoted || field.gap.contains([':', '=', '>', '|', '\t', '：']) && field.gap != "::"
}

fn is_said_to_be(previous: &Field, signal: Signal) -> bool {
    previous.is_any(&["is", "was", "are", "be", "s", "ist", "lautet", "es", "est"])
        || signal == Signal::Password && previous.is_any(&["to", "by", "as", "now"])
        || previous.text.ends_with(['是', '为', 'は'])
}

/// `admin/X` and `admin / X`, and no path.
fn is_second_of_pair(fields: &[Field], number: usize) -> bool {
    let is_in_path = fields[number - 1].gap.ends_with('/')
        || fields[number].text.contains('.')
        || fields.get(number + 1).is_some_and(|next| next.gap.starts_with('/'));
    fields[number].gap.trim() == "/" && !is_in_path
}

fn is_flag(field: &Field) -> bool {
    field.gap.strip_suffix('-').is_some_and(|before| !before.ends_with('-'))
}

/// The first field of the password in `user:X@host` or `://user:X`, if this field is its last.
fn start_of_login(fields: &[Field], last: usize) -> Option<usize> {
    let opens = |gap: &str| gap.ends_with(':') || gap.starts_with(':') && !gap.contains('/');
    let field = &fields[last];
    // A URL that was cut short has lost its `@`.
    if last > 0 && field.is_attached() && opens(field.gap) && fields[last - 1].gap.ends_with("//") {
        let is_port = field.is_number() && field.text.len() <= 5;
        return if is_port { None } else { Some(last) };
    }
    if !field.text.contains('@')
        && !fields.get(last + 1).is_some_and(|next| next.is_attached() && next.gap.contains('@'))
    {
        return None;
    }
    let is_inside = |&number: &usize| fields[number].is_attached() && !fields[number].gap.contains(QUOTES);
    let first = (0..=last).rev().take(MAX_VALUE_FIELDS).take_while(is_inside).find(|&at| opens(fields[at].gap))?;
    let is_port = first < last && fields[first].is_number() && fields[first + 1].gap.starts_with('/');
    if is_port { None } else { Some(first) }
}
