//! Fits a model: minimises the softmax's cross-entropy with Adam. Calibration is a step of its own.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::examples::{Example, UNANSWERED};
use crate::rank::model::{Model, Unit, softmax};

const BATCH: usize = 32;
const LEARNING_RATE: f32 = 0.01;
/// A candidate whose gradient is smaller than this is skipped, which is most of them.
const NEGLIGIBLE: f32 = 5e-4;
/// How much of the loss asks for every right file to rank high. The rest asks only that some right file does.
const EVERY_RIGHT_FILE: f32 = 0.2;
/// How often a minor group is drawn, against another of its size.
const MINOR_SHARE: f32 = 0.3;
/// The share of the penalty that the linear weights feel.
const LINEAR_PENALTY: f32 = 0.1;
/// Adam's usual constants: one less its betas, and its epsilon.
const MOMENT_GAINS: Moments = Moments { mean: 0.1, square: 0.001 };
const EPSILON: f32 = 1e-6;
/// A smaller weight is set to zero. It would otherwise sink into subnormal numbers, which are very slow.
const DEAD_WEIGHT: f32 = 1e-12;
/// The least weight of a feature that is only in favour, which is enough to break a tie.
const TIE_BREAKER: f32 = 0.02;
/// A unit with no more say in the score than this is dropped.
const IDLE_UNIT: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub units: usize,
    /// How many models, from different random starts, are averaged into one.
    pub starts: u64,
    /// How many batches it learns from.
    pub steps: usize,
    /// The pull of every hidden weight towards zero.
    pub penalty: f32,
    /// The columns in which a higher value has to mean a higher score.
    pub only_in_favour: &'static [usize],
}

/// Running means of one weight's gradient, and of its square.
#[derive(Clone, Copy, Default)]
struct Moments {
    mean: f32,
    square: f32,
}

/// The fit is deterministic: the same examples give the same weights.
pub fn fit(examples: &[&Example], width: usize, settings: Settings) -> Model {
    let mut mean = Model { linear: vec![0.0; width], ..Model::default() };
    let models: Vec<Model> =
        (1..=settings.starts).into_par_iter().map(|seed| fit_from(seed, examples, width, settings)).collect();
    let share = 1.0 / settings.starts as f32;
    for model in models {
        mean.bias += share * model.bias;
        mean.linear.iter_mut().zip(&model.linear).for_each(|(mean, weight)| *mean += share * weight);
        mean.units.extend(model.units.into_iter().map(|unit| Unit { output: share * unit.output, ..unit }));
    }
    mean
}

fn fit_from(seed: u64, examples: &[&Example], width: usize, settings: Settings) -> Model {
    let mut rng = fastrand::Rng::with_seed(seed);
    let sampler = Sampler::new(examples);
    let mut model = untrained(&mut rng, width, settings.units);
    let zero = zeroed(&model);
    let mut moments = vec![Moments::default(); parameters(&mut model).count()];
    for step in 1..=settings.steps {
        let mut gradient = zero.clone();
        (0..BATCH).for_each(|_| add_gradient(&model, sampler.draw(&mut rng), &mut gradient));
        let rate = LEARNING_RATE * (1.0 - step as f32 / (settings.steps + 1) as f32);
        // The moments start at zero, and have filled up this far.
        let filled = Moments {
            mean: 1.0 - (1.0 - MOMENT_GAINS.mean).powi(step as i32),
            square: 1.0 - (1.0 - MOMENT_GAINS.square).powi(step as i32),
        };
        let gradients = parameters(&mut gradient).map(|(sum, _)| *sum / BATCH as f32);
        for (((weight, pull), gradient), moments) in parameters(&mut model).zip(gradients).zip(&mut moments) {
            let gradient = gradient + settings.penalty * pull * *weight;
            moments.mean += MOMENT_GAINS.mean * (gradient - moments.mean);
            moments.square += MOMENT_GAINS.square * (gradient * gradient - moments.square);
            *weight -= rate * (moments.mean / filled.mean) / ((moments.square / filled.square).sqrt() + EPSILON);
            if weight.abs() < DEAD_WEIGHT {
                (*weight, moments.mean) = (0.0, 0.0);
            }
        }
        settings.only_in_favour.iter().for_each(|&column| keep_in_favour(&mut model, column));
    }
    model.units.retain(|unit| unit.output.abs() > IDLE_UNIT);
    model
}

fn keep_in_favour(model: &mut Model, column: usize) {
    model.linear[column] = model.linear[column].max(TIE_BREAKER);
    for unit in model.units.iter_mut().filter(|unit| unit.weights[column] * unit.output < 0.0) {
        unit.weights[column] = 0.0;
    }
}

/// Its bias says that few candidates are right, and those of its units let each start out active.
fn untrained(rng: &mut fastrand::Rng, width: usize, units: usize) -> Model {
    let mut random = |spread: f32| (rng.f32() - 0.5) * spread;
    let mut unit = || Unit { weights: (0..width).map(|_| random(0.4)).collect(), bias: 0.1, output: random(1.0) };
    let units = (0..units).map(|_| unit()).collect();
    Model { bias: -4.0, linear: vec![0.0; width], units, ..Model::default() }
}

pub fn scores(model: &Model, example: &Example) -> Vec<f32> {
    example.rows.chunks(model.linear.len()).map(|row| model.score(row)).collect()
}

/// Draws a group by the square root of its size, and then one of its examples, so that a small group is still heard.
struct Sampler<'a> {
    groups: Vec<Vec<&'a Example>>,
    /// For each group, its weight and that of all before it.
    ends: Vec<f32>,
}

impl<'a> Sampler<'a> {
    fn new(examples: &[&'a Example]) -> Self {
        let mut by_name: BTreeMap<&str, Vec<&Example>> = BTreeMap::new();
        examples.iter().for_each(|example| by_name.entry(&example.group).or_default().push(example));
        let groups: Vec<_> = by_name.into_values().collect();
        let mut total = 0.0;
        let accumulate = |group: &Vec<&Example>| {
            // No other group teaches when to say "none of these".
            let is_minor = group[0].is_minor() && group[0].group != UNANSWERED;
            total += (group.len() as f32).sqrt() * if is_minor { MINOR_SHARE } else { 1.0 };
            total
        };
        Self { ends: groups.iter().map(accumulate).collect(), groups }
    }

    fn draw(&self, rng: &mut fastrand::Rng) -> &'a Example {
        let point = rng.f32() * self.ends[self.ends.len() - 1];
        let group = &self.groups[self.ends.partition_point(|&end| end < point)];
        group[rng.usize(..group.len())]
    }
}

fn add_gradient(model: &Model, example: &Example, gradient: &mut Model) {
    let shares = softmax(&scores(model, example));
    let right = || shares.iter().zip(&example.rights).filter(|(_, right)| **right).map(|(share, _)| share);
    let (right_share, right_count) = (right().sum::<f32>().max(1e-30), right().count() as f32);
    for ((row, share), &is_right) in example.rows.chunks(model.linear.len()).zip(&shares).zip(&example.rights) {
        let target = if is_right {
            EVERY_RIGHT_FILE / right_count + (1.0 - EVERY_RIGHT_FILE) * share / right_share
        } else {
            0.0
        };
        let error = share - target;
        if error.abs() < NEGLIGIBLE {
            continue;
        }
        let add = |weights: &mut [f32], factor: f32| weights.iter_mut().zip(row).for_each(|(w, x)| *w += factor * x);
        gradient.bias += error;
        add(&mut gradient.linear, error);
        for (unit, change) in model.units.iter().zip(&mut gradient.units) {
            let input = unit.input(row);
            if input > 0.0 {
                change.output += error * input;
                change.bias += error * unit.output;
                add(&mut change.weights, error * unit.output);
            }
        }
    }
}

/// Every weight, with its share of the penalty.
fn parameters(model: &mut Model) -> impl Iterator<Item = (&mut f32, f32)> {
    let units = model.units.iter_mut().flat_map(|unit| {
        unit.weights.iter_mut().chain([&mut unit.output]).map(|weight| (weight, 1.0)).chain([(&mut unit.bias, 0.0)])
    });
    model.linear.iter_mut().map(|weight| (weight, LINEAR_PENALTY)).chain([(&mut model.bias, 0.0)]).chain(units)
}

fn zeroed(model: &Model) -> Model {
    let mut zero = model.clone();
    parameters(&mut zero).for_each(|(weight, _)| *weight = 0.0);
    zero
}
