//! Makes probabilities agree with an order that a rule has set.

/// Two probabilities this far apart still differ when they are printed.
const VISIBLE_STEP: f32 = 0.001;

/// Where one is above the one before it, both get their mean, which keeps a calibrated set calibrated. The first
/// `leading` ones end up visibly above the rest.
pub fn make_descending(mut probabilities: Vec<&mut f32>, leading: usize) {
    // Each pool's sum and size.
    let mut pools: Vec<(f32, usize)> = Vec::new();
    for probability in &probabilities {
        let mut pool = (**probability, 1);
        while let Some((sum, size)) = pools.pop_if(|(sum, size)| *sum / (*size as f32) < pool.0 / pool.1 as f32) {
            pool = (pool.0 + sum, pool.1 + size);
        }
        pools.push(pool);
    }
    let means = pools.into_iter().flat_map(|(sum, size)| std::iter::repeat_n(sum / size as f32, size));
    let mut ceiling = 1.0;
    for (position, (probability, mean)) in probabilities.iter_mut().zip(means).enumerate() {
        if position < leading {
            **probability = mean.max(VISIBLE_STEP);
            ceiling = **probability - VISIBLE_STEP;
        } else {
            **probability = mean.min(ceiling);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_out_of_order_share_their_probability() {
        let mut values = [0.5, 0.1, 0.3, 0.05];
        make_descending(values.iter_mut().collect(), 2);
        assert_eq!(values.map(|value: f32| (value * 1000.0).round()), [500.0, 200.0, 199.0, 50.0]);
    }
}
