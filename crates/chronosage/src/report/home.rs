//! The data of the first view: the story, and each topic at a glance.

use std::ops::Range;

use serde_json::{Value, json};

use super::axes::Size;
use super::charts::PER_THOUSAND;
use super::part::rounded;
use super::series::{Chart, Line};
use crate::corpus::thin_periods;
use crate::math::best;
use crate::model::Model;
use crate::quotes::Place;
use crate::story::{Finding, StoryKind};
use crate::tables::{ChangeRow, Selection, TrendRow, extend};

/// Rise and fall compare this part of the periods at each end.
const END: usize = 4;

impl Model {
    /// A line of the story with its chart, and the place of its quote.
    pub(super) fn finding_data(&self, finding: &Finding) -> (Value, Place) {
        let chart = self.finding_chart(finding);
        let values = |line: &Line| {
            Vec::from_iter(line.points.iter().map(|point| point.map(|point| rounded(point.value))))
        };
        let place = self.finding_place(finding);
        let data = json!({
            "kind": finding.kind,
            "topic": finding.topic,
            "period": finding.period(),
            "text": finding.text,
            "words": Vec::from_iter(finding.words()),
            "caption": chart.heading,
            "unit": if chart.unit == "%" { "percent" } else { "per_1000" },
            "chart": self.drawn(&chart, Size::Medium),
            "lines": Vec::from_iter(chart.lines.iter().map(|line| (&line.name, values(line)))),
            "place": place,
        });
        (data, place)
    }

    /// Of what the sentence measures.
    fn finding_chart(&self, finding: &Finding) -> Chart {
        use StoryKind::{Arose, Faded, Grew, Shrank, Turned};
        let turns = vec![finding.period()];
        if let (Arose | Faded | Grew | Shrank, Some(topic)) = (finding.kind, finding.topic) {
            return Chart { turns, ..self.share_chart(topic) };
        }
        let within = finding.topic.filter(|_| finding.kind == Turned);
        let sides = [&finding.rising, &finding.falling].into_iter().filter(|words| !words.is_empty());
        Chart {
            heading: format!(
                "Uses in {}, as counted",
                within.map_or("the whole text".into(), |topic| self.title(topic))
            ),
            unit: PER_THOUSAND,
            lines: sides.map(|words| self.counted_line(words, within)).collect(),
            absent: within.map_or_default(|topic| self.absences(topic)),
            turns,
            peak: None,
        }
    }

    /// The chief word where it is high: from the start of a rise, or up to a fall.
    fn finding_place(&self, finding: &Finding) -> Place {
        let word = finding.words().next().unwrap_or(0);
        let high = if finding.rising.is_empty() { &finding.turn.before } else { &finding.turn.after };
        let main = || self.main_topics(word, 0..self.topic_count(), Some(high), Some(1))[0];
        let topic = finding.topic.unwrap_or_else(main);
        let counts = self.counts_in(topic, word);
        let fullest = best(high.clone().map(|period| (period, counts[period])), 1)[0];
        let is_full = |&period: &usize| 4.0 * counts[period] >= fullest.1;
        let first = high.clone().find(is_full).filter(|_| !finding.rising.is_empty());
        (topic, Some(first.unwrap_or(fullest.0)), Some(word))
    }

    /// The first and the last periods, leaving out the thin and the empty ones.
    pub(super) fn ends(&self) -> [Range<usize>; 2] {
        let tokens = &self.census().period_tokens;
        let thin = thin_periods(tokens);
        let sound: Vec<usize> =
            (0..tokens.len()).filter(|&period| tokens[period] > 0 && !thin[period]).collect();
        let length = sound.len().div_ceil(END);
        let span = |periods: &[usize]| {
            periods.first().zip(periods.last()).map_or(0..0, |(&first, last)| first..last + 1)
        };
        [span(&sound[..length]), span(&sound[sound.len() - length..])]
    }

    pub(super) fn topic_data(&self, topic: usize, size: f64, lasting: &[(usize, f32)]) -> Value {
        let weights = self.lasting_words(lasting).into_iter().map(|(word, weight)| (word, rounded(weight)));
        let mut data = json!({ "name": self.name(topic), "size": rounded(size as f32), "lasting": Vec::from_iter(weights) });
        let Ok(trends) = self.trends(Selection::topic(topic)) else { return data };
        let column = |cell: fn(&TrendRow) -> Option<f32>| {
            Vec::from_iter(trends.iter().map(|row| cell(row).map(rounded)))
        };
        let chart = self.share_chart(topic);
        let points =
            chart.lines[0].points.iter().enumerate().filter_map(|(period, point)| Some((period, (*point)?)));
        let sound = points.filter(|entry| !entry.1.is_thin).map(|(period, point)| (period, point.value));
        let over_time = json!({
            "share": column(|row| row.share),
            "low": column(|row| row.low),
            "high": column(|row| row.high),
            "sizes": self.sizes_data(topic),
            "ends": self.ends().map(|periods| rounded(median(&trends[periods]))),
            "peak": best(sound, 1).first().map_or(0, |peak| peak.0),
            "spark": self.drawn(&chart, Size::Small),
        });
        extend(&mut data, over_time);
        data
    }
}

/// Unlike a mean, it takes no spike for a level.
fn median(rows: &[TrendRow]) -> f32 {
    let mut shares: Vec<f32> = rows.iter().filter_map(|row| row.share).collect();
    shares.sort_by(f32::total_cmp);
    shares.get(shares.len() / 2).map_or(0.0, |upper| upper.midpoint(shares[(shares.len() - 1) / 2]))
}

/// Among all the findings: no word twice, and at most `each` of a topic.
pub fn strongest<'a, 'r>(
    changes: &[(usize, &'a ChangeRow<'r>)],
    each: usize,
    most: usize,
) -> Vec<(usize, &'a ChangeRow<'r>)> {
    let mut chosen: Vec<(usize, &ChangeRow)> = Vec::new();
    for &(word, row) in changes {
        let of_topic = chosen.iter().filter(|other| other.1.topic == row.topic).count();
        if chosen.len() < most && of_topic < each && chosen.iter().all(|other| other.0 != word) {
            chosen.push((word, row));
        }
    }
    chosen
}
