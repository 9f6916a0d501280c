//! Fits a model: minimises the softmax's cross-entropy with Adam. Calibration is a step of its own.

use rustc_hash::FxHashMap;

use super::examples::Example;
use crate::recall::model::{Model, Unit, logit, sigmoid, softmax};

const BATCH: usize = 32;
const LEARNING_RATE: f32 = 0.02;
/// A candidate whose gradient is smaller than this is skipped, which is most of them.
const NEGLIGIBLE: f32 = 5e-4;
/// How much of the loss asks for every right file to rank high. The rest asks only that some right file does.
const EVERY_RIGHT_FILE: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub units: usize,
    /// How many models, from different random starts, are averaged into one.
    pub starts: u64,
    /// How many batches it learns from.
    pub steps: usize,
    /// The pull of every hidden weight towards zero. The linear ones feel a tenth of it.
    pub penalty: f32,
}

/// The fit is deterministic: the same examples give the same weights.
pub fn fit(examples: &[&Example], width: usize, settings: Settings) -> Model {
    let mut mean = Model { linear: vec![0.0; width], ..Model::default() };
    let share = 1.0 / settings.starts as f32;
    for model in (1..=settings.starts).map(|seed| fit_from(seed, examples, width, settings)) {
        mean.bias += share * model.bias;
        mean.linear.iter_mut().zip(&model.linear).for_each(|(mean, weight)| *mean += share * weight);
        mean.units.extend(model.units.into_iter().map(|unit| Unit { output: share * unit.output, ..unit }));
    }
    mean
}

fn fit_from(seed: u64, examples: &[&Example], width: usize, settings: Settings) -> Model {
    let mut rng = fastrand::Rng::with_seed(seed);
    let sampler = Sampler::new(examples);
    let mut random = |scale: f32| (rng.f32() - 0.5) * scale;
    let mut unit = || Unit { weights: (0..width).map(|_| random(0.4)).collect(), bias: 0.1, output: random(1.0) };
    let units = (0..settings.units).map(|_| unit()).collect();
    let mut model = Model { bias: -4.0, linear: vec![0.0; width], units, calibration: [[1.0, 0.0]; 2] };
    let zero = zeroed(&model);
    let (mut first, mut second) = (zero.clone(), zero.clone());
    for step in 1..=settings.steps {
        let mut gradient = zero.clone();
        (0..BATCH).for_each(|_| add_gradient(&model, sampler.draw(&mut rng), &mut gradient));
        let rate = LEARNING_RATE * (1.0 - step as f32 / (settings.steps + 1) as f32);
        let (first_debt, second_debt) = (1.0 - 0.9f32.powi(step as i32), 1.0 - 0.999f32.powi(step as i32));
        let moments = parameters(&mut first).zip(parameters(&mut second));
        for (((weight, pull), (gradient, _)), ((first, _), (second, _))) in
            parameters(&mut model).zip(parameters(&mut gradient)).zip(moments)
        {
            let gradient = *gradient / BATCH as f32 + settings.penalty * pull * *weight;
            *first += 0.1 * (gradient - *first);
            *second += 0.001 * (gradient * gradient - *second);
            *weight -= rate * (*first / first_debt) / ((*second / second_debt).sqrt() + 1e-6);
            // A dying weight would otherwise sink into subnormal numbers, which are very slow.
            if weight.abs() < 1e-12 {
                (*weight, *first) = (0.0, 0.0);
            }
        }
    }
    model.units.retain(|unit| unit.output.abs() > 0.05);
    model
}

pub fn scores(model: &Model, example: &Example) -> Vec<f32> {
    example.rows.chunks(model.linear.len()).map(|row| model.score(row)).collect()
}

/// Draws a group by the square root of its size, and then one of its examples, so that a small group is still heard.
struct Sampler<'a>(Vec<(f32, Vec<&'a Example>)>);

impl<'a> Sampler<'a> {
    fn new(examples: &[&'a Example]) -> Self {
        let mut groups: FxHashMap<&str, Vec<&Example>> = FxHashMap::default();
        examples.iter().for_each(|example| groups.entry(&example.group).or_default().push(example));
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(name, _)| *name);
        let mut total = 0.0;
        let accumulate = |(_, group): (&str, Vec<&'a Example>)| {
            total += (group.len() as f32).sqrt() * if group[0].is_minor() { 0.3 } else { 1.0 };
            (total, group)
        };
        Self(groups.into_iter().map(accumulate).collect())
    }

    fn draw(&self, rng: &mut fastrand::Rng) -> &'a Example {
        let point = rng.f32() * self.0[self.0.len() - 1].0;
        let group = &self.0[self.0.partition_point(|(end, _)| *end < point)].1;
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

/// For each kind of question: how the share of a first result is to be corrected, judged by these predictions.
pub fn calibrate(predictions: &[(&Example, Vec<f32>)]) -> [[f32; 2]; 2] {
    let first = |(example, scores): &(&Example, Vec<f32>)| {
        let (share, right) = softmax(scores).into_iter().zip(&example.rights).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((logit(share), f32::from(u8::from(*right))))
    };
    let of_kind =
        |kind: bool| predictions.iter().filter(move |(example, _)| example.kind == kind && !example.is_minor());
    [false, true].map(|kind| regress(&of_kind(kind).filter_map(first).collect::<Vec<_>>()))
}

/// Logistic regression on one variable, by Newton's method.
fn regress(points: &[(f32, f32)]) -> [f32; 2] {
    let [mut slope, mut offset] = [1.0f32, 0.0];
    for _ in 0..12 {
        // A weak pull towards no correction keeps it finite where every first result is right.
        let (mut g, mut h) = ([slope - 1.0, offset], [1.0f32, 0.0, 1.0]);
        for &(x, right) in points {
            let p = sigmoid(slope * x + offset);
            let (error, curve) = (p - right, p * (1.0 - p));
            g = [g[0] + error * x, g[1] + error];
            h = [h[0] + curve * x * x, h[1] + curve * x, h[2] + curve];
        }
        let determinant = h[0] * h[2] - h[1] * h[1];
        slope = (slope - (h[2] * g[0] - h[1] * g[1]) / determinant).clamp(0.5, 2.0);
        offset = (offset - (h[0] * g[1] - h[1] * g[0]) / determinant).clamp(-2.0, 2.0);
    }
    [slope, offset]
}

/// Every weight, with its share of the penalty.
fn parameters(model: &mut Model) -> impl Iterator<Item = (&mut f32, f32)> {
    let units = model.units.iter_mut().flat_map(|unit| {
        unit.weights.iter_mut().chain([&mut unit.output]).map(|weight| (weight, 1.0)).chain([(&mut unit.bias, 0.0)])
    });
    model.linear.iter_mut().map(|weight| (weight, 0.1)).chain([(&mut model.bias, 0.0)]).chain(units)
}

fn zeroed(model: &Model) -> Model {
    let mut zero = model.clone();
    parameters(&mut zero).for_each(|(weight, _)| *weight = 0.0);
    zero
}
