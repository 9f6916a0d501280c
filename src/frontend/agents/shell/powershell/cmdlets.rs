//! PowerShell's own commands for files, each as the POSIX command that does the same.

use crate::frontend::agents::shell::syntax::{Body, Output, Word, WordPiece};

const CHANGE_FOLDER: [&str; 5] = ["set-location", "sl", "cd", "chdir", "push-location"];
/// The parameters of these cmdlets that take a value, with the likelier first where two begin alike.
const VALUED: &str = "path literalpath filepath pattern totalcount tail head first last skip index value destination \
                      filter include exclude context encoding depth delimiter readcount erroraction ea property width \
                      inputobject stream";
const PATH: &str = "path literalpath filepath";

/// One word, or several with commas between.
pub struct Argument {
    pub items: Vec<Word>,
    /// A parameter's name is never quoted.
    pub is_bare: bool,
}

struct Parameters {
    /// Each by its whole name in lower case. A switch has no words.
    named: Vec<(String, Vec<Word>)>,
    unnamed: std::vec::IntoIter<Vec<Word>>,
}

/// The command, and the file that it fills.
pub fn translated(name: &Word, arguments: Vec<Argument>) -> (Body, Option<Output>) {
    let lowered = literal(name).unwrap_or_default().to_ascii_lowercase();
    let mut given = Parameters::of(&arguments);
    let body = match lowered.as_str() {
        _ if given.has("whatif") => Body::Conditional(Vec::new()),
        // It is one text and not lines, so no later filter says which lines are shown.
        "get-content" | "gc" | "cat" | "type" if given.has("raw") => command("awk -- 1", given.paths(PATH)),
        "return" | "throw" => command("exit", []),
        "get-content" | "gc" | "cat" | "type" => {
            match (given.number("totalcount head first"), given.number("tail last")) {
                (Some(count), _) => command(&format!("head -n {count} --"), given.paths(PATH)),
                (_, Some(count)) => command(&format!("tail -n {count} --"), given.paths(PATH)),
                _ => command("cat --", given.paths(PATH)),
            }
        }
        "select-object" | "select" => selected(&given),
        "where-object" | "where" | "?" | "foreach-object" | "%" => some_lines(),
        "out-string" | "out-host" => command("cat", []),
        "select-string" | "sls" => {
            let flags = [("notmatch", " -v"), ("list quiet", " -l")]
                .map(|(names, flag)| if given.has(names) { flag } else { "" });
            let patterns = given.take("pattern").into_iter().flat_map(|pattern| [text("-e"), pattern]).collect();
            command(&format!("grep{}", flags.concat()), [patterns, vec![text("--")], given.paths(PATH)].concat())
        }
        "get-childitem" | "gci" | "dir" | "ls" => {
            given.take(PATH);
            let names = [given.take("filter"), given.take("include")].concat();
            command("find", names.into_iter().flat_map(|name| [text("-name"), name]))
        }
        "set-content" | "out-file" | "add-content" | "ac" => {
            let file = given.paths(PATH).pop().unwrap_or(vec![WordPiece::Unknown]);
            let appends = matches!(lowered.as_str(), "add-content" | "ac") || given.has("append");
            let value = given.take("value");
            let body = if value.is_empty() { command("cat", []) } else { command("echo --", value) };
            return (body, Some(Output { file, appends }));
        }
        "move-item" | "mi" | "move" | "mv" => {
            command("mv --", [given.paths(PATH), given.paths("destination")].concat())
        }
        "copy-item" | "cpi" | "copy" | "cp" => {
            command("cp --", [given.paths(PATH), given.paths("destination")].concat())
        }
        "write-output" | "write" => command("echo --", given.take("inputobject")),
        "pop-location" | "cd.." | "cd\\" => command("popd", []),
        name if CHANGE_FOLDER.contains(&name) => command("cd", given.paths(PATH)),
        _ => {
            let joined = arguments.into_iter().map(|argument| argument.items.join(&WordPiece::Text(",".into())));
            Body::Command([path(name)].into_iter().chain(joined).collect())
        }
    };
    (body, None)
}

/// The lines that `[FIRST..LAST]` takes, which are counted from 0.
pub fn indexed(range: &str) -> Body {
    let (first, last) = range.split_once("..").unwrap_or((range, range));
    match (first.trim().parse::<u32>(), last.trim().parse::<u32>()) {
        (Ok(first), Ok(last)) => command(&format!("sed -n {},{}p", u64::from(first) + 1, u64::from(last) + 1), []),
        _ => some_lines(),
    }
}

pub fn may_change_folder(block: &str) -> bool {
    let is_change =
        |word: &str| CHANGE_FOLDER.iter().chain(&["pop-location"]).any(|name| word.eq_ignore_ascii_case(name));
    block.split(|c: char| !c.is_alphanumeric() && c != '-').any(is_change)
}

/// `start` has spaces between its words.
pub fn command(start: &str, rest: impl IntoIterator<Item = Word>) -> Body {
    Body::Command(start.split(' ').map(text).chain(rest).collect())
}

/// PowerShell takes a backslash for a slash on every system.
pub fn path(word: &Word) -> Word {
    let slashed = |piece: &WordPiece| match piece {
        WordPiece::Text(text) => WordPiece::Text(text.replace('\\', "/")),
        other => other.clone(),
    };
    word.iter().map(slashed).collect()
}

pub fn literal(word: &Word) -> Option<&str> {
    if let [WordPiece::Text(text)] = &word[..] { Some(text) } else { None }
}

fn text(text: &str) -> Word {
    vec![WordPiece::Text(text.to_owned())]
}

fn selected(given: &Parameters) -> Body {
    let first = given.number("skip").unwrap_or(0) + 1;
    match (given.number("first"), given.number("last")) {
        _ if given.has("skip") && given.number("skip").is_none() => some_lines(),
        (Some(count @ 1..), None) => command(&format!("sed -n {first},{}p", first + count - 1), []),
        (None, Some(count)) if first == 1 => command(&format!("tail -n {count}"), []),
        _ if first > 1 && !given.has("first last") => command(&format!("tail -n +{first}"), []),
        _ => some_lines(),
    }
}

/// A filter that passes on lines, with no saying which.
fn some_lines() -> Body {
    command("awk", [])
}

impl Parameters {
    /// A name may be cut short, and have its value after a colon.
    fn of(arguments: &[Argument]) -> Self {
        let (mut named, mut unnamed, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
        while let Some(argument) = rest.next() {
            let flag = literal(&argument.items[0]).filter(|_| argument.is_bare).and_then(|word| word.strip_prefix('-'));
            let Some(flag) = flag else {
                unnamed.push(argument.items.clone());
                continue;
            };
            let (name, attached) = flag.split_once(':').map_or((flag, None), |(name, value)| (name, Some(text(value))));
            let name = name.to_ascii_lowercase();
            match (VALUED.split(' ').find(|whole| name.len() > 1 && whole.starts_with(&name)), attached) {
                (Some(whole), Some(value)) => named.push((whole.to_owned(), vec![value])),
                (Some(whole), None) => named.extend(rest.next().map(|value| (whole.to_owned(), value.items.clone()))),
                (None, _) => named.push((name, Vec::new())),
            }
        }
        Self { named, unnamed: unnamed.into_iter() }
    }

    /// `names` has spaces between them.
    fn get(&self, names: &str) -> Option<&Vec<Word>> {
        self.named.iter().find(|(name, _)| names.split(' ').any(|wanted| wanted == name)).map(|(_, value)| value)
    }

    fn has(&self, names: &str) -> bool {
        self.get(names).is_some()
    }

    fn number(&self, names: &str) -> Option<u64> {
        literal(self.get(names)?.first()?)?.parse::<u32>().ok().map(u64::from)
    }

    /// The value under one of these names, or else the next that has no name.
    fn take(&mut self, names: &str) -> Vec<Word> {
        self.get(names).cloned().or_else(|| self.unnamed.next()).unwrap_or_default()
    }

    fn paths(&mut self, names: &str) -> Vec<Word> {
        self.take(names).iter().map(path).collect()
    }
}
