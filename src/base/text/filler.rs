//! Words that say nothing about where something is.

use super::words;

/// English function words, as folded spellings.
pub fn is_filler(spelling: &str) -> bool {
    const FILLER: &str = "about after again all also am an and any are aren as at be because been before being both but \
        by can cannot could did didn do does doesn doing don each for from had has have having he her here him his how \
        if in into is isn it its itself just ll me might more most must my no nor not now of on once only or other our \
        out please re really same shall she should so some such than that the their them then there these they this \
        those through to too up us ve very via was wasn we were what when where whether which while who whom why will \
        with within without won would you your";
    static SET: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| FILLER.split(' ').collect());
    SET.contains(spelling)
}

/// Whether a message only steers the conversation, as "thanks, go ahead" does, and names nothing to look for.
pub fn is_small_talk(text: &str) -> bool {
    text.len() <= 200 && words(text).all(|(_, word)| is_conversational(word) || is_filler(&word.to_lowercase()))
}

/// Whether a word is more often said to an assistant than about code.
pub fn is_conversational(word: &str) -> bool {
    const STEERING: &str = "actually agreed ahead alright anyway apply approved awesome back better bye carry cheers \
        commit continue cool correct done else everything exactly excellent explain fine finish fix go going good great \
        happened hello hey hi hmm instead keep let lets lgtm like look looks make makes mean mind morning much never \
        next nice nope oh ok okay one oops perfect proceed push redo rest retry revert right run sense sorry sounds \
        start still stop sure thank thanks thing things think thx try undo wait way well work worked works wrong yeah \
        yep yes you your me my please just";
    STEERING.split(' ').any(|steering| steering.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::is_small_talk;

    #[test]
    fn steering_is_small_talk_and_a_subject_is_not() {
        assert!(is_small_talk("Great, thank you! Keep going."));
        assert!(!is_small_talk("ok, now fix the retry backoff"));
    }
}
