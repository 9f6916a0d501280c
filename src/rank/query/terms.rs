//! A query with all that the index says of it.

use super::Query;
use super::matches::Matches;
use super::mentions::Mentions;

pub struct Terms<'a> {
    pub query: &'a Query<'a>,
    pub matches: &'a Matches<'a>,
    pub mentions: &'a Mentions,
}
