//! The words that announce a secret, and the everyday ones that are said about secrets without being one.

use std::net::Ipv4Addr;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::fields::Field;
use super::spelling::each_part;
use crate::base::text::subject::is_subject;
use crate::base::text::words::stem;

/// What a word announces. The later ones are the surer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    /// `login` or `admin`: a secret is often close, and ordinary talk more often.
    Account,
    /// Something that a machine made.
    Key,
    /// Something that a person may have chosen, and so any word.
    Password,
}

const PASSWORD_ENDINGS: [&str; 8] =
    ["password", "passwords", "passwd", "passphrase", "passcode", "pwd", "secret", "pass"];
const KEY_ENDINGS: [&str; 7] = ["token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "masterkey"];
/// Words in other scripts, which may be inflected or run into their sentences.
const FOREIGN_PASSWORDS: [&str; 12] =
    ["парол", "ключ", "токен", "密码", "密碼", "密钥", "口令", "令牌", "パスワード", "トークン", "비밀번호", "토큰"];
/// After one of these, a key or a token opens nothing.
const HARMLESS_KINDS: [&str; 16] = [
    "cache",
    "primary",
    "foreign",
    "sort",
    "unique",
    "lookup",
    "translation",
    "dict",
    "map",
    "object",
    "arrow",
    "max",
    "next",
    "input",
    "output",
    "css",
];

/// A password that is one of these is no secret. Most workspaces hold them, and this is for the rest.
const EVERYDAY: &str = "accept access allow authenticate authentication authorize backend binding blank browser bucket \
    button call challenge character client column config configuration connect connection contain count database \
    decode decrypt default deny deploy development dialog disable display duplicate email empty enable encode encrypt \
    encryption endpoint enter environment exist expect expire expiry field flow forgotten form format frontend \
    generate handle handler hash header helper hidden hide input invalid layout leak length limit link load local \
    logout long manage manager match meter middleware mismatch mode module name page parse parser policy press print \
    private production prompt provide public recover recovery refresh refuse register reject renew replace require \
    reset response return revoke rotate rotation route rule screen send sent server service setting short shortcut \
    sign signup staging stale storage store strength string strong support toggle type unauthorized undefined unknown \
    usage valid validate validation validator value variable verification visible weak";

/// What the field at `number` announces, if anything.
pub fn of(fields: &[Field], number: usize) -> Option<Signal> {
    let (field, next) = (&fields[number], fields.get(number + 1));
    if !field.text.is_ascii() {
        let lower = field.text.to_lowercase();
        if FOREIGN_PASSWORDS.iter().any(|word| lower.contains(word)) {
            return Some(Signal::Password);
        }
    }
    let follows = |words: &[&str]| number.checked_sub(1).is_some_and(|before| fields[before].is_any(words));
    if field.is_any(&["in", "on"]) && follows(&["log", "logged", "logging", "sign"]) || is_address(field.text) {
        return Some(Signal::Account);
    } else if field.gap == "/" && field.is_any(&["w"]) && follows(&["p"]) {
        return Some(Signal::Password);
    } else if field.text == "KeyError" {
        return None;
    }
    let (mut signal, mut is_qualified) = (None, None);
    for word in field.words() {
        each_part(word, |part| {
            signal = signal.max(match of_word(part) {
                Some(Signal::Key) if is_qualified.unwrap_or_else(|| follows(&HARMLESS_KINDS)) => Some(Signal::Account),
                Some(_) if matches!(part, "pass" | "pin") && !is_noun(field, next) => Some(Signal::Account),
                Some(_) if part == "identified" && !next.is_some_and(|next| next.is_any(&["by", "with"])) => None,
                signal => signal,
            });
            if part.len() < field.text.len() {
                is_qualified = Some(HARMLESS_KINDS.contains(&part));
            }
        });
    }
    signal
}

/// Of a mailbox or a machine, which is how people write down an account.
fn is_address(text: &str) -> bool {
    match text.split_once('@') {
        Some((_, host)) => host.contains('.') && host.ends_with(char::is_alphabetic),
        None => text.parse::<Ipv4Addr>().is_ok(),
    }
}

/// `pass` and `pin` are mostly verbs.
fn is_noun(field: &Field, next: Option<&Field>) -> bool {
    let is_value = |next: &Field| next.gap.contains([':', '=']) || next.is_any(&["is", "was"]) || next.is_number();
    field.gap.ends_with(['-', '"', '\'', '<', '/'])
        || field.text.contains(['_', '-', '.'])
        || field.text.chars().skip(1).any(char::is_uppercase)
        || next.is_some_and(|next| !next.gap.contains('\n') && is_value(next))
}

/// The same for one word in lower case.
pub fn of_word(word: &str) -> Option<Signal> {
    match word.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "pass" | "pin" | "pw" | "psk" | "otp" | "secrets" | "credential" | "credentials" | "creds" | "identified"
        | "mnemonic" | "kennwort" | "contrasena" | "clave" | "senha" | "passe" | "wachtwoord" | "haslo" => {
            Some(Signal::Password)
        }
        "key" | "bearer" | "authorization" | "jwt" | "dsn" | "hmac" => Some(Signal::Key),
        "keys" | "tokens" | "auth" | "login" | "logon" | "user" | "username" | "admin" | "root" | "account"
        | "authenticate" | "authentication" | "session" | "cookie" | "signature" | "sig" | "salt" | "seed"
        | "license" | "licence" | "connect" | "ssh" | "wifi" | "connection" | "sudo" | "secure" | "bcrypt"
        | "crypt" | "encrypt" | "decrypt" | "unlock" => Some(Signal::Account),
        "bypass" | "compass" | "encompass" | "surpass" | "subpass" | "multipass" | "lowpass" | "highpass" => None,
        word if is_misspelt_password(word) => Some(Signal::Password),
        word if PASSWORD_ENDINGS.iter().any(|ending| word.ends_with(ending)) => Some(Signal::Password),
        word if KEY_ENDINGS.iter().any(|ending| word.ends_with(ending)) => Some(Signal::Key),
        _ => None,
    }
}

fn is_misspelt_password(word: &str) -> bool {
    (7..=9).contains(&word.len()) && word.contains('w') && strsim::osa_distance(word, "password") <= 1
}

/// Whether a word may be said in any request, or of any secret.
pub fn is_everyday(word: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| EVERYDAY.split(' ').map(|word| stem(word).into_owned()).collect());
    if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return false;
    }
    let lower = word.to_ascii_lowercase();
    // `mysecret` announces a secret, and may well be one.
    let is_signal = PASSWORD_ENDINGS.contains(&&*lower)
        || KEY_ENDINGS.contains(&&*lower)
        || of_word(&lower).is_some() && !PASSWORD_ENDINGS.iter().chain(&KEY_ENDINGS).any(|end| lower.ends_with(end));
    let term = stem(&lower);
    is_signal || STEMS.contains(&*term) || !is_subject(&term)
}
