// Gives every neuron its place, once and always the same: clusters are packed as discs, and each settles on its own.

import { farEnd } from "./model.js";

/** @import { Cluster, Disc, Network, Neuron } from "./model.js" */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** The room that a neuron keeps around itself, and a cluster. */
const NEURON_MARGIN = 6;
const CLUSTER_MARGIN = 34;
const SETTLING_STEPS = 60;

/** @param {Network} network */
export function layOut(network) {
  /** @type {Set<Cluster>} */
  const placed = new Set();
  for (const cluster of network.clusters) {
    settle(cluster);
    place(cluster, placed);
    placed.add(cluster);
    for (const neuron of cluster.neurons) {
      neuron.x += cluster.x;
      neuron.y += cluster.y;
    }
  }
}

/**
 * Arranges a cluster around the origin: synapses pull, and neighbours push.
 * @param {Cluster} cluster
 */
function settle(cluster) {
  const { neurons } = cluster;
  let area = 0;
  neurons.forEach((neuron, number) => {
    neuron.x = Math.sqrt(area) * Math.cos(number * GOLDEN_ANGLE);
    neuron.y = Math.sqrt(area) * Math.sin(number * GOLDEN_ANGLE);
    area += 1.5 * (neuron.radius + NEURON_MARGIN) ** 2;
  });
  for (let step = 0; step < SETTLING_STEPS; step++) {
    // The last steps only push, so that nothing is left overlapping.
    const heat = Math.max(0, 1 - step / (0.85 * SETTLING_STEPS));
    for (const neuron of neurons) pull(neuron, heat);
    separate(neurons);
    separate(neurons);
  }
  const middleX = neurons.reduce((sum, neuron) => sum + neuron.x, 0) / neurons.length;
  const middleY = neurons.reduce((sum, neuron) => sum + neuron.y, 0) / neurons.length;
  for (const neuron of neurons) {
    neuron.x -= middleX;
    neuron.y -= middleY;
    cluster.radius = Math.max(cluster.radius, Math.hypot(neuron.x, neuron.y) + neuron.radius + NEURON_MARGIN);
  }
}

/** @type {(neuron: Neuron, heat: number) => void} */
function pull(neuron, heat) {
  // The middle pulls a little too, which holds loose neurons in.
  let [x, y, total] = [0, 0, 0.02];
  for (const synapse of neuron.synapses) {
    const other = farEnd(synapse, neuron);
    if (other.cluster !== neuron.cluster) continue;
    x += other.x * synapse.weight;
    y += other.y * synapse.weight;
    total += synapse.weight;
  }
  const share = heat * Math.min(0.2, total);
  neuron.x += share * (x / total - neuron.x);
  neuron.y += share * (y / total - neuron.y);
}

/**
 * Pushes overlapping neurons apart. Sweeping from left to right, each meets only those in a narrow band.
 * @param {Neuron[]} neurons Largest first.
 */
function separate(neurons) {
  const largest = neurons[0]?.radius ?? 0;
  const sorted = neurons.toSorted((a, b) => a.x - b.x);
  sorted.forEach((a, number) => {
    const reach = a.radius + 2 * NEURON_MARGIN;
    for (let next = number + 1, b = sorted[next]; b && b.x - a.x < reach + largest; b = sorted[++next]) {
      const dx = b.x - a.x || 0.01;
      const dy = b.y - a.y;
      if (Math.abs(dy) > reach + b.radius) continue;
      const push = (reach + b.radius) / Math.sqrt(dx * dx + dy * dy) - 1;
      if (push <= 0) continue;
      // The smaller one gives way, or the crowd would squeeze the large ones out to the rim.
      const share = b.radius ** 2 / (a.radius ** 2 + b.radius ** 2);
      a.x -= dx * push * share;
      a.y -= dy * push * share;
      b.x += dx * push * (1 - share);
      b.y += dy * push * (1 - share);
    }
  });
}

/**
 * Puts a cluster on the free spot nearest to those that it has synapses with.
 * @param {Cluster} cluster
 * @param {Set<Cluster>} placed
 */
function place(cluster, placed) {
  let [x, y, total] = [0, 0, 0];
  for (const neuron of cluster.neurons) {
    for (const synapse of neuron.synapses) {
      const other = farEnd(synapse, neuron).cluster;
      if (!placed.has(other)) continue;
      x += other.x * synapse.weight;
      y += other.y * synapse.weight;
      total += synapse.weight;
    }
  }
  const others = [...placed];
  /** @param {Disc} other */
  const touches = (other) =>
    (other.x - cluster.x) ** 2 + (other.y - cluster.y) ** 2 < (other.radius + cluster.radius + CLUSTER_MARGIN) ** 2;
  // Starting only part of the way there keeps the whole compact. The spiral is as wide as a screen is.
  const share = total > 0 ? 0.4 / total : 0;
  for (let step = 0; step === 0 || others.some(touches); step++) {
    cluster.x = share * x + 13 * Math.sqrt(step) * Math.cos(step * GOLDEN_ANGLE);
    cluster.y = share * y + 10 * Math.sqrt(step) * Math.sin(step * GOLDEN_ANGLE);
  }
}
