//! The BitsAI-CR taxonomy of review comments: four dimensions, 41 categories.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Dimension {
    pub name: &'static str,
    pub categories: &'static [&'static str],
}

/// In the order in which rule sets list them.
pub static DIMENSIONS: [Dimension; 4] = [
    Dimension {
        name: "Code Defect",
        categories: &[
            "Null Pointer",
            "SQL Injection",
            "Concurrency Issues",
            "Resource Leakage",
            "Import Redundancy",
            "Logic Error",
            "Dead Code",
            "API Misuse",
            "Semantic Deviation",
            "Unchecked Return",
        ],
    },
    Dimension {
        name: "Maintainability and Readability",
        categories: &[
            "Naming Convention",
            "Code Duplication",
            "Code Smelling",
            "Dead-Code Related Issues",
            "Class Design Guidelines",
            "Function Consistency",
            "Structural Issues",
            "Variable Handling",
            "Indentation Formatting",
            "Redundancy Handling",
            "Unclear Code Descriptions",
        ],
    },
    Dimension {
        name: "Performance Issue",
        categories: &[
            "Inefficient Query",
            "Inappropriate Use of Multi-Lifo Data Structure",
            "String Concatenation in Loop",
            "Resource Efficiency",
            "Computation Efficiency",
            "Data Structure",
            "Memory Efficiency",
            "Cache-related Efficiency",
            "Repeated Computations",
        ],
    },
    Dimension {
        name: "Code Style",
        categories: &[
            "Code Bracketing",
            "Trailing/Unused/Incorrect Formattings",
            "Code Indentation",
            "Comment Requirements",
            "Space Formatting Placement",
            "Whitespace Standards",
            "Naming Standards",
            "Documentation",
            "Modularity and Architecture",
            "Code Structure",
            "Language-Specific Standards",
        ],
    },
];

/// The category or dimension of a comment that came from elsewhere without one.
pub const UNKNOWN: &str = "unknown";

/// The taxonomy's spelling of a dimension.
pub fn dimension(name: &str) -> Option<&'static str> {
    DIMENSIONS
        .iter()
        .map(|dimension| dimension.name)
        .find(|known| known.eq_ignore_ascii_case(name.trim()))
}

/// Looks up a category in any letter case. Returns its dimension, and then its name as the taxonomy spells it.
pub fn category(name: &str) -> Option<(&'static str, &'static str)> {
    for dimension in &DIMENSIONS {
        for category in dimension.categories {
            if category.eq_ignore_ascii_case(name.trim()) {
                return Some((dimension.name, category));
            }
        }
    }
    None
}
