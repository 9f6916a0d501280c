//! Tells the work trees that events come from apart, without saying whose they are or where.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// One work tree of one clone. The default stands for every tree whose brainbox did not say which it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreeId {
    pub clone: u32,
    pub tree: u32,
}

impl TreeId {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    fn parse(text: &str) -> Option<Self> {
        let (clone, tree) = text.split_once('-')?;
        Some(Self { clone: u32::from_str_radix(clone, 16).ok()?, tree: u32::from_str_radix(tree, 16).ok()? })
    }
}

impl fmt::Display for TreeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}-{:08x}", self.clone, self.tree)
    }
}

impl Serialize for TreeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            (self.clone, self.tree).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for TreeId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return <(u32, u32)>::deserialize(deserializer).map(|(clone, tree)| Self { clone, tree });
        }
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| de::Error::custom(format!("{text:?} is not a work tree's id")))
    }
}
