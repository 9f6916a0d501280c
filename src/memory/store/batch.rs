//! A run of the log's records as one stored value.
//!
//! A batch is a mark, a checksum of all that follows, its form, its payload's length, and the payload: each record's
//! id, length and bytes, little-endian, either plain or deflated. So it can be checked, and can be found in the raw
//! bytes of a file that redb no longer understands.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

const MARK: &[u8; 8] = b"\xb1brainb\x01";
const RECORD_HEADER_BYTES: usize = 16 + 4;
/// No batch that was written here inflates to more.
const MAX_PAYLOAD_BYTES: usize = 64 << 20;
const DEFLATE_LEVEL: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: u128,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Packed,
}

impl Record {
    pub(super) fn size(&self) -> usize {
        RECORD_HEADER_BYTES + self.bytes.len()
    }
}

impl Form {
    /// The most that a batch holds before it is deflated.
    pub fn capacity(self) -> usize {
        match self {
            Self::Plain => self.room(),
            Self::Packed => 192 << 10,
        }
    }

    /// Makes batches of the records, each with its last id. A record that is too large has one to itself.
    pub fn batches(self, mut records: &[Record]) -> impl Iterator<Item = (u128, Vec<u8>)> {
        std::iter::from_fn(move || {
            let mut bytes = 0;
            let fitting = records.iter().take_while(|record| {
                bytes += record.size();
                bytes <= self.capacity()
            });
            let mut count = fitting.count().max(1);
            let mut batch = encode(records.get(..count)?, self);
            while batch.len() > self.room() && count > 1 {
                count = (count * self.room() / batch.len() * 31 / 32).max(1);
                batch = encode(&records[..count], self);
            }
            Some((records.split_off(..count)?.last()?.id, batch))
        })
    }

    /// Just under a power of two, to which redb rounds a value's space up. A plain batch fits one page, so that a bad
    /// page costs few records.
    fn room(self) -> usize {
        match self {
            Self::Plain => (4 << 10) - 128,
            Self::Packed => (32 << 10) - 128,
        }
    }
}

fn encode(records: &[Record], form: Form) -> Vec<u8> {
    let mut payload = Vec::new();
    for record in records {
        payload.extend(record.id.to_le_bytes());
        payload.extend((record.bytes.len() as u32).to_le_bytes());
        payload.extend(&record.bytes);
    }
    if form == Form::Packed {
        payload = miniz_oxide::deflate::compress_to_vec(&payload, DEFLATE_LEVEL);
    }
    let checked = [&[form as u8][..], &(payload.len() as u32).to_le_bytes(), &payload].concat();
    [&MARK[..], &xxh3_64(&checked).to_le_bytes(), &checked].concat()
}

/// The batch that `bytes` begins with, if it is whole.
pub fn decode(bytes: &[u8]) -> Option<(Form, Vec<Record>)> {
    let (checksum, checked) = bytes.strip_prefix(MARK)?.split_first_chunk()?;
    let (&[form, length @ ..], rest) = checked.split_first_chunk::<5>()?;
    let payload = rest.get(..u32::from_le_bytes(length) as usize)?;
    if xxh3_64(&checked[..5 + payload.len()]) != u64::from_le_bytes(*checksum) {
        return None;
    }
    if form == Form::Plain as u8 {
        return Some((Form::Plain, records(payload)?));
    }
    let inflated = miniz_oxide::inflate::decompress_to_vec_with_limit(payload, MAX_PAYLOAD_BYTES).ok()?;
    Some((Form::Packed, records(&inflated)?))
}

/// The records of every whole batch anywhere in a file, in order. Free pages hold copies, which count once.
pub fn carve(file: &[u8]) -> impl Iterator<Item = Record> {
    let batches = memchr::memmem::find_iter(file, MARK).filter_map(|start| decode(&file[start..]));
    let by_id: BTreeMap<u128, Record> =
        batches.flat_map(|(_, records)| records).map(|record| (record.id, record)).collect();
    by_id.into_values()
}

fn records(mut payload: &[u8]) -> Option<Vec<Record>> {
    let mut records = Vec::new();
    while !payload.is_empty() {
        let (id, rest) = payload.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        records.push(Record { id: u128::from_le_bytes(*id), bytes: bytes.to_vec() });
        payload = rest;
    }
    Some(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(ids: std::ops::Range<u128>) -> Vec<Record> {
        ids.map(|id| Record { id, bytes: format!("record {id}").into_bytes() }).collect()
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        for form in [Form::Plain, Form::Packed] {
            let bytes = encode(&sample(1..9), form);
            assert_eq!(decode(&bytes), Some((form, sample(1..9))));
            for position in 0..bytes.len() {
                let mut changed = bytes.clone();
                changed[position] ^= 0x10;
                assert_eq!((decode(&changed), decode(&bytes[..position])), (None, None));
            }
        }
    }

    #[test]
    fn fuzz_behind_the_checksum() {
        let mut reach = crate::fuzz::Reach::default();
        crate::fuzz::run(20, |mutator| {
            let sound = encode(&sample(1..9), *mutator.pick(&[Form::Plain, Form::Packed]));
            let checked = mutator.bytes(&sound[MARK.len() + 8..]);
            let batch = [&MARK[..], &xxh3_64(&checked).to_le_bytes(), &checked].concat();
            let records = reach.note(decode(&batch)).map_or(Vec::new(), |(_, records)| records);
            assert!(carve(&batch).all(|record| records.contains(&record)));
        });
        reach.check();
    }

    #[test]
    fn carving_finds_each_whole_record_once() {
        let (packed, plain) = (encode(&sample(1..5), Form::Packed), encode(&sample(3..7), Form::Plain));
        let torn = encode(&sample(7..9), Form::Plain);
        let file = [b"noise", &plain[..], &torn[..30], &packed].concat();
        assert_eq!(carve(&file).collect::<Vec<_>>(), sample(1..7));
    }
}
