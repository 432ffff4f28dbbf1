//! Moves that come from where the topics' borders lie, and not from how anything is worded.

use super::usage::Usage;
use crate::counts::gain;

/// A word passes between topics if the others lose this part of what one gains.
const PASSED: f32 = 0.5;
/// Their loss must also be this many deviations, or chance would often make it, since words come in bursts.
const CLEAR: f32 = 3.0;
/// A word is only diluted if a constant rate in the whole text makes this part of its move within the topic.
const DILUTED: f32 = 0.75;

/// `counts` are the word's in the topic where that is present, and `ratios` their smoothed course.
pub fn is_reshuffled(usage: &Usage, word: usize, topic: usize, counts: &[f32], ratios: &[f32]) -> bool {
    let sizes = &*usage.sizes[topic];
    let tokens = usage.while_present(topic, &usage.tokens);
    let elsewhere: Vec<f32> = usage.seen(word).iter().zip(counts).map(|(all, own)| all - own).collect();
    let elsewhere = usage.while_present(topic, &elsewhere);
    let (gained, _) = excess(counts, sizes, ratios);
    let exposures = usage.while_present(topic, &usage.expected_elsewhere(word, topic));
    let (gained_elsewhere, deviation) = excess(&elsewhere, &exposures, ratios);
    let is_passing = -gained_elsewhere > (PASSED * gained).max(CLEAR * deviation);

    let by_dilution: Vec<f32> =
        tokens.iter().zip(sizes).map(|(tokens, size)| tokens / size.max(f32::MIN_POSITIVE)).collect();
    is_passing || gain(counts, sizes, &by_dilution) >= DILUTED * gain(counts, sizes, ratios)
}

/// The tokens beyond a constant rate, each weighed by its period's ratio; and the deviation of that by chance.
fn excess(counts: &[f32], exposures: &[f32], ratios: &[f32]) -> (f32, f32) {
    let exposure: f32 = exposures.iter().sum();
    let rate = counts.iter().sum::<f32>() / exposure;
    let mean = exposures.iter().zip(ratios).map(|(exposure, ratio)| exposure * ratio).sum::<f32>() / exposure;
    let excess = counts.iter().zip(ratios).map(|(count, ratio)| count * (ratio - mean)).sum();
    let variance: f32 =
        exposures.iter().zip(ratios).map(|(exposure, ratio)| rate * exposure * (ratio - mean).powi(2)).sum();
    (excess, variance.sqrt())
}
