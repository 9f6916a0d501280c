//! Which models there are, and their weights.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::scorer::Model;
use crate::rank::features::{Claim, Feature, Find, Hinting, Next, Place, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
pub enum Target {
    /// Which file, by the files and the commits
    Find,
    /// Which lines of a file
    Span,
    /// Which file, with what use has taught
    Usage,
    /// Whether a look-up or a wormhole is right
    Lead,
    /// Which file comes next
    Next,
    /// Whether a hint will help
    Hint,
}

#[derive(Clone)]
pub struct Models {
    pub find: Model,
    pub span: Model,
    pub usage: Model,
    pub lead: Model,
    pub next: Model,
    pub hint: Model,
}

impl Target {
    pub fn features(self) -> &'static [&'static str] {
        match self {
            Self::Find => Find::NAMES,
            Self::Span => Place::NAMES,
            Self::Usage => Usage::NAMES,
            Self::Lead => Claim::NAMES,
            Self::Next => Next::NAMES,
            Self::Hint => Hinting::NAMES,
        }
    }

    /// The columns of the features that may never count against a candidate. They overlap so much that a free fit plays
    /// one off against another, and then a file could lose by being used.
    pub fn only_in_favour(self) -> &'static [usize] {
        const OF_USE: [usize; 7] = [
            Usage::Primed as usize,
            Usage::Weight as usize,
            Usage::Myelination as usize,
            Usage::FolderWeight as usize,
            Usage::SimilarQueries as usize,
            Usage::BestLesson as usize,
            Usage::WiredToBest as usize,
        ];
        if self == Self::Usage { &OF_USE } else { &[] }
    }

    pub fn file_name(self) -> String {
        format!("{self:?}.json").to_lowercase()
    }
}

impl Models {
    /// The weights that `brainbox train` wrote.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Models> = LazyLock::new(|| {
            let parse = |json, target: Target| Model::from_json(json, target.features()).expect("the weights parse");
            Models {
                find: parse(include_str!("weights/find.json"), Target::Find),
                span: parse(include_str!("weights/span.json"), Target::Span),
                usage: parse(include_str!("weights/usage.json"), Target::Usage),
                lead: parse(include_str!("weights/lead.json"), Target::Lead),
                next: parse(include_str!("weights/next.json"), Target::Next),
                hint: parse(include_str!("weights/hint.json"), Target::Hint),
            }
        });
        &SHIPPED
    }

    pub fn replace(&mut self, target: Target, model: Model) {
        *match target {
            Target::Find => &mut self.find,
            Target::Span => &mut self.span,
            Target::Usage => &mut self.usage,
            Target::Lead => &mut self.lead,
            Target::Next => &mut self.next,
            Target::Hint => &mut self.hint,
        } = model;
    }
}
