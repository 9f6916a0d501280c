//! How lately and how often a file was read and edited, counted in turns: a turn is a prompt and the work that follows.

use serde::{Deserialize, Serialize};

/// What is left of a use after each further turn.
const TURN_FADE: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Recency {
    pub reads: Uses,
    pub edits: Uses,
}

/// Several uses in one turn count as one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Uses {
    pub count: u32,
    /// Of the last one.
    turn: u32,
    time: i64,
    /// Their sum, each faded, as of that turn.
    heat: f32,
}

impl Uses {
    pub fn note(&mut self, turn: u32, time: i64) {
        if self.count == 0 || self.turn != turn {
            (self.heat, self.count) = (self.heat(turn) + 1.0, self.count.saturating_add(1));
        }
        (self.turn, self.time) = (turn, time);
    }

    /// Takes the last one back. When the one before it was is not known, so it counts as long ago.
    pub fn retract(&mut self) {
        *self = Self { count: self.count.saturating_sub(1), ..Self::default() };
    }

    pub fn heat(&self, turn: u32) -> f32 {
        self.turns_ago(turn).map_or(0.0, |turns| self.heat * TURN_FADE.powi(turns.min(100) as i32))
    }

    pub fn turns_ago(&self, turn: u32) -> Option<u32> {
        if self.heat > 0.0 { Some(turn.saturating_sub(self.turn)) } else { None }
    }

    pub fn last_time(&self) -> Option<i64> {
        if self.heat > 0.0 { Some(self.time) } else { None }
    }
}
