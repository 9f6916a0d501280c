//! What is remembered about a file, a folder or a query, and who taught it.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cochange::companions;
use super::{is_wormhole, kind_of, timestamp};
use crate::base::rel_path::RelPath;
use crate::memory::{self, ContextView, FileKey, Recorder, WeighedLink};
use crate::protocol::insight::{
    ContextFacts, EdgeKind, FileFacts, InspectSubject, Inspection, LinkFacts, OriginFacts, SymbolFacts, SynapseFacts,
};
use crate::rank::{self, Scope};

pub fn inspect(scope: &Scope, memory: &Recorder, subject: &InspectSubject, limit: usize) -> Result<Inspection> {
    let Selection { mut files, mut contexts, mut more } = select(scope, subject, limit);
    more += files.len().saturating_sub(limit) + contexts.len().saturating_sub(limit);
    files.truncate(limit);
    contexts.truncate(limit);
    let mut files: Vec<FileFacts> = files.iter().map(|(path, key)| file_facts(scope, path, *key, limit)).collect();
    if !files.is_empty() {
        trace_origins(scope, memory, &mut files)?;
    }
    let contexts = contexts.into_iter().map(|(context, overlap)| context_facts(scope, context, overlap)).collect();
    Ok(Inspection { files, contexts, more })
}

/// What a subject covers, best first.
#[derive(Default)]
struct Selection {
    files: Vec<(RelPath, Option<FileKey>)>,
    /// Each with its overlap, if the subject is a query.
    contexts: Vec<(ContextView, Option<f32>)>,
    /// Contexts that were not even read.
    more: usize,
}

fn select(scope: &Scope, subject: &InspectSubject, limit: usize) -> Selection {
    let network = scope.network;
    let InspectSubject::PathOrQuery { path, query } = subject else {
        let contexts = network.context_views().take(limit).map(|context| (context, None)).collect();
        return Selection { files: files_in(scope, ""), contexts, more: network.context_count().saturating_sub(limit) };
    };
    if let Some(path) = path {
        let key = network.key(path.as_str());
        if key.is_some() || scope.index.id_of(path.as_str()).is_some() {
            // It may have moved in git, where the memory still has its old name.
            let key = key.or_else(|| files_in(scope, path.as_str()).first()?.1);
            let mut contexts: Vec<ContextView> = key.iter().flat_map(|&key| network.contexts_of(key)).collect();
            for context in &mut contexts {
                context.links.retain(|weighed| Some(weighed.link.file) == key);
                context.patterns.retain(|(pattern, _)| pattern.matches(path));
            }
            contexts.retain(|context| !context.links.is_empty());
            contexts.sort_by(|a, b| b.links[0].weight.total_cmp(&a.links[0].weight));
            let path = key.and_then(|key| name_of(scope, key)).unwrap_or_else(|| path.clone());
            let contexts = contexts.into_iter().map(|context| (context, None)).collect();
            return Selection { files: vec![(path, key)], contexts, more: 0 };
        }
        let files = files_in(scope, path.as_str());
        if !files.is_empty() {
            return Selection { files, ..Selection::default() };
        }
    }
    let mut near = rank::cue_of(query, scope.index).map(|cue| network.contexts_near(&cue)).unwrap_or_default();
    near.sort_by(|a, b| b.1.total_cmp(&a.1));
    let contexts = near.into_iter().map(|(context, overlap)| (context, Some(overlap))).collect();
    Selection { contexts, ..Selection::default() }
}

fn files_in(scope: &Scope, folder: &str) -> Vec<(RelPath, Option<FileKey>)> {
    let mut weighed: Vec<_> = scope.network.weights().collect();
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let named = weighed.into_iter().filter_map(|(key, _)| Some((name_of(scope, key)?, Some(key))));
    named.filter(|(path, _)| path.is_within(folder)).collect()
}

/// Its name in this work tree, or else the last that it had.
fn name_of(scope: &Scope, key: FileKey) -> Option<RelPath> {
    let here = scope.resolve(key).map(|file| &scope.index.file(file).path);
    here.or_else(|| scope.network.names(key).next()).cloned()
}

fn file_facts(scope: &Scope, path: &RelPath, key: Option<FileKey>, limit: usize) -> FileFacts {
    let (network, history) = (scope.network, scope.commit_index.file(path.as_str()));
    let warmth = key.map(|key| network.warmth(key));
    let strongest = |kind: EdgeKind, synapses: &mut dyn Iterator<Item = (FileKey, f32)>| {
        let facts = |(other, weight)| {
            Some(SynapseFacts { kind, path: name_of(scope, other)?, weight, occasions: 0, origin: None })
        };
        let mut synapses: Vec<SynapseFacts> = synapses.filter_map(facts).collect();
        synapses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        synapses.into_iter().take(limit)
    };
    let exists = |path: &RelPath| scope.index.id_of(path.as_str()).is_some();
    let committed =
        history.into_iter().flat_map(|file| companions(scope.commit_index, file, limit, |o| exists(&o.path)));
    let committed = committed.map(|other| SynapseFacts {
        kind: EdgeKind::CoChange,
        path: other.file.path.clone(),
        weight: other.weight,
        occasions: other.commits,
        origin: None,
    });
    let synapses = strongest(EdgeKind::Partner, &mut key.into_iter().flat_map(|key| network.partners(key)))
        .chain(strongest(EdgeKind::Sequel, &mut key.into_iter().flat_map(|key| network.sequels(key))))
        .chain(committed);
    let symbols = key.into_iter().flat_map(|key| network.symbols(key));
    let mut symbols: Vec<_> = symbols.map(|(name, weight)| SymbolFacts { name: name.clone(), weight }).collect();
    symbols.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    symbols.truncate(limit);
    FileFacts {
        path: path.clone(),
        exists: exists(path),
        weight: key.map_or(0.0, |key| network.file_weight(key)),
        myelination: key.map_or(0.0, |key| network.myelination(key)),
        warmth,
        pinned: key.is_some_and(|key| network.is_pinned(key)),
        former_names: key
            .into_iter()
            .flat_map(|key| network.names(key))
            .filter(|name| *name != path)
            .cloned()
            .collect(),
        symbols,
        synapses: synapses.collect(),
        commits: history.map_or(0, |file| file.commits.len()),
        events: BTreeMap::new(),
        origins: key.map(|key| origins(network.origins(key))).unwrap_or_default(),
    }
}

/// Reads the log for each file's events, and for the sessions that used both ends of each synapse.
fn trace_origins(scope: &Scope, memory: &Recorder, files: &mut [FileFacts]) -> Result<()> {
    #[derive(Default)]
    struct Usage {
        events: BTreeMap<String, u64>,
        sessions: FxHashMap<Option<String>, OriginFacts>,
    }
    let paths = files.iter().flat_map(|file| file.synapses.iter().map(|synapse| &synapse.path).chain([&file.path]));
    let wanted: FxHashSet<RelPath> = paths.cloned().collect();
    let mut names: FxHashMap<FileKey, Option<RelPath>> = FxHashMap::default();
    let mut usages: FxHashMap<RelPath, Usage> = FxHashMap::default();
    memory.each_event(|event| {
        // A rename names its file twice.
        let key = event.kind.subjects().last().and_then(|path| scope.network.key(path.as_str()));
        let name = key.and_then(|key| names.entry(key).or_insert_with(|| name_of(scope, key)).clone());
        if let Some(name) = name.filter(|name| wanted.contains(name)) {
            let usage = usages.entry(name).or_default();
            *usage.events.entry(event.kind.name().into()).or_default() += 1;
            let origin =
                OriginFacts { agent: event.agent, session: event.session.clone(), time: timestamp(event.time) };
            usage.sessions.insert(event.session, origin);
        }
        Ok(())
    })?;
    for file in files {
        let Some(own) = usages.get(&file.path) else { continue };
        file.events = own.events.clone();
        for synapse in file.synapses.iter_mut().filter(|synapse| synapse.kind != EdgeKind::CoChange) {
            let theirs = usages.get(&synapse.path).into_iter().flat_map(|usage| usage.sessions.values());
            let both: Vec<&OriginFacts> = theirs.filter(|origin| own.sessions.contains_key(&origin.session)).collect();
            synapse.occasions = both.len();
            synapse.origin = both.into_iter().max_by_key(|origin| (origin.time, &origin.session)).cloned();
        }
    }
    Ok(())
}

fn context_facts(scope: &Scope, context: ContextView, overlap: Option<f32>) -> ContextFacts {
    let links = context.links.iter().filter_map(|&WeighedLink { ref link, weight, inhibition }| {
        Some(LinkFacts {
            kind: if link.symbol.is_some() { "semantic" } else { "direct" }.into(),
            target: name_of(scope, link.file)?.as_str().into(),
            symbol: link.symbol.as_ref().map(|symbol| symbol.name.clone()),
            weight,
            myelination: link.trace.myelin,
            inhibition,
            wormhole: is_wormhole(scope.network, weight, inhibition),
            edits: link.edits,
            reads: link.reads,
            good_verdicts: link.good_verdicts,
        })
    });
    let patterns = context.patterns.iter().map(|&(ref pattern, weight)| LinkFacts {
        kind: "pattern".into(),
        target: pattern.to_string(),
        weight,
        wormhole: is_wormhole(scope.network, weight, 0.0),
        ..LinkFacts::default()
    });
    ContextFacts {
        kind: kind_of(&context),
        synapses: links.chain(patterns).collect(),
        origins: origins(&context.origins),
        texts: context.texts,
        overlap,
        warmth: context.warmth,
    }
}

fn origins(remembered: &[memory::Origin]) -> Vec<OriginFacts> {
    let shown = |by: &memory::Origin| OriginFacts {
        agent: by.agent.clone(),
        session: by.session.clone(),
        time: timestamp(by.time),
    };
    remembered.iter().map(shown).collect()
}
