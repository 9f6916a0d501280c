//! The export format: a header line with the version, and then one event a line.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::unknown::{Unknown, Unknowns};
use super::{EventSet, vet};
use crate::base::clock;
use crate::base::json_lines::{self, JsonLines, Line};
use crate::memory::FORMAT_VERSION;
use crate::memory::event::Event;

/// Several times what a memory holds once it has levelled off.
pub const MAX_BYTES: u64 = 512 << 20;
/// A real event is some hundred bytes long.
const MAX_LINE_BYTES: usize = 128 << 10;
const FORMAT: &str = "brainbox";

pub fn header() -> String {
    format!("{}\n", json!({"format": FORMAT, "version": FORMAT_VERSION}))
}

pub fn write<'a>(events: impl IntoIterator<Item = &'a Event>, unknowns: &Unknowns) -> Result<Vec<u8>> {
    let mut bytes = header().into_bytes();
    for event in events {
        match unknowns.get(&event.id) {
            Some(unknown) => serde_json::to_writer(&mut bytes, &unknown.rejoin(event)?)?,
            None => serde_json::to_writer(&mut bytes, event)?,
        }
        bytes.push(b'\n');
    }
    Ok(bytes)
}

/// Fails for an event whose line `read` would refuse.
pub fn check_length(event: &Event) -> Result<()> {
    ensure!(serde_json::to_vec(event)?.len() <= MAX_LINE_BYTES, "it is longer than {} KiB", MAX_LINE_BYTES >> 10);
    Ok(())
}

/// Reads an export that anyone may have written, or several that were joined. One bad line refuses them all.
/// So does an unknown kind, and an unknown field is dropped.
pub fn read(input: impl Read) -> Result<EventSet> {
    let now = clock::now();
    read_with(input, |line| {
        let event = event_of(line)?;
        event.iter().try_for_each(|event| vet::check_clock(event, now))?;
        Ok(event)
    })
}

/// As `read`, but adds the fields and kinds that it does not know to `unknowns`, and takes ids from the future.
pub fn read_keeping(input: impl Read, unknowns: &mut Unknowns) -> Result<EventSet> {
    read_with(input, |line| {
        if let Ok(event) = line.parse::<Event>()
            && serde_json::to_vec(&event)? == line.bytes
        {
            return Ok(Some(event));
        }
        let Some(object) = object_of(line)? else { return Ok(None) };
        let (event, unknown) = Unknown::split(object)?;
        unknowns.extend(unknown.map(|unknown| (event.id, unknown)));
        Ok(Some(event))
    })
}

fn read_with(input: impl Read, event_of: impl FnMut(&Line) -> Result<Option<Event>>) -> Result<EventSet> {
    let mut input = input.take(MAX_BYTES + 1);
    let log = read_lines(JsonLines::new(&mut input, MAX_LINE_BYTES), event_of);
    check_size(MAX_BYTES + 1 - input.limit()).and(log)
}

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
    Ok(())
}

fn read_lines(
    mut lines: JsonLines<impl Read>,
    mut event_of: impl FnMut(&Line) -> Result<Option<Event>>,
) -> Result<EventSet> {
    let first = lines.next_line()?.context("it is empty")?;
    let opens = first.parse().and_then(|object| is_header(&object));
    if !opens.with_context(|| format!("line {}", first.number))? {
        bail!(
            "line {} is not an export's header, {}; for events from a script, use `brainbox record --stdin`",
            first.number,
            header().trim_end()
        );
    }
    let mut log = EventSet::new();
    while let Some(line) = lines.next_line()? {
        let mut take = || {
            let Some(event) = event_of(&line)? else { return Ok(()) };
            let event = vet::clean(event)?;
            let kept = log.entry(event.id).or_insert_with(|| event.clone());
            ensure!(*kept == event, "another event already has the id {}", event.id);
            Ok(())
        };
        take().with_context(|| format!("line {}", line.number))?;
    }
    Ok(log)
}

/// None for a header.
fn event_of(line: &Line) -> Result<Option<Event>> {
    // As `export` wrote it, a line needs none of the care below.
    if let Ok(event) = line.parse() {
        return Ok(Some(event));
    }
    Ok(object_of(line)?.map(Event::deserialize).transpose()?)
}

/// A line with its time as `export` writes it. None for a header.
fn object_of(line: &Line) -> Result<Option<Value>> {
    let mut object: Value = line.parse()?;
    if is_header(&object)? {
        return Ok(None);
    }
    if let Some(time) = object.get_mut("time") {
        *time = Timestamp::from_millisecond(json_lines::millis(time)?)?.to_string().into();
    }
    Ok(Some(object))
}

/// The header of another format or version is an error.
fn is_header(object: &Value) -> Result<bool> {
    let Some(format) = object.get("format") else { return Ok(false) };
    ensure!(format == FORMAT, "the format {format} is not {FORMAT:?}");
    let version = &object["version"];
    match version.as_u64() {
        Some(known) if (1..=FORMAT_VERSION.into()).contains(&known) => Ok(true),
        Some(1..) => {
            bail!("it has format version {version}, and this brainbox reads up to {FORMAT_VERSION}; upgrade brainbox")
        }
        _ => bail!("the format version {version} is unknown"),
    }
}
