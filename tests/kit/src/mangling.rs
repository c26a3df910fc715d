//! Input for the parsers that Stoa has of its own: good samples, cut up and spoiled.

use fastrand::Rng;

#[rustfmt::skip]
const AWKWARD: [&str; 36] = [
    "\n", "\r", "\t", " ", "\"", "'", "`", "\\", "(", ")", "[", "]", "{", "}", "<", ">", "*", "-", ":", ",", "#", "$", "/", "é", "İ",
    "日", "🦀", "\u{301}", "\u{feff}", "\0", "\\ud800", "0", "-1", "4294967296", "99999999999999999999", "null",
];

/// The number in a variable of the environment.
pub fn number_in(variable: &str, otherwise: usize) -> usize {
    std::env::var(variable).map_or(otherwise, |text| text.parse().expect(variable))
}

/// The same `cases` texts each time, unless `STOA_TEST_SEED` is set. `STOA_TEST_FUZZ` multiplies their number.
pub fn mangled(samples: &[impl AsRef<str>], cases: usize) -> impl Iterator<Item = String> {
    let mut random = Rng::with_seed(number_in("STOA_TEST_SEED", 1) as u64);
    (0..cases * number_in("STOA_TEST_FUZZ", 1)).map(move |_| {
        let sample = |random: &mut Rng| samples[random.usize(..samples.len())].as_ref();
        let mut text = sample(&mut random).to_owned();
        for _ in 0..random.usize(1..5) {
            let (place, other) = (span_in(&text, &mut random), sample(&mut random));
            match random.u8(..6) {
                0 => text.replace_range(place, ""),
                1 => text.insert_str(place.start, &text[place].repeat(random.usize(..40))),
                2 => text.replace_range(place, &other[span_in(other, &mut random)]),
                3 => text.replace_range(place, AWKWARD[random.usize(..AWKWARD.len())]),
                _ => text.insert_str(place.start, AWKWARD[random.usize(..AWKWARD.len())]),
            }
        }
        text
    })
}

/// Most are short.
fn span_in(text: &str, random: &mut Rng) -> std::ops::Range<usize> {
    let (start, longest) = (random.usize(..=text.len()), 1 << random.u8(..8));
    text.floor_char_boundary(start)..text.floor_char_boundary(start + random.usize(..=longest))
}
