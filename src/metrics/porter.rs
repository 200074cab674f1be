//! Porter's stemmer (1980) with the departures of NLTK's default mode. Steps have the paper's numbers.

/// A suffix and its replacement. In a list of rules only the first matching suffix is tried.
type Rule = (&'static str, &'static str);

/// Whole words that bypass the steps, with their stems.
const IRREGULAR: [Rule; 16] = [
    ("canning", "canning"),
    ("cannings", "canning"),
    ("dying", "die"),
    ("exceed", "exceed"),
    ("howe", "howe"),
    ("inning", "inning"),
    ("innings", "inning"),
    ("lying", "lie"),
    ("news", "news"),
    ("outing", "outing"),
    ("outings", "outing"),
    ("proceed", "proceed"),
    ("skies", "sky"),
    ("sky", "sky"),
    ("succeed", "succeed"),
    ("tying", "tie"),
];

/// The Porter stem of `word`, in lower case, as NLTK's `PorterStemmer` gives it in its default mode.
///
/// Words of one or two characters are only lower-cased. Any character outside `a` to `z` counts as
/// a consonant.
pub fn porter_stem(word: &str) -> String {
    let mut letters: Vec<char> = word.to_lowercase().chars().collect();
    if word.chars().count() > 2 {
        stem(&mut letters);
    }
    letters.into_iter().collect()
}

/// Stems a lower-case word in place. It never gets longer.
pub(super) fn stem(word: &mut Vec<char>) {
    if let Some(&rule) = IRREGULAR
        .iter()
        .find(|(form, _)| form.len() == word.len() && ends_with(word, form))
    {
        return replace(word, rule);
    }
    step_1a(word);
    step_1b(word);
    step_1c(word);
    step_2(word);
    step_3(word);
    step_4(word);
    step_5(word);
}

/// Plurals.
fn step_1a(word: &mut Vec<char>) {
    match word[..] {
        [_, 'i', 'e', 's'] => replace(word, ("s", "")),
        [.., 's', 's', 'e', 's'] | [.., 'i', 'e', 's'] => replace(word, ("es", "")),
        [.., 's', 's'] => {}
        [.., 's'] => replace(word, ("s", "")),
        _ => {}
    }
}

/// Past tenses and participles.
fn step_1b(word: &mut Vec<char>) {
    let suffix = match &word[..] {
        [_, 'i', 'e', 'd'] => return replace(word, ("ied", "ie")),
        [.., 'i', 'e', 'd'] => return replace(word, ("ied", "i")),
        [.., 'e', 'e', 'd'] => return apply(word, &[("eed", "ee")], 1),
        [stem @ .., 'e', 'd'] if has_vowel(stem) => "ed",
        [stem @ .., 'i', 'n', 'g'] if has_vowel(stem) => "ing",
        _ => return,
    };
    replace(word, (suffix, ""));
    match word[..] {
        [.., 'a', 't'] | [.., 'b', 'l'] | [.., 'i', 'z'] => word.push('e'),
        [.., 'l', 'l'] | [.., 's', 's'] | [.., 'z', 'z'] => {}
        [.., a, b] if a == b && ends_in_consonant(word) => word.truncate(word.len() - 1),
        _ if measure(word) == 1 && ends_in_short_syllable(word) => word.push('e'),
        _ => {}
    }
}

/// A final `y`, after a consonant that is not the first letter.
fn step_1c(word: &mut [char]) {
    if let [stem @ .., last @ 'y'] = word
        && stem.len() > 1
        && ends_in_consonant(stem)
    {
        *last = 'i';
    }
}

/// Double suffixes become single ones.
fn step_2(word: &mut Vec<char>) {
    // NLTK takes this rule first, so that its result can meet another.
    apply(word, &[("alli", "al")], 1);
    let rules: &[Rule] = match word[..] {
        [.., 'a', 'l'] => &[("ational", "ate"), ("tional", "tion")],
        [.., 'c', 'i'] => &[("enci", "ence"), ("anci", "ance")],
        [.., 'r'] => &[("izer", "ize"), ("ator", "ate")],
        [.., 'l', 'i'] => &[
            ("bli", "ble"),
            ("entli", "ent"),
            ("eli", "e"),
            ("ousli", "ous"),
            ("fulli", "ful"),
        ],
        [.., 'o', 'n'] => &[("ization", "ize"), ("ation", "ate")],
        [.., 's', 'm'] => &[("alism", "al")],
        [.., 's', 's'] => &[("iveness", "ive"), ("fulness", "ful"), ("ousness", "ous")],
        [.., 't', 'i'] => &[("aliti", "al"), ("iviti", "ive"), ("biliti", "ble")],
        // The `l` counts as part of the stem, so that short stems like `geo` qualify.
        [.., 'l', 'o', 'g', 'i'] => &[("ogi", "og")],
        _ => return,
    };
    apply(word, rules, 1);
}

/// Suffixes such as `-ical`, `-ful` and `-ness`.
fn step_3(word: &mut Vec<char>) {
    let rules: &[Rule] = match word[..] {
        [.., 'e'] => &[("icate", "ic"), ("ative", ""), ("alize", "al")],
        [.., 'i'] => &[("iciti", "ic")],
        [.., 'l'] => &[("ical", "ic"), ("ful", "")],
        [.., 's'] => &[("ness", "")],
        _ => return,
    };
    apply(word, rules, 1);
}

/// The last suffix comes off a long stem.
fn step_4(word: &mut Vec<char>) {
    let suffixes: &[&str] = match word[..] {
        [.., 'c'] => &["ic"],
        [.., 'e'] => &["ance", "ence", "able", "ible", "ate", "ive", "ize"],
        [.., 'i'] => &["iti"],
        [.., 'l'] => &["al"],
        [.., 'm'] => &["ism"],
        [.., 's' | 't', 'i', 'o', 'n'] => &["ion"],
        [.., 'r'] => &["er"],
        [.., 's'] => &["ous"],
        [.., 't'] => &["ant", "ement", "ment", "ent"],
        [.., 'u'] => &["ou"],
        _ => return,
    };
    if let Some(suffix) = suffixes.iter().find(|suffix| ends_with(word, suffix)) {
        apply(word, &[(suffix, "")], 2);
    }
}

/// A final `e`, then a final double `l`.
fn step_5(word: &mut Vec<char>) {
    if let [stem @ .., 'e'] = &word[..] {
        let measure = measure(stem);
        if measure > 1 || (measure == 1 && !ends_in_short_syllable(stem)) {
            word.pop();
        }
    }
    if ends_with(word, "ll") && measure(word) > 1 {
        word.pop();
    }
}

/// Applies the first rule whose suffix matches, if the stem before it has at least `min_measure`.
#[inline]
fn apply(word: &mut Vec<char>, rules: &[Rule], min_measure: usize) {
    if let Some(&rule @ (suffix, _)) = rules.iter().find(|(suffix, _)| ends_with(word, suffix))
        && measure(&word[..word.len() - suffix.len()]) >= min_measure
    {
        replace(word, rule);
    }
}

/// The word must end with the rule's suffix.
fn replace(word: &mut Vec<char>, (suffix, replacement): Rule) {
    word.truncate(word.len() - suffix.len());
    word.extend(replacement.chars());
}

/// The suffix must be ASCII.
#[inline]
fn ends_with(word: &[char], suffix: &str) -> bool {
    word.len() >= suffix.len()
        && word
            .iter()
            .rev()
            .zip(suffix.bytes().rev())
            .all(|(&a, b)| a == char::from(b))
}

/// Whether each letter is a consonant. A `y` is one unless it follows a consonant.
fn consonants(word: &[char]) -> impl Iterator<Item = bool> {
    word.iter().scan(false, |consonant, letter| {
        *consonant = match letter {
            'a' | 'e' | 'i' | 'o' | 'u' => false,
            'y' => !*consonant,
            _ => true,
        };
        Some(*consonant)
    })
}

/// Porter's `m`: how often a consonant follows a vowel.
fn measure(word: &[char]) -> usize {
    let mut measure = 0;
    let mut after_vowel = false;
    for consonant in consonants(word) {
        measure += usize::from(after_vowel && consonant);
        after_vowel = !consonant;
    }
    measure
}

fn has_vowel(word: &[char]) -> bool {
    consonants(word).any(|consonant| !consonant)
}

fn ends_in_consonant(word: &[char]) -> bool {
    consonants(word).last() == Some(true)
}

/// Porter's `*o`: consonant, vowel, then a consonant other than `w`, `x` or `y`. NLTK adds any
/// two-letter word of a vowel and a consonant.
fn ends_in_short_syllable(word: &[char]) -> bool {
    match word {
        [_, _] => consonants(word).eq([false, true]),
        [] | [_] | [.., 'w' | 'x' | 'y'] => false,
        _ => consonants(word)
            .skip(word.len() - 3)
            .eq([true, false, true]),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::seeded;

    #[test]
    fn stems_are_those_of_nltk() {
        for (words, expected) in [
            ("", ""),
            ("As IS Tests", "as is test"),
            (
                "skies dying news innings proceed",
                "sky die news inning proceed",
            ),
            ("classes pies queries pass bugs", "class pie queri pass bug"),
            (
                "tied copied agreed need shed string",
                "tie copi agre need shed string",
            ),
            (
                "updated enabled sized mapping calling",
                "updat enabl size map call",
            ),
            ("coding owed fixed seeing", "code owe fix see"),
            ("copy key by dry yyyy", "copi key by dri yyyi"),
            (
                "conditionally dependency serializer",
                "condit depend serial",
            ),
            (
                "carefully geology visibility operator",
                "care geolog visibl oper",
            ),
            (
                "duplicate logical useful strictness",
                "duplic logic use strict",
            ),
            (
                "statement element expression opinion",
                "statement element express opinion",
            ),
            ("rate cease uninstall roll", "rate ceas uninstal roll"),
            ("cafés größed İs", "café größed i̇s"),
        ] {
            let stems: Vec<_> = words.split(' ').map(porter_stem).collect();
            assert_eq!(stems.join(" "), expected);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_stem_is_neither_empty_nor_longer(word in "[a-zé]{1,5}(ies|ed|ing|ally|ation|ness|e|y){0,2}") {
            prop_assert!((1..=word.len()).contains(&porter_stem(&word).len()));
        }
    }
}
