//! One map of a folder, in which the repositories take turns to name an area.

use anyhow::Result;

use super::Folder;
use super::gather::Gathered;
use super::member::Member;
use crate::protocol::{Map, Reply, Request};

const MAX_AREAS: usize = 16;
const MAX_CLUSTERS: usize = 3;

impl Folder {
    pub fn map(&self, session: Option<String>) -> Result<Map> {
        let Gathered { mut replies, mut left_out } = self.ask_all(
            |_| Some(Request::Map { session: session.clone() }),
            |replied| if let Reply::Map(map) = replied.reply { Some(map) } else { None },
        )?;
        replies.iter_mut().for_each(|(member, map)| left_out.add_note(member.at.as_ref(), map.note.take()));
        Ok(Map { note: left_out.always(), ..join(replies) })
    }
}

pub fn join(mut maps: Vec<(Member, Map)>) -> Map {
    if let [(Member { at: None, .. }, only)] = &mut maps[..] {
        return std::mem::take(only);
    }
    maps.sort_by_key(|(_, map)| std::cmp::Reverse(map.files));
    let (mut all, mut areas) = (Map::default(), Vec::new());
    for (member, mut map) in maps {
        lift(&mut map, &member);
        all.files += map.files;
        areas.extend(map.areas.into_iter().enumerate());
        all.folded.extend(map.folded);
        all.clusters.extend(map.clusters);
        all.working_set.extend(map.working_set);
    }
    areas.sort_by_key(|(rank, _)| *rank);
    all.areas = areas.into_iter().take(MAX_AREAS).map(|(_, area)| area).collect();
    all.folded.sort_by_key(|folded| std::cmp::Reverse(folded.files));
    all.clusters.truncate(MAX_CLUSTERS);
    all
}

fn lift(map: &mut Map, member: &Member) {
    let Some(at) = &member.at else { return };
    let lift_folder = |folder: &mut String| *folder = format!("{}/{folder}", at.as_str()).trim_end_matches('/').into();
    for area in &mut map.areas {
        lift_folder(&mut area.folder);
        area.most_used.iter_mut().for_each(|path| member.lift(path));
    }
    map.folded.iter_mut().for_each(|folded| lift_folder(&mut folded.folder));
    map.clusters.iter_mut().flatten().for_each(|path| member.lift(path));
    map.working_set.iter_mut().for_each(|used| member.lift(&mut used.path));
}
