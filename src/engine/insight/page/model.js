// The graph as `brainbox graph --format json` prints it, and as the page holds it.

/**
 * @typedef {object} NodeData
 * @property {"file" | "query" | "error"} kind
 * @property {string} label
 * @property {number} weight
 * @property {number} myelination
 * @property {number} rank
 * @property {string | null} warmth
 * @property {number} cluster
 *
 * @typedef {{ source: number, target: number, kind: string, weight: number }} EdgeData
 * @typedef {{ name: string, more: number, nodes: NodeData[], edges: EdgeData[], clusters: string[] }} GraphData
 *
 * @typedef {{ x: number, y: number, radius: number }} Disc
 * @typedef {Disc & { label: string, colour: string, neurons: Neuron[] }} Cluster
 * @typedef {Disc & { data: NodeData, name: string, colour: string, cluster: Cluster, synapses: Synapse[] }} Neuron
 * @typedef {{ source: Neuron, target: Neuron, kind: string, weight: number }} Synapse
 * @typedef {{ neurons: Neuron[], synapses: Synapse[], clusters: Cluster[] }} Network
 */

export const QUERY_COLOUR = "#ffd479";
const ERROR_COLOUR = "#ff7b86";
const MAX_NAME = 36;

/**
 * Joins the data up. Neurons come largest first, and so do clusters.
 * @param {GraphData} graph
 * @returns {Network}
 */
export function networkOf(graph) {
  /** @type {Cluster[]} */
  const clusters = graph.clusters.map((label, number) => {
    // The golden angle keeps hues apart, and the range leaves yellow to the queries.
    const colour = `hsl(${95 + ((((number + 1) * 137.508) % 360) * 285) / 360} 68% 67%)`;
    return { label, colour, neurons: [], x: 0, y: 0, radius: 0 };
  });
  const meanRank = graph.nodes.reduce((sum, node) => sum + node.rank, 0) / graph.nodes.length || 1;
  const neurons = graph.nodes.map((data) => {
    const cluster = at(clusters, data.cluster);
    const colour = { file: cluster.colour, query: QUERY_COLOUR, error: ERROR_COLOUR }[data.kind];
    const radius = data.kind === "file" ? Math.min(14, 2 + 2.5 * (data.rank / meanRank) ** 0.7) : 2 + 3 * data.weight;
    /** @type {Neuron} */
    const neuron = { data, name: shortName(data), colour, cluster, synapses: [], x: 0, y: 0, radius };
    return neuron;
  });
  const synapses = graph.edges.map((edge) => {
    const synapse = { ...edge, source: at(neurons, edge.source), target: at(neurons, edge.target) };
    synapse.source.synapses.push(synapse);
    synapse.target.synapses.push(synapse);
    return synapse;
  });
  neurons.sort((a, b) => b.radius - a.radius);
  for (const neuron of neurons) neuron.cluster.neurons.push(neuron);
  return { neurons, synapses, clusters: clusters.sort((a, b) => b.neurons.length - a.neurons.length) };
}

/** @type {(synapse: Synapse, from: Neuron) => Neuron} */
export const farEnd = (synapse, from) => (synapse.source === from ? synapse.target : synapse.source);

/**
 * The neurons whose labels hold every word of `text`.
 * @param {Network} network
 * @param {string} text
 */
export function matching(network, text) {
  const words = text.toLowerCase().split(/\s+/);
  return network.neurons.filter((neuron) => words.every((word) => neuron.data.label.toLowerCase().includes(word)));
}

/** @param {NodeData} data */
function shortName(data) {
  const name = [...(data.kind === "file" ? data.label.slice(data.label.lastIndexOf("/") + 1) : data.label)];
  return name.length > MAX_NAME ? `${name.slice(0, MAX_NAME - 1).join("")}…` : name.join("");
}

/** @type {<T>(list: T[], index: number) => T} */
function at(list, index) {
  const item = list[index];
  if (item === undefined) throw new RangeError(`the graph has no item ${index}`);
  return item;
}
