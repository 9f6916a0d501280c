//! The differences between systems that are values, so that a test on one system can have another's.

use std::sync::LazyLock;
use std::time::Duration;

/// In a debug build: the name of a system, `delay=MILLISECONDS` and `watches=COUNT`, with commas between.
const TEST_VARIABLE: &str = "BRAINBOX_TEST_PLATFORM";

#[derive(Clone, Copy)]
pub struct Habits {
    /// One watch covers a whole tree, its ignored folders too. Otherwise each folder needs its own.
    pub watches_whole_trees: bool,
    /// A watch reports each change by itself, in the order in which they happened.
    pub events_keep_order: bool,
    /// The events of several watches come through one queue.
    pub watches_share_a_queue: bool,
    /// As a rule, a file is found under its name in another case too.
    pub folds_names: bool,
    /// A file is found under either Unicode form of its name, and git records the composed one.
    pub composes_names: bool,
    pub agents_use_powershell: bool,
    /// How long events are held back, on top of what the system does.
    pub event_delay: Duration,
    /// The most watches for a work tree, where that is less than the system allows.
    pub watch_budget: Option<usize>,
}

const LINUX: Habits = Habits {
    watches_whole_trees: false,
    events_keep_order: true,
    watches_share_a_queue: true,
    folds_names: false,
    composes_names: false,
    agents_use_powershell: false,
    event_delay: Duration::ZERO,
    watch_budget: None,
};

const MACOS: Habits =
    Habits { watches_whole_trees: true, events_keep_order: false, folds_names: true, composes_names: true, ..LINUX };

const WINDOWS: Habits = Habits {
    watches_whole_trees: true,
    watches_share_a_queue: false,
    folds_names: true,
    agents_use_powershell: true,
    ..LINUX
};

pub fn habits() -> &'static Habits {
    static HABITS: LazyLock<Habits> = LazyLock::new(|| match std::env::var(TEST_VARIABLE) {
        Ok(settings) if cfg!(debug_assertions) => settings.split(',').fold(native(), with_setting),
        _ => native(),
    });
    &HABITS
}

fn native() -> Habits {
    #[cfg(windows)]
    if super::windows::is_wine() {
        // Its recursive watch misses the folders that were there before it.
        return Habits { watches_whole_trees: false, ..WINDOWS };
    }
    named(std::env::consts::OS).unwrap_or(LINUX)
}

fn named(system: &str) -> Option<Habits> {
    match system {
        "linux" => Some(LINUX),
        "macos" => Some(MACOS),
        "windows" => Some(WINDOWS),
        _ => None,
    }
}

fn with_setting(habits: Habits, setting: &str) -> Habits {
    let changed = match setting.split_once('=') {
        Some(("delay", millis)) => {
            millis.parse().ok().map(|millis| Habits { event_delay: Duration::from_millis(millis), ..habits })
        }
        Some(("watches", count)) => count.parse().ok().map(|count| Habits { watch_budget: Some(count), ..habits }),
        _ => named(setting),
    };
    changed.unwrap_or_else(|| panic!("{TEST_VARIABLE} has no setting {setting:?}"))
}
