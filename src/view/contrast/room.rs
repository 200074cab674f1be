//! How much of `diff`'s Markdown a PR comment has room for. Only whole items are left out.

/// GitHub takes 65,536 characters. We count bytes, which are never fewer, and leave some for a job's own heading.
const MOST_BYTES: usize = 65_000;

/// A comparison gets a section only if its lists can show this many items.
const FEWEST_ITEMS: usize = 3;

const SHORTENED: &str = "\nThis is shortened to fit a PR comment. `--json` has everything, and `--condition` and `--project` choose fewer comparisons.\n";

#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The length of each list in the summary.
    pub summary_items: usize,
    /// How many comparisons have their details shown.
    pub sections: usize,
    /// The length of each list in those details.
    pub items: usize,
}

/// The fullest text that fits. The summary has the first claim, and the length of the lists the last.
pub(super) fn fit(render: impl Fn(Room) -> String) -> String {
    let whole = render(Room {
        summary_items: usize::MAX,
        sections: usize::MAX,
        items: usize::MAX,
    });
    if whole.len() <= MOST_BYTES {
        return whole;
    }
    let fits = |room| render(room).len() + SHORTENED.len() <= MOST_BYTES;
    let mut room = Room {
        summary_items: 0,
        sections: 0,
        items: FEWEST_ITEMS,
    };
    room.summary_items = largest(room.summary_items, |summary_items| {
        fits(Room {
            summary_items,
            ..room
        })
    });
    room.sections = largest(room.sections, |sections| fits(Room { sections, ..room }));
    room.items = largest(room.items, |items| fits(Room { items, ..room }));
    render(room) + SHORTENED
}

/// Bisects from `least`, which is known to fit. An item takes at least a byte, so no count need exceed the limit.
fn largest(least: usize, fits: impl Fn(usize) -> bool) -> usize {
    let mut fitting = least;
    let mut too_many = MOST_BYTES;
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        if fits(middle) {
            fitting = middle;
        } else {
            too_many = middle;
        }
    }
    fitting
}

/// At most `most` items, and then one that counts the rest.
pub(super) fn first(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let left_out = items.len().saturating_sub(most);
    let mut shown: Vec<String> = items.take(most).collect();
    if left_out > 0 {
        shown.push(format!("and {left_out} more"));
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(40))]

        #[test]
        fn any_text_is_made_to_fit(
            n_sections in 1..40_usize,
            n_items in 0..40_usize,
            summary_length in prop_oneof![1..300_usize, 1..100_000_usize],
            item_length in prop_oneof![1..300_usize, 1..30_000_usize],
        ) {
            let list = |count, length, most| first((0..count).map(|_| "é".repeat(length)), most).join("\n");
            let text = fit(|room| {
                let section = list(n_items, item_length, room.items);
                list(n_sections, summary_length, room.summary_items) + &section.repeat(n_sections.min(room.sections))
            });
            let letters = n_sections * (summary_length + n_items * item_length);
            prop_assert!(text.len() <= MOST_BYTES);
            prop_assert_eq!(text.ends_with(SHORTENED), text.matches('é').count() < letters);
        }
    }
}
