//! The capital I of Turkish text, which is ı in a Turkish word and i in a foreign one.

/// Consonants that can come before another at the end of a Turkish word.
const BEFORE_A_LAST_CONSONANT: &str = "lnrsy";

/// Whether a word, in lower case but for its I, could be Turkish with ı. IMF, COVID and Internet could not.
pub fn takes_dotless_i(word: &str) -> bool {
    if !word.is_ascii() {
        return true;
    }
    let is_vowel = |letter: &u8| b"aeiouI".contains(letter);
    let letters = word.as_bytes();
    let vowels: Vec<u8> = letters.iter().copied().filter(is_vowel).collect();
    // ı goes with a and with itself, and nothing follows it that is made at the front of the mouth.
    let is_in_harmony =
        vowels.array_windows().all(|pair| !matches!(pair, [b'e' | b'o' | b'u', b'I'] | [b'I', b'e']));
    let runs: Vec<&[u8]> = letters.chunk_by(|left, right| is_vowel(left) == is_vowel(right)).collect();
    let is_pronounceable = |(place, run): (usize, &&[u8])| match run {
        [_] => true,
        [first, ..] if is_vowel(first) || place == 0 => false,
        [_, _] if place + 1 < runs.len() => true,
        [first, _] => BEFORE_A_LAST_CONSONANT.contains(char::from(*first)),
        [first, second, _] => b"lr".contains(first) || (*first, *second) == (b's', b't'),
        _ => false,
    };
    is_in_harmony && !word.contains(['q', 'w', 'x']) && runs.iter().enumerate().all(is_pronounceable)
}

#[cfg(test)]
mod tests {
    use super::takes_dotless_i;

    #[test]
    fn turkish_words_are_told_from_foreign_ones() {
        for word in ["Irmak", "sInIr", "Isparta", "Irk", "yIl", "IşIk", "nasIl", "farklI"] {
            assert!(takes_dotless_i(word), "{word}");
        }
        for word in ["aI", "Imf", "fbI", "covId", "Instagram", "Internet"] {
            assert!(!takes_dotless_i(word), "{word}");
        }
    }
}
