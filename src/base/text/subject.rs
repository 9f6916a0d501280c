//! Tells the words that name a subject from those that any request to a coding agent may use, in any repository.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::filler::{is_conversational, is_filler};
use super::words::{stem, words};

/// These add nothing to a subject: "fix the levy" and "the levy is off again" are about the same thing.
const PADDING: &str = "above actually address agree ahead already alright always anymore anything anyway apparently \
    appear approach ask available back bad basically begin behave below best better bit broke broken bug careful \
    cause change choice clean cleanup code complete confirm consider continue cool correct correctly current currently \
    deal decide describe didn discuss done double earlier easy either else enough ensure entire even ever everything \
    everywhere exactly explain fail failure feel few figure fine finish first fix follow forgot further get give go \
    good got great guess happen happy help hmm idea implement improve incorrect instead investigate issue keep know \
    last later latter leave left let like likewise little look lot made make many maybe mean mention might minor miss \
    mistake much necessary need never new next nice nothing number off ok okay one ones option please possible pretty \
    previous probably problem proceed proper properly propose question quick quickly quite rather ready recommend redo \
    remain rest revert right said say second see seem show simple simplify since small solution solve something sound \
    start still stuff suggest sure take tell thank thing think third though thought three tidy told tried try two \
    understand undo unnecessary use want way weird well went whatever whole work worth wrong yeah yes yet";

/// These name the work around the code. They tell "auth tests" from "auth", and are no subject alone.
const WORK: &str = "add amend analysis analyze apply approve assert audit branch build check checkout cherry ci clippy \
    codebase comment commit compile compiler conflict copilot coverage create dead debug delete diff doc documentation \
    draft edit error eslint execute feature feedback file finding flaky fmt folder format formatter function gh git \
    github green import install item line lint linter log main master merge message method nit nitpick open output \
    pass patch phase pick pipeline plan point pr prettier project pull push pytest read rebase refactor regression \
    remove rename repo repository request rerun research resolve result retry review reviewer rewrite run save spec \
    squash stage stash status step suggestion suite summarize summary task test thread ticket todo typecheck typo \
    uncommitted unit unstaged unused update verify warning write";

/// A request with one of these leans on what was said before it.
const REFERRING: &str = "also another instead likewise other revert same similarly too undo wrong";
const PRONOUNS: &str = "it its that them there these they this those";
const CORRECTING: &str = "revert rollback undo wrong";

/// Each of these takes a term, which is a stem.
pub fn is_padding(term: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| stems(PADDING));
    STEMS.contains(term) || is_filler(term)
}

pub fn is_subject(term: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| stems(WORK));
    let is_number = term.bytes().all(|byte| byte.is_ascii_digit());
    !is_padding(term) && !STEMS.contains(term) && !is_conversational(term) && !is_number
}

/// "Now do the same for…", "that is wrong".
pub fn refers_back(text: &str) -> bool {
    has_any(text, REFERRING)
}

pub fn has_pronoun(text: &str) -> bool {
    has_any(text, PRONOUNS)
}

/// Whether it takes back what was just done.
pub fn is_correction(text: &str) -> bool {
    has_any(text, CORRECTING)
}

fn has_any(text: &str, list: &str) -> bool {
    words(text).any(|(_, word)| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word)))
}

fn stems(list: &str) -> FxHashSet<String> {
    list.split(' ').map(|word| stem(word).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::terms;

    #[test]
    fn a_request_about_the_work_has_no_subject() {
        let subject = |text| terms(text).into_iter().filter(|term| is_subject(term)).collect::<Vec<_>>().join(" ");
        for text in ["make the linter happy", "resolve the merge conflicts and push", "implement step 102 of the plan"]
        {
            assert_eq!(subject(text), "", "{text}");
        }
        assert_eq!(subject("fix the failing levy test"), "levi");
    }
}
